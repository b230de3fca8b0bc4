//! Counting the distinct positions of the last ply.
//!
//! Positions are kept in shards, by hash. When they outgrow the memory, the higher shards are
//! given up and left to another pass over the tree.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::descent::LastPlies;
use super::expander::for_each_block_of_children;
use super::worker::{Worker, lock};
use crate::backend::{Stop, Watch};
use crate::frontier::{Distinct, Packed};

const SHARDS: usize = 4096;
/// A group goes to few shards, to stay in the cache, but not to one: a lone king has few groups.
const SHARDS_PER_GROUP: u64 = 8;

/// One pass, which keeps the shards from `first` up to `end`.
struct Pass {
    shards: Vec<Mutex<Distinct<Packed>>>,
    first: usize,
    end: AtomicUsize,
    bytes: AtomicUsize,
    allowance: usize,
}

/// `traverse` takes a goal through the whole tree.
pub fn count(
    allowance: usize,
    watch: &Watch,
    traverse: impl Fn(&dyn LastPlies) -> Result<(), Stop>,
) -> Result<u128, Stop> {
    let (mut distinct, mut first, mut width) = (0, 0, SHARDS);
    while first < SHARDS {
        let end = (first + width).min(SHARDS);
        watch.begin_step(first as f64 / SHARDS as f64, (end - first) as f64 / SHARDS as f64);
        let shards = std::iter::repeat_with(Mutex::default).take(SHARDS).collect();
        let pass = Pass { shards, first, end: end.into(), bytes: 0.into(), allowance };
        traverse(&pass)?;
        let end = pass.end.into_inner();
        distinct += pass.shards[first..end].iter().map(|shard| lock(shard).keys().len() as u128).sum::<u128>();
        width = if pass.bytes.into_inner() < allowance / 2 { 2 * (end - first) } else { end - first };
        first = end;
    }
    Ok(distinct)
}

impl LastPlies for Pass {
    fn levels_to_go(&self, remaining: u8, _: usize) -> u8 {
        remaining.saturating_sub(1)
    }

    fn finish(&self, worker: &mut Worker, remaining: u8) -> Result<f64, Stop> {
        let Worker { nodes, leaf, spare_blocks, .. } = worker;
        let positions = nodes.iter().map(|node| node.position);
        if remaining == 0 {
            positions.for_each(|position| self.keep(position));
            return Ok(nodes.len() as f64);
        }
        let mut paths = 0u128;
        for_each_block_of_children(&*leaf.kernels, positions, spare_blocks, |children, first| {
            for (child, parent) in children.iter() {
                self.keep(child.canonical());
                paths = paths.saturating_add(nodes[first + parent].weight);
            }
            Ok(())
        })?;
        Ok(paths as f64)
    }
}

impl Pass {
    fn keep(&self, position: Packed) {
        // The side to move here is the one that waited in the parent, so a group's quiet children
        // come one after another and share this.
        let group = Packed { ours: !position.ours, ..position }.group();
        let index = ((group >> 40) + (position.digest() >> 20) % SHARDS_PER_GROUP) as usize % SHARDS;
        if index < self.first {
            return;
        }
        let mut shard = lock(&self.shards[index]);
        // Looked at under the lock, so that a shard which was given up stays empty.
        if index >= self.end.load(Relaxed) {
            return;
        }
        let before = shard.bytes();
        shard.number(position);
        let grown = shard.bytes() - before;
        if grown > 0 {
            self.bytes.fetch_add(grown, Relaxed);
            drop(shard);
            self.make_room();
        }
    }

    fn make_room(&self) {
        let give_up_last = |end: usize| (end > self.first + 1).then(|| end - 1);
        while self.bytes.load(Relaxed) > self.allowance {
            let Ok(end) = self.end.fetch_update(Relaxed, Relaxed, give_up_last) else { return };
            let mut shard = lock(&self.shards[end - 1]);
            let before = std::mem::take(&mut *shard).bytes();
            self.bytes.fetch_sub(before - shard.bytes(), Relaxed);
        }
    }
}
