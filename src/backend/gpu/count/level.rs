//! Filling a level with the children of the one above it.

use std::ops::Range;

use super::assignment::Metric;
use super::blocks::{Blocks, Chunk};
use super::executor::Executor;
use super::kernels::Stage;
use super::layout::{BUNDLE, MAX_SHARDS, Params};
use super::pool::{Shard, ShardSize};
use super::recorder::Task;
use crate::backend::Stop;

/// The part of a merged level's progress that is reported as it is filled, if it is the last. Each level
/// above that gets a tenth of the one below.
const SHARE_OF_MERGING: f64 = 0.4;
const LARGE_LEVEL: u64 = 1 << 18;
/// Merging a large level seldom leaves more than this share of it.
const USUAL_UNIQUE_SHARE: f64 = 0.5;
/// A level that cannot hold its whole ply may leave this part of itself unused, so that the device need not run dry.
const UNUSED_PART: u64 = 8;

/// Nodes of one ply.
pub struct DeviceLevel {
    pub shards: Vec<Shard>,
    pub ply: u8,
    /// Of the whole job.
    pub share: f64,
    /// The children that it was made from.
    pub offered: u64,
    /// `Report::kept` before it was filled, while its last merges may be under way. Until then the shards'
    /// lengths are too small.
    pub bases: Option<[u32; MAX_SHARDS]>,
}

impl DeviceLevel {
    fn nodes(&self) -> u64 {
        self.shards.iter().map(|shard| u64::from(shard.len)).sum()
    }

    /// The part of the children that were left after merging.
    fn unique_share(&self) -> f64 {
        self.nodes() as f64 / self.offered.max(1) as f64
    }
}

