//! Proven bounds for whole positions. A full table forgets; it never confuses two positions.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::node::PackedBoard;

/// A position lives in one of this many neighbouring slots.
const WINDOW: usize = 4;
const FIRST_SLOTS: usize = 64;

/// The bytes that the tables of a run may still take between them.
pub struct Allowance(AtomicU64);

impl Allowance {
    pub fn new(bytes: u64) -> Allowance {
        Allowance(AtomicU64::new(bytes))
    }

    fn take(&self, slots: usize) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub((slots * size_of::<Slot>()) as u64)).is_ok()
    }

    fn give_back(&self, slots: usize) {
        self.0.fetch_add((slots * size_of::<Slot>()) as u64, Relaxed);
    }
}

/// What is known of a position, with its side to move either attacking or defending.
#[derive(Clone, Copy, Debug, Default)]
struct Bounds {
    /// Mate is forced within this many plies; 0 if that is not known.
    mate_within: u8,
    /// Mate cannot be forced within this many.
    none_within: u8,
}

impl Bounds {
    fn answer(&self, plies: u8) -> Option<bool> {
        let is_mate = (1..=plies).contains(&self.mate_within);
        (is_mate || plies <= self.none_within).then_some(is_mate)
    }

    fn depth(&self) -> u8 {
        self.mate_within.max(self.none_within)
    }
}

/// Its bounds are all odd for an attacker and all even for a defender; an empty one has none.
#[derive(Clone, Copy, Default)]
struct Slot {
    node: PackedBoard,
    bounds: Bounds,
}

/// Aligned so that threads that hold different shards share no cache line.
#[derive(Default)]
#[repr(align(64))]
struct Shard {
    slots: Vec<Slot>,
    filled: usize,
}

/// The table of one problem. It starts empty and doubles, so small problems stay in the cache.
pub struct Table<'a> {
    shards: Vec<Mutex<Shard>>,
    memory: &'a Allowance,
}

impl<'a> Table<'a> {
    pub fn new(memory: &'a Allowance, threads: usize) -> Table<'a> {
        let shards = (8 * threads).next_power_of_two().min(256);
        Table { shards: (0..shards).map(|_| Mutex::default()).collect(), memory }
    }

    /// Whether mate is forced within `plies`, if that follows from what was recorded.
    pub fn answer(&self, node: &PackedBoard, plies: u8) -> Option<bool> {
        let hash = node.0.digest();
        let mut shard = self.shard(hash);
        shard.slot(hash, node, plies).filter(|slot| slot.holds(node, plies))?.bounds.answer(plies)
    }

    /// Records whether mate is forced within `plies`, which are not 0.
    pub fn record(&self, node: &PackedBoard, plies: u8, is_mate: bool) {
        let hash = node.0.digest();
        let mut shard = self.shard(hash);
        if 2 * shard.filled >= shard.slots.len() {
            shard.grow(self.memory);
        }
        let Some(slot) = shard.slot(hash, node, plies) else { return };
        let was_empty = slot.bounds.depth() == 0;
        if !slot.holds(node, plies) {
            *slot = Slot { node: *node, bounds: Bounds::default() };
        }
        if slot.bounds.answer(plies).is_none() {
            *if is_mate { &mut slot.bounds.mate_within } else { &mut slot.bounds.none_within } = plies;
        }
        shard.filled += usize::from(was_empty);
    }

    fn shard(&self, hash: u64) -> MutexGuard<'_, Shard> {
        self.shards[(hash >> 56) as usize & (self.shards.len() - 1)].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Table<'_> {
    fn drop(&mut self) {
        for shard in self.shards.iter_mut().filter_map(|shard| shard.get_mut().ok()) {
            self.memory.give_back(shard.slots.len());
        }
    }
}

impl Slot {
    fn holds(&self, node: &PackedBoard, plies: u8) -> bool {
        self.node == *node && self.bounds.depth() % 2 == plies % 2
    }
}

impl Shard {
    /// The slot that holds `node`, or else the one that was cheapest to fill.
    fn slot(&mut self, hash: u64, node: &PackedBoard, plies: u8) -> Option<&mut Slot> {
        let starts = self.slots.len().checked_sub(WINDOW)?;
        let start = ((u64::from(hash as u32) * starts as u64) >> 32) as usize;
        let window = &mut self.slots[start..start + WINDOW];
        match window.iter().position(|slot| slot.bounds.depth() == 0 || slot.holds(node, plies)) {
            Some(index) => Some(&mut window[index]),
            None => window.iter_mut().min_by_key(|slot| slot.bounds.depth()),
        }
    }

    fn grow(&mut self, memory: &Allowance) {
        let size = (2 * self.slots.len()).max(FIRST_SLOTS);
        if size > u32::MAX as usize || !memory.take(size) {
            return;
        }
        let mut slots = Vec::new();
        if slots.try_reserve_exact(size).is_err() {
            return memory.give_back(size);
        }
        slots.resize(size, Slot::default());
        let old = std::mem::replace(&mut self.slots, slots);
        for kept in old.iter().filter(|slot| slot.bounds.depth() > 0) {
            if let Some(slot) = self.slot(kept.node.0.digest(), &kept.node, kept.bounds.depth()) {
                *slot = *kept;
            }
        }
        memory.give_back(old.len());
    }
}
