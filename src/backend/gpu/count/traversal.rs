//! The walk down the levels of an assignment.

use std::time::Instant;

use plyforge_core::backend::{Metric, Stop};

use super::blocks::Blocks;
use super::executor::Executor;
use super::kernels::Stage;
use super::layout::{BLOCKS, Params, Total};
use super::level::DeviceLevel;
use super::pool::ShardSize;
use super::recorder::StageTask;
use crate::gpu::Staging;

/// A level that has been measured, and whose children did not all fit the next, or are to pass their counts up.
struct OpenLevel {
    level: DeviceLevel,
    blocks: Blocks,
}

struct Traversal<'a, 'b> {
    executor: &'a mut Executor<'b>,
    /// The deepest last.
    open: Vec<OpenLevel>,
}

/// Counts all below `roots`, and reads the totals back.
pub fn count(executor: &mut Executor, roots: &Staging<2>) -> Result<Vec<Total>, Stop> {
    executor.recorder.begin(&executor.totals.buffer);
    for first in (0..roots.rows()).step_by(executor.sizes.chunk as usize) {
        let len = (roots.rows() - first).min(executor.sizes.chunk as usize);
        let mut shards = executor.take(&[ShardSize::plain(executor.sizes.fitting(len as u64))])?;
        shards[0].len = len as u32;
        let targets = [&shards[0].positions, &shards[0].labels];
        executor.recorder.encode(|encoder| roots.copy(encoder, first..first + len, targets))?;
        let level = DeviceLevel { shards, offered: len as u64, ..DeviceLevel::empty(0) };
        Traversal { executor, open: Vec::new() }.descend(level)?;
    }
    executor.wait_for_all()?;
    let started = Instant::now();
    let totals = executor.totals.download(executor.device);
    executor.recorder.stream.waiting += started.elapsed();
    totals
}

impl Traversal<'_, '_> {
    fn descend(&mut self, mut level: DeviceLevel) -> Result<(), Stop> {
        loop {
            if level.ply == self.executor.plies.last {
                self.count_moves(&mut level)?;
                self.close(level)?;
            } else {
                self.measure(level)?;
            }
            let Some(OpenLevel { level: parents, blocks }) = self.open.last_mut() else { return Ok(()) };
            level = self.executor.next_level(parents, blocks)?;
            // A narrow tree holds two levels at a time, however deep it is, until counts are to be passed up.
            if let Some(spent) = self.open.pop_if(|open| open.blocks.is_empty() && level.origins.is_empty()) {
                self.executor.pool.give_back(spent.level.shards);
            }
        }
    }

    /// Runs the leaf, or finds the kinds of the level's moves.
    fn count_moves(&mut self, level: &mut DeviceLevel) -> Result<(), Stop> {
        let (stage, params) = (self.executor.assignment.last_stage(), self.executor.totals.params(level.ply));
        self.executor.for_all_nodes(level, 1, |executor, source, items| {
            executor.run(StageTask { stage, source, target: None, items, params })
        })
    }

    /// Ends a level below which all is counted, and the levels above that waited only for its counts.
    fn close(&mut self, level: DeviceLevel) -> Result<(), Stop> {
        if let Some(parents) = self.open.last() {
            self.executor.gather(&level, &parents.level)?;
        }
        self.executor.pool.give_back(level.into_shards());
        self.open.pop_if(|open| open.blocks.is_empty()).map_or(Ok(()), |spent| self.close(spent.level))
    }

    /// It returns before the last report, so that the first expansion is recorded while the device is still busy.
    fn measure(&mut self, mut level: DeviceLevel) -> Result<(), Stop> {
        let mut columns = self.executor.totals.params(level.ply);
        if self.executor.assignment.order.metric == Metric::Kinds {
            self.count_moves(&mut level)?;
            columns.stripes = 0;
        }
        let executor = &mut *self.executor;
        let block_shift = executor.sizes.block_shift();
        executor.for_all_nodes(&mut level, 1 << block_shift, |executor, source, nodes| {
            let at_once = nodes.len().div_ceil(2 << block_shift).clamp(1, BLOCKS) << block_shift;
            for base in nodes.clone().step_by(at_once) {
                let items = base..nodes.end.min(base + at_once as u32);
                let (blocks, params) =
                    (items.len().div_ceil(1 << block_shift), Params { base, block_shift, ..columns });
                executor.run(StageTask { stage: Stage::Measure, source, target: None, items, params })?;
                executor.recorder.collect_blocks(blocks)?;
            }
            Ok(())
        })?;
        let mut blocks = Blocks::new(level.shards.iter().map(|shard| shard.len), block_shift);
        executor.await_blocks(&mut blocks, Blocks::can_begin)?;
        if blocks.is_empty() {
            return self.close(level);
        }
        self.open.push(OpenLevel { level, blocks });
        Ok(())
    }
}