impl Executor<'_> {
    /// Expands `blocks` of `parents` until they run out or the next level is full. By then all are measured.
    pub fn fill_next(&mut self, parents: &DeviceLevel, blocks: &mut Blocks) -> Result<DeviceLevel, Stop> {
        let (ply, children) = (parents.ply + 1, blocks.all_children());
        let mut level = DeviceLevel { shards: Vec::new(), ply, share: 0.0, offered: 0, bases: None };
        let mut reported_each = 0.0;
        if self.merges_children(parents, children) {
            let scratch;
            (level.shards, scratch) = self.take_merged(parents, children)?;
            let reported_early = SHARE_OF_MERGING / 10f64.powi((self.request.piece.last_ply() - ply).into());
            reported_each = parents.share / children as f64 * reported_early;
            self.merge_into(parents, blocks, &mut level, &scratch, reported_each)?;
            self.pool.give_back(vec![scratch]);
        } else {
            level.shards = self.pool.take(&[ShardSize::plain(self.sizes.fitting(children))])?;
            let target = &mut level.shards[0];
            while self.has_blocks(blocks)?
                && let Some(chunk) = blocks.take(target.size.capacity - target.len)
            {
                self.expand(parents, &chunk, target, 1)?;
                target.len += chunk.children;
            }
            level.offered = target.len.into();
        }
        // A level that took no block would be asked for again and again.
        if level.offered == 0 {
            return Err(self.device.failure("the device reported more moves than positions can have"));
        }
        self.await_blocks(blocks, Blocks::is_measured)?;
        level.share = (parents.share / blocks.all_children() as f64 - reported_each) * level.offered as f64;
        Ok(level)
    }

    /// Waits for reports of `measure` until there `are_enough`.
    pub fn await_blocks(&mut self, blocks: &mut Blocks, are_enough: fn(&Blocks) -> bool) -> Result<(), Stop> {
        loop {
            blocks.receive(self.recorder.blocks.drain(..));
            if are_enough(blocks) {
                return Ok(());
            }
            if !self.wait_for_oldest()? {
                return Err(self.device.failure("a level was not measured to its end"));
            }
        }
    }

    /// Calls `record` for all nodes of `level` in order, with the share of it that they stand for. It begins on those
    /// that are known, in multiples of `unit`, so that the device has work while the host learns of the rest.
    pub fn for_all_nodes(
        &mut self,
        level: &mut DeviceLevel,
        unit: u32,
        mut record: impl FnMut(&mut Self, &Shard, Range<u32>, f64) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (mut first, mut part_left) = (0, 1.0);
        if let Some(bases) = level.bases.take() {
            self.read_lengths(&mut level.shards, &bases);
            first = level.shards[0].len / unit * unit;
            let part = f64::from(first) / (level.nodes() + self.recorder.being_merged() + 1) as f64;
            record(self, &level.shards[0], 0..first, part)?;
            while self.recorder.being_merged() > 0 && self.wait_for_oldest()? {}
            self.read_lengths(&mut level.shards, &bases);
            part_left -= part;
        }
        let nodes_left = level.nodes().saturating_sub(first.into());
        for shard in &level.shards {
            let nodes = std::mem::take(&mut first)..shard.len;
            let part =
                if nodes_left == 0 { 1.0 / level.shards.len() as f64 } else { nodes.len() as f64 / nodes_left as f64 };
            record(self, shard, nodes, part * part_left)?;
        }
        Ok(())
    }

    fn has_blocks(&mut self, blocks: &mut Blocks) -> Result<bool, Stop> {
        self.await_blocks(blocks, |blocks| !blocks.is_empty() || blocks.is_measured())?;
        Ok(!blocks.is_empty())
    }

    fn read_lengths(&self, shards: &mut [Shard], bases: &[u32]) {
        for ((shard, kept), base) in shards.iter_mut().zip(self.recorder.kept).zip(bases) {
            shard.len = kept.wrapping_sub(*base).min(shard.size.capacity);
        }
    }

    fn merges_children(&self, parents: &DeviceLevel, children: u64) -> bool {
        // Merging a node can cost as much as counting two plies below it.
        let costs_more_than_it_saves = self.request.piece.metric == Metric::Nodes
            && parents.ply + 1 == self.request.piece.last_ply()
            && children > LARGE_LEVEL
            && parents.unique_share().min(USUAL_UNIQUE_SHARE) > self.request.method.most_unique;
        self.request.merge && self.request.piece.transposes_at(parents.ply + 1) && !costs_more_than_it_saves
    }

    /// A level for `children`, and a scratch shard. It asks for less when an allocation fails.
    fn take_merged(&mut self, parents: &DeviceLevel, children: u64) -> Result<(Vec<Shard>, Shard), Stop> {
        // Each ply merges about as well as the one before, or better.
        let expected =
            (children as f64 * (parents.unique_share() * 1.15).min(1.0)) as u64 + u64::from(self.sizes.chunk);
        let levels_below = self.request.piece.last_ply() - parents.ply - 1;
        loop {
            let mut shard_sizes = self.sizes.merged(expected.min(children), self.pool.available(), levels_below);
            let is_smallest = shard_sizes.len() == 1 && shard_sizes[0].capacity <= self.sizes.chunk;
            shard_sizes.push(ShardSize::scratch(self.sizes.fitting(children)));
            match self.pool.take(&shard_sizes) {
                Ok(mut shards) => {
                    let scratch = shards.remove(shard_sizes.len() - 1);
                    return Ok((shards, scratch));
                }
                Err(stop) if is_smallest => return Err(stop),
                Err(_) => self.device.check()?,
            }
        }
    }

    /// Merges chunks into `level` while they are sure to fit.
    fn merge_into(
        &mut self,
        parents: &DeviceLevel,
        blocks: &mut Blocks,
        level: &mut DeviceLevel,
        scratch: &Shard,
        share_each: f64,
    ) -> Result<(), Stop> {
        // Every earlier merge has finished, so these counts are exact.
        let bases = *level.bases.insert(self.recorder.kept);
        level.shards.iter().try_for_each(|shard| self.recorder.clear(&shard.index))?;
        while self.has_blocks(blocks)? {
            let room = self.room(&level.shards, &bases).min(scratch.size.capacity.into()) as u32;
            // While merges are under way, waiting for them makes more room than this.
            let under_way = self.recorder.being_merged();
            let least = scratch.size.capacity / if under_way == 0 { 16 } else { 2 };
            if let Some(chunk) = (room >= least).then(|| blocks.take(room)).flatten() {
                self.expand(parents, &chunk, scratch, level.shards.len() as u32)?;
                self.merge_chunk(chunk.children, scratch, &level.shards, &bases, share_each)?;
                level.offered += u64::from(chunk.children);
                continue;
            }
            self.read_lengths(&mut level.shards, &bases);
            let is_as_good_as_full = (under_way + u64::from(room)) * UNUSED_PART <= level.nodes()
                && blocks.children() > 4 * (under_way + u64::from(room));
            if under_way == 0 || is_as_good_as_full {
                break;
            }
            self.wait_for_oldest()?;
        }
        Ok(())
    }

    /// How many more children `shards` can take, even if none of them merges.
    fn room(&self, shards: &[Shard], bases: &[u32; MAX_SHARDS]) -> u64 {
        let kept = self.recorder.kept.iter().zip(bases).map(|(kept, base)| kept.wrapping_sub(*base));
        let free = shards.iter().zip(kept).map(|(shard, kept)| shard.size.capacity.saturating_sub(kept));
        let least = u64::from(free.min().unwrap_or(0));
        // Hashes spread large numbers evenly. If they ever did not, a batch would fail to finish,
        // and the next attempt would not count on it.
        let spread = (least - least / 8).saturating_sub(4096) * shards.len() as u64;
        let room = if self.device.backoff == 0 { least.max(spread) } else { least };
        room.saturating_sub(self.recorder.being_merged())
    }

    /// Writes the children of `chunk` after the nodes that `target` holds, routed among `shards`.
    fn expand(&mut self, parents: &DeviceLevel, chunk: &Chunk, target: &Shard, shards: u32) -> Result<(), Stop> {
        let base = self.recorder.written.wrapping_sub(target.len);
        self.recorder.written = self.recorder.written.wrapping_add(chunk.children);
        self.run(Task {
            stage: Stage::Expand,
            source: &parents.shards[chunk.shard],
            target: Some(target),
            items: chunk.parents.clone(),
            params: Params { base, capacity: target.len + chunk.children, shards, ..Params::default() },
            share_each: 0.0,
        })
    }

    fn merge_chunk(
        &mut self,
        nodes: u32,
        source: &Shard,
        shards: &[Shard],
        bases: &[u32],
        share_each: f64,
    ) -> Result<(), Stop> {
        let bundles = nodes.div_ceil(BUNDLE);
        let share_each = share_each * f64::from(nodes) / f64::from(bundles) / shards.len() as f64;
        for ((shard, target), &base) in (0..).zip(shards).zip(bases) {
            let ShardSize { capacity, index_words } = target.size;
            let slot_mask = index_words - 1;
            let params = Params { shard, shards: shards.len() as u32, slot_mask, base, capacity, ..Params::default() };
            let commit =
                Task { stage: Stage::Commit, source, target: Some(target), items: 0..bundles, params, share_each };
            let params = Params { capacity: nodes, ..params };
            self.run(Task { stage: Stage::Claim, params, share_each: 0.0, ..commit.clone() })?;
            self.run(commit)?;
        }
        self.recorder.note_merged(nodes)
    }
}
