//! The walk down the levels of an assignment.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::blocks::Blocks;
use super::checkpoint::{Checkpoint, HostLevel};
use super::executor::Executor;
use super::kernels::Stage;
use super::layout::{BLOCKS, Label, Params};
use super::level::DeviceLevel;
use super::pool::{Shard, ShardSize};
use super::recorder::Task;
use crate::backend::Stop;
use crate::backend::memory::available_memory;
use crate::frontier::Packed;

/// A checkpoint drains the device, so there is at most one in this many submissions.
const SUBMISSIONS_PER_CHECKPOINT: u32 = 32;
/// What a checkpoint may copy for each second since the last: about 2% of the time, over any bus.
const CHECKPOINT_BYTES_PER_SECOND: f64 = 40e6;
const NODE_BYTES: u64 = size_of::<(Packed, Label)>() as u64;

/// A level that has been measured, and whose children did not all fit the next, or are to pass their counts up.
struct OpenLevel {
    level: DeviceLevel,
    blocks: Blocks,
    /// The nodes that were left at the first checkpoint after it was made.
    copy: Option<Arc<Vec<(Packed, Label)>>>,
}

impl OpenLevel {
    /// By shard, the nodes that have not been expanded.
    fn rest(&self) -> impl Iterator<Item = (&Shard, Range<usize>)> {
        let (first_shard, first) = self.blocks.next_parent().unwrap_or((usize::MAX, 0));
        let shards = self.level.shards.iter().enumerate().skip(first_shard);
        shards.map(move |(index, shard)| {
            (shard, if index == first_shard { first as usize } else { 0 }..shard.len as usize)
        })
    }

    fn left(&self) -> usize {
        self.rest().map(|(_, nodes)| nodes.len()).sum()
    }
}

struct Traversal<'a, 'b> {
    executor: &'a mut Executor<'b>,
    /// What is left to count: on the host, and below that on the device.
    waiting: Vec<HostLevel>,
    open: Vec<OpenLevel>,
    last_checkpoint: Instant,
}

/// Counts on from `checkpoint`, and moves it forward. For each tree it gives the nodes from ply 1 on, or the columns of
/// statistics.
pub fn count(executor: &mut Executor, checkpoint: &mut Checkpoint) -> Result<Vec<Vec<u128>>, Stop> {
    executor.device.write(&executor.totals.buffer, 0, &checkpoint.totals);
    executor.recorder.begin(&executor.totals, checkpoint.nodes);
    let waiting = checkpoint.levels.clone();
    let mut traversal = Traversal { executor, waiting, open: Vec::new(), last_checkpoint: Instant::now() };
    while let Some((level, is_measured)) = traversal.next_level()? {
        if level.ply < traversal.executor.request.piece.last_ply() {
            traversal.measure(level, is_measured)?;
            continue;
        }
        traversal.count_last(level)?;
        if traversal.is_checkpoint_due() {
            *checkpoint = traversal.checkpoint()?;
        }
    }
    executor.wait_for_all()?;
    let started = Instant::now();
    let totals = executor.totals.download(executor.device)?;
    executor.recorder.stream.waiting += started.elapsed();
    // Paths may have been lost before the checkpoint, or in it.
    let piece = executor.request.piece;
    executor.totals.results(&totals, executor.device, piece).inspect_err(|_| *checkpoint = Checkpoint::start(piece))
}

impl Traversal<'_, '_> {
    /// The deepest nodes that are left, and whether they have been measured before.
    fn next_level(&mut self) -> Result<Option<(DeviceLevel, bool)>, Stop> {
        let executor = &mut *self.executor;
        if let Some(OpenLevel { level, blocks, .. }) = self.open.last_mut() {
            executor.request.watch.set_stage(format!("making ply {} on the GPU", level.ply + 1));
            let next = executor.fill_next(level, blocks)?;
            // A narrow tree holds two levels at a time, however deep it is, until counts are to be passed up.
            if let Some(spent) = self.open.pop_if(|open| open.blocks.is_empty() && next.origins.is_empty()) {
                executor.pool.give_back(spent.level.shards);
            }
            return Ok(Some((next, false)));
        }
        self.waiting.retain(|level| level.left > 0);
        let Some(source) = self.waiting.last_mut() else { return Ok(None) };
        let (ply, is_measured) = (source.ply, source.is_measured);
        let (nodes, share) = source.take(executor.sizes.chunk as usize);
        // A write comes before all that has not been submitted, which may still need the buffer.
        executor.recorder.flush();
        let mut shards = executor.pool.take(&[ShardSize::plain(executor.sizes.fitting(nodes.len() as u64))])?;
        let (positions, labels): (Vec<Packed>, Vec<Label>) = nodes.iter().copied().unzip();
        executor.device.write(&shards[0].positions, 0, &positions);
        executor.device.write(&shards[0].labels, 0, &labels);
        shards[0].len = nodes.len() as u32;
        Ok(Some((DeviceLevel { shards, share, offered: nodes.len() as u64, ..DeviceLevel::empty(ply) }, is_measured)))
    }

