//! Proven bounds for whole positions. A full table forgets; it never confuses two positions.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::node::PackedBoard;

const WAYS: usize = 8;
const FIRST_BUCKETS: usize = 16;
const BUCKET_BYTES: usize = size_of::<Bucket>() + size_of::<[PackedBoard; WAYS]>();

/// The bytes that the searches of a run may still take between them.
pub struct Allowance(AtomicU64);

impl Allowance {
    pub fn new(bytes: u64) -> Allowance {
        Allowance(AtomicU64::new(bytes))
    }

    pub(super) fn left(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(super) fn take(&self, bytes: usize) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes as u64)).is_ok()
    }

    pub(super) fn give_back(&self, bytes: usize) {
        self.0.fetch_add(bytes as u64, Relaxed);
    }
}

/// What is known of a position. The plies are odd if its side to move attacks, and even if it defends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    /// Mate is forced within this many plies; 0 if that is not known.
    pub mate_within: u8,
    /// Mate cannot be forced within this many; 0 if that is not known.
    pub none_within: u8,
}

impl Bounds {
    pub fn answer(&self, plies: u8) -> Option<bool> {
        let is_mate = (1..=plies).contains(&self.mate_within);
        (is_mate || (1..=self.none_within).contains(&plies)).then_some(is_mate)
    }

    fn depth(&self) -> u8 {
        self.mate_within.max(self.none_within)
    }
}

/// Kept apart from its positions, so that looking in vain reads little memory.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bucket {
    /// 0 for an empty way.
    tags: [u16; WAYS],
    bounds: [Bounds; WAYS],
}

/// Aligned so that threads that hold different shards share no cache line.
#[derive(Default)]
#[repr(align(64))]
struct Shard {
    buckets: Vec<Bucket>,
    nodes: Vec<[PackedBoard; WAYS]>,
    filled: usize,
}

/// The table of one problem. It starts empty and grows, so small problems stay in the cache.
pub struct Table<'a> {
    shards: OnceLock<Vec<Mutex<Shard>>>,
    threads: usize,
    pub(super) memory: &'a Allowance,
}

impl<'a> Table<'a> {
    pub fn new(memory: &'a Allowance, threads: usize) -> Table<'a> {
        Table { shards: OnceLock::new(), threads, memory }
    }

    /// Whether mate is forced within `plies`, if that follows from what was recorded.
    pub fn answer(&self, node: &PackedBoard, plies: u8) -> Option<bool> {
        self.bounds(node, plies).answer(plies)
    }

    /// What is known of `node`, with its side to move attacking if `plies` are odd.
    #[inline]
    pub fn bounds(&self, node: &PackedBoard, plies: u8) -> Bounds {
        let hash = node.0.digest();
        let shard = self.shard(hash);
        let bucket = shard.bucket(hash);
        shard.way(bucket, tag(hash, plies), node).map(|way| shard.buckets[bucket].bounds[way]).unwrap_or_default()
    }

    /// Records whether mate is forced within `plies`, which are not 0.
    pub fn record(&self, node: &PackedBoard, plies: u8, is_mate: bool) {
        let hash = node.0.digest();
        let (mut shard, tag) = (self.shard(hash), tag(hash, plies));
        if 8 * shard.filled >= 5 * WAYS * shard.buckets.len() {
            shard.grow(self.memory);
        }
        let bucket = shard.bucket(hash);
        let Some(way) = shard.way(bucket, tag, node).or_else(|| shard.admit(bucket, tag, node)) else { return };
        let bounds = &mut shard.buckets[bucket].bounds[way];
        if bounds.answer(plies).is_none() {
            *if is_mate { &mut bounds.mate_within } else { &mut bounds.none_within } = plies;
        }
    }

    #[inline]
    fn shard(&self, hash: u64) -> MutexGuard<'_, Shard> {
        let count = || (8 * self.threads).next_power_of_two().min(256);
        let shards = self.shards.get_or_init(|| (0..count()).map(|_| Mutex::default()).collect());
        shards[(hash >> 56) as usize & (shards.len() - 1)].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Table<'_> {
    fn drop(&mut self) {
        for shard in self.shards.get_mut().into_iter().flatten().filter_map(|shard| shard.get_mut().ok()) {
            self.memory.give_back(shard.buckets.len() * BUCKET_BYTES);
        }
    }
}

/// Its lowest bit tells an attacker from a defender.
#[inline]
fn tag(hash: u64, plies: u8) -> u16 {
    (hash >> 8) as u16 & !1 | 2 | u16::from(plies % 2)
}

impl Shard {
    #[inline]
    fn bucket(&self, hash: u64) -> usize {
        ((u64::from((hash >> 24) as u32) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline]
    fn way(&self, bucket: usize, tag: u16, node: &PackedBoard) -> Option<usize> {
        let tags = &self.buckets.get(bucket)?.tags;
        if !tags.iter().fold(false, |found, &other| found | (other == tag)) {
            return None;
        }
        (0..WAYS).find(|&way| tags[way] == tag && self.nodes[bucket][way] == *node)
    }

    /// Puts `node`, with no bounds, in the way that was cheapest to fill.
    fn admit(&mut self, index: usize, tag: u16, node: &PackedBoard) -> Option<usize> {
        let bucket = self.buckets.get_mut(index)?;
        let way = (0..WAYS).min_by_key(|&way| bucket.bounds[way].depth())?;
        self.filled += usize::from(bucket.tags[way] == 0);
        (bucket.tags[way], bucket.bounds[way], self.nodes[index][way]) = (tag, Bounds::default(), *node);
        Some(way)
    }

    fn grow(&mut self, memory: &Allowance) {
        let size = (2 * self.buckets.len()).max(FIRST_BUCKETS);
        if size > u32::MAX as usize || !memory.take(size * BUCKET_BYTES) {
            return;
        }
        let mut grown = Shard::default();
        if grown.buckets.try_reserve_exact(size).and(grown.nodes.try_reserve_exact(size)).is_err() {
            return memory.give_back(size * BUCKET_BYTES);
        }
        grown.buckets.resize(size, Bucket::default());
        grown.nodes.resize(size, Default::default());
        for (bucket, nodes) in self.buckets.iter().zip(&self.nodes) {
            for way in (0..WAYS).filter(|&way| bucket.tags[way] != 0) {
                let index = grown.bucket(nodes[way].0.digest());
                if let Some(new) = grown.admit(index, bucket.tags[way], &nodes[way]) {
                    grown.buckets[index].bounds[new] = bucket.bounds[way];
                }
            }
        }
        memory.give_back(self.buckets.len() * BUCKET_BYTES);
        *self = grown;
    }
}
