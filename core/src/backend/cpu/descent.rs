//! Going down the upper plies level by level, within the memory cap.
//!
//! When the next level does not fit, part of it is built and finished before the next part is.
//! The parts are not merged with each other, so a small cap costs time and never changes a count.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::budget::Budget;
use super::expander::{Expander, for_each_block_of_children};
use super::totals::Totals;
use super::worker::{Worker, WorkerPool, lock};
use crate::backend::{Counts, Stop, Tree, Watch};
use crate::frontier::{Level, LevelEntry, LevelPiece, Run};

/// More buckets would cut each run into parts too small to read quickly.
const MAX_BUCKETS: usize = 8192;
const NODES_PER_BUCKET: usize = 128;
/// A guess at a merged level's growth, for choosing the next one's buckets.
const GROWTH: usize = 12;

/// What is done with the last level that is stored.
pub trait LastPlies: Sync {
    /// How many more levels are stored below one of `size` nodes, `remaining` plies from the end.
    fn levels_to_go(&self, remaining: u8, size: usize) -> u8;

    /// The most nodes in a piece, when each thread has `share` of them to finish.
    fn piece_limit(&self, share: usize) -> usize {
        piece_that_merges(share)
    }

    /// Finishes `worker.nodes`, and returns how many nodes of the last ply that stood for.
    fn finish(&self, worker: &mut Worker, remaining: u8) -> Result<f64, Stop>;
}

/// Cutting a group loses transpositions, so only one that would keep a thread busy alone is cut.
fn piece_that_merges(share: usize) -> usize {
    share / 2
}

pub struct Descent<'a> {
    pub workers: &'a WorkerPool,
    pub goal: &'a dyn LastPlies,
    pub budget: Budget,
    pub merge: bool,
    pub watch: &'a Watch,
    pub stages: &'a Mutex<BTreeMap<String, f64>>,
}