    fn count_last(&mut self, mut level: DeviceLevel) -> Result<(), Stop> {
        let executor = &mut *self.executor;
        executor.request.watch.set_stage("counting the last plies on the GPU");
        let (stage, params, share) = (executor.request.last_stage(), executor.totals.params(level.ply), level.share);
        executor.for_all_nodes(&mut level, 1, |executor, source, items, part| {
            if items.is_empty() {
                executor.recorder.completed.share += share * part;
            }
            let share_each = share * part / items.len() as f64;
            executor.run(Task { stage, source, target: None, items, params, share_each })
        })?;
        self.close(level)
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
    fn measure(&mut self, mut level: DeviceLevel, is_measured: bool) -> Result<(), Stop> {
        let executor = &mut *self.executor;
        let block_shift = executor.sizes.block_shift();
        let columns = if is_measured { executor.totals.discarding_params() } else { executor.totals.params(level.ply) };
        executor.for_all_nodes(&mut level, 1 << block_shift, |executor, source, nodes, _| {
            let at_once = nodes.len().div_ceil(2 << block_shift).clamp(1, BLOCKS) << block_shift;
            for base in nodes.clone().step_by(at_once) {
                let items = base..nodes.end.min(base + at_once as u32);
                let (blocks, params) =
                    (items.len().div_ceil(1 << block_shift), Params { base, block_shift, ..columns });
                executor.run(Task { stage: Stage::Measure, source, target: None, items, params, share_each: 0.0 })?;
                executor.recorder.collect_blocks(blocks)?;
            }
            Ok(())
        })?;
        let mut blocks = Blocks::new(level.shards.iter().map(|shard| shard.len), block_shift);
        executor.await_blocks(&mut blocks, Blocks::can_begin)?;
        if blocks.is_empty() {
            executor.recorder.completed.share += level.share;
            return self.close(level);
        }
        self.open.push(OpenLevel { level, blocks, copy: None });
        Ok(())
    }

    fn is_checkpoint_due(&self) -> bool {
        let is_over = self.open.is_empty() && self.waiting.iter().all(|level| level.left == 0);
        // A copy of such a level would not say which trees its nodes are in.
        let owes_counts = self.open.iter().any(|open| !open.level.origins.is_empty());
        if is_over || owes_counts || self.executor.submissions < SUBMISSIONS_PER_CHECKPOINT {
            return false;
        }
        let new_nodes: usize = self.open.iter().filter(|open| open.copy.is_none()).map(OpenLevel::left).sum();
        let bytes = new_nodes as u64 * NODE_BYTES + self.executor.totals.bytes();
        bytes as f64 <= self.last_checkpoint.elapsed().as_secs_f64() * CHECKPOINT_BYTES_PER_SECOND
            && (bytes < 16 << 20 || bytes < available_memory() / 4)
    }

    fn checkpoint(&mut self) -> Result<Checkpoint, Stop> {
        let executor = &mut *self.executor;
        executor.wait_for_all()?;
        let mut levels = self.waiting.clone();
        for open in &mut self.open {
            let mut copy = open.copy.take().unwrap_or_default();
            if copy.is_empty() {
                let mut nodes = Vec::with_capacity(open.left());
                for (shard, rest) in open.rest() {
                    let positions: Vec<Packed> = executor.device.read(&shard.positions, rest.clone())?;
                    nodes.extend(positions.into_iter().zip(executor.device.read::<Label>(&shard.labels, rest)?));
                }
                copy = Arc::new(nodes);
            }
            let share = open.level.share * open.blocks.children() as f64 / open.blocks.all_children() as f64;
            levels.push(HostLevel {
                ply: open.level.ply,
                is_measured: true,
                nodes: copy.clone(),
                left: open.left(),
                share,
            });
            open.copy = Some(copy);
        }
        let totals = executor.totals.download(executor.device)?;
        (self.last_checkpoint, executor.submissions) = (Instant::now(), 0);
        Ok(Checkpoint { totals, levels, done: executor.reported, nodes: executor.recorder.nodes })
    }
}