impl Descent<'_> {
    /// Counts `trees`, which have one depth and are `share` of the watch's step. The counts cover
    /// the levels above the goal's, and whatever the goal adds to the workers' totals.
    pub fn run(&self, trees: &[&Tree], share: f64) -> Result<Vec<Counts>, Stop> {
        let depth = trees.first().map_or(0, |tree| tree.depth);
        for mut worker in self.workers.workers() {
            worker.totals = Totals::new(trees.len(), depth);
            worker.expander.clear();
        }
        let mut roots = (0..).zip(trees).flat_map(|(tree, Tree { roots, .. })| {
            roots.iter().map(move |root| LevelEntry { position: root.position, weight: root.weight, tree })
        });
        let size: usize = trees.iter().map(|tree| tree.roots.len()).sum();
        let next_run =
            |_| Run::sorted(&roots.by_ref().take(self.budget.children).collect::<Vec<_>>(), self.buckets(size));
        let level = Level((0..size.div_ceil(self.budget.children)).map(next_run).collect());
        self.descend(level, depth, self.budget.level_bytes, share)?;

        let mut totals = Totals::new(trees.len(), depth);
        self.workers.workers().try_for_each(|worker| totals.absorb(&worker.totals))?;
        Ok(totals.by_tree())
    }

    /// `room` is the memory for `level` and all below it.
    fn descend(&self, level: Level, remaining: u8, room: usize, share: f64) -> Result<(), Stop> {
        let size = level.size();
        if size == 0 {
            self.watch.advance(share, 0.0);
            return Ok(());
        }
        let levels_to_go = usize::from(self.goal.levels_to_go(remaining, size));
        if levels_to_go == 0 {
            return self.timed("last plies", || self.finish(&level, remaining, share));
        }
        let room_below = room.saturating_sub(level.bytes());
        // The last level is the largest by far, so those above it leave it most of the room.
        let allowance = if levels_to_go == 1 { room_below } else { room_below / (levels_to_go + 1) };
        let expected = (size * GROWTH).min(allowance / size_of::<LevelEntry>());
        // A piece is expanded whole, so it must be small beside the allowance.
        let piece_limit = self
            .piece_limit(size, piece_that_merges)
            .min(allowance / size_of::<LevelEntry>() / self.workers.size() / 512)
            .max(8);
        let pieces = level.pieces(piece_limit);

        let mut waiting = &pieces[..];
        loop {
            let (next, done) =
                self.timed("expand", || self.expand(&level, waiting, remaining, allowance, self.buckets(expected)))?;
            let share = share * waiting[..done].iter().map(LevelPiece::size).sum::<usize>() as f64 / size as f64;
            waiting = &waiting[done..];
            if waiting.is_empty() {
                drop(level);
                return self.descend(next, remaining - 1, room, share);
            }
            self.descend(next, remaining - 1, room_below, share)?;
        }
    }

    /// Expands the first of `pieces`, until their children fill `allowance`. Says how many it took.
    fn expand(
        &self,
        level: &Level,
        pieces: &[LevelPiece],
        remaining: u8,
        allowance: usize,
        buckets: usize,
    ) -> Result<(Level, usize), Stop> {
        let (runs, bytes) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
        let store = |pending: &mut Vec<LevelEntry>| {
            let run = Run::sorted(pending, buckets);
            pending.clear();
            bytes.fetch_add(run.bytes(), Relaxed);
            lock(&runs).push(run);
        };
        let run_size =
            (self.budget.children / 2).min(allowance / size_of::<LevelEntry>() / self.workers.size() / 16).max(1);
        let expand_piece = |worker: &mut Worker, piece: &LevelPiece| {
            self.read(level, piece, worker)?;
            let Worker { nodes, totals, leaf, expander, spare_blocks, .. } = worker;
            nodes.iter().try_for_each(|node| totals.add(node, remaining, &[1]))?;
            let settle = |expander: &mut Expander| {
                expander.settle(self.merge)?;
                if expander.pending.len() >= run_size {
                    store(&mut expander.pending);
                }
                Ok(())
            };
            let positions = nodes.iter().map(|node| node.position);
            for_each_block_of_children(&*leaf.kernels, positions, spare_blocks, |children, first| {
                expander.take(children, &nodes[first..]);
                if expander.fresh_count() >= self.budget.children { settle(expander) } else { Ok(()) }
            })?;
            settle(expander)
        };
        let done = self.workers.share_out(pieces, || bytes.load(Relaxed) >= allowance, expand_piece)?;
        for mut worker in self.workers.workers().filter(|worker| !worker.expander.pending.is_empty()) {
            store(&mut worker.expander.pending);
        }
        Ok((Level(std::mem::take(&mut *lock(&runs))), done))
    }

    fn finish(&self, level: &Level, remaining: u8, share: f64) -> Result<(), Stop> {
        let size = level.size();
        let mut pieces = level.pieces(self.piece_limit(size, |share| self.goal.piece_limit(share)));
        // The small pieces come last, so that all threads end together.
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.size()));
        let finish_piece = |worker: &mut Worker, piece: &LevelPiece| {
            self.read(level, piece, worker)?;
            let nodes = self.goal.finish(worker, remaining)?;
            self.watch.advance(share * piece.size() as f64 / size as f64, nodes);
            Ok(())
        };
        self.workers.share_out(&pieces, || false, finish_piece).map(drop)
    }

    /// Puts a piece in `worker.nodes`, merged, with the positions of each group together.
    fn read(&self, level: &Level, piece: &LevelPiece, worker: &mut Worker) -> Result<(), Stop> {
        self.watch.check()?;
        level.read(piece, &mut worker.nodes);
        if self.merge {
            worker.expander.merger.merge_and_group(&mut worker.nodes)?;
        }
        Ok(())
    }

    fn piece_limit(&self, size: usize, limit: impl Fn(usize) -> usize) -> usize {
        limit(size.div_ceil(self.workers.size())).clamp(1, self.budget.piece())
    }

    /// A run's table of buckets must stay small beside its nodes.
    fn buckets(&self, nodes: usize) -> usize {
        (nodes / NODES_PER_BUCKET).clamp(1, MAX_BUCKETS.min(self.budget.children / 8))
    }

    fn timed<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        *lock(self.stages).entry(stage.to_owned()).or_default() += started.elapsed().as_secs_f64();
        result
    }
}
