//! Filling a level with the children of the one above it.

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

/// Nodes of one ply.
pub struct DeviceLevel {
    pub shards: Vec<Shard>,
    pub ply: u8,
    /// Of the whole job.
    pub share: f64,
    /// The part of the children that were left after merging.
    pub unique_share: f64,
}

impl Executor<'_> {
    /// Expands `blocks` of `parents` until they run out or the next level is full. All the blocks
    /// had `children` between them.
    pub fn fill_next(
        &mut self,
        parents: &DeviceLevel,
        blocks: &mut Blocks,
        children: u64,
    ) -> Result<DeviceLevel, Stop> {
        let ply = parents.ply + 1;
        let share_each = parents.share / children as f64;
        if !self.merges_children(parents, children) {
            let mut shards = self.pool.take(&[ShardSize::plain(self.sizes.fitting(children))])?;
            let target = &mut shards[0];
            while let Some(chunk) = blocks.take(target.size.capacity - target.len) {
                self.expand(parents, &chunk, target, 1)?;
                target.len += chunk.children;
            }
            let share = share_each * f64::from(self.made_progress(target.len)?);
            return Ok(DeviceLevel { shards, ply, share, unique_share: 1.0 });
        }

        let (mut shards, scratch) = self.take_merged(parents, children)?;
        let reported_early = SHARE_OF_MERGING / 10f64.powi((self.request.piece.last_ply() - ply).into());
        let offered = self.merge_into(parents, blocks, &mut shards, &scratch, share_each * reported_early)?;
        self.pool.give_back(vec![scratch]);
        let kept: f64 = shards.iter().map(|shard| f64::from(shard.len)).sum();
        Ok(DeviceLevel {
            shards,
            ply,
            share: share_each * offered * (1.0 - reported_early),
            unique_share: kept / offered,
        })
    }

    fn merges_children(&self, parents: &DeviceLevel, children: u64) -> bool {
        // Merging a node can cost as much as counting two plies below it.
        let costs_more_than_it_saves = self.request.piece.metric == Metric::Nodes
            && parents.ply + 1 == self.request.piece.last_ply()
            && children > LARGE_LEVEL
            && parents.unique_share.min(USUAL_UNIQUE_SHARE) > self.request.method.most_unique;
        self.request.merge && self.request.piece.transposes_at(parents.ply + 1) && !costs_more_than_it_saves
    }

    /// A level that took no block would be asked for again and again.
    fn made_progress(&self, children: u32) -> Result<u32, Stop> {
        if children == 0 {
            return Err(self.device.failure("the device reported more moves than positions can have"));
        }
        Ok(children)
    }

    /// A level for `children`, and a scratch shard. It asks for less when an allocation fails.
    fn take_merged(&mut self, parents: &DeviceLevel, children: u64) -> Result<(Vec<Shard>, Shard), Stop> {
        // Each ply merges about as well as the one before, or better.
        let expected = (children as f64 * (parents.unique_share * 1.15).min(1.0)) as u64 + u64::from(self.sizes.chunk);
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

    /// Merges chunks into `shards` while they are sure to fit, and says how many nodes it offered.
    fn merge_into(
        &mut self,
        parents: &DeviceLevel,
        blocks: &mut Blocks,
        shards: &mut [Shard],
        scratch: &Shard,
        share_each: f64,
    ) -> Result<f64, Stop> {
        // Every earlier merge has finished, so these counts are exact.
        let bases = self.recorder.kept;
        shards.iter().try_for_each(|shard| self.recorder.clear(&shard.index))?;
        let mut offered = 0u64;
        while !blocks.is_empty() {
            let room = self.room(shards, &bases).min(scratch.size.capacity.into()) as u32;
            // While merges are under way, waiting for them makes more room than this.
            let is_idle = self.recorder.being_merged() == 0;
            let least = scratch.size.capacity / if is_idle { 16 } else { 2 };
            match (room >= least).then(|| blocks.take(room)).flatten() {
                Some(chunk) => {
                    self.expand(parents, &chunk, scratch, shards.len() as u32)?;
                    self.merge_chunk(chunk.children, scratch, shards, &bases, share_each)?;
                    offered += u64::from(chunk.children);
                }
                None if is_idle => break,
                None => drop(self.wait_for_oldest()?),
            }
        }
        self.made_progress(offered.min(1) as u32)?;
        self.wait_for_all()?;
        for (index, shard) in shards.iter_mut().enumerate() {
            shard.len = self.recorder.kept[index].wrapping_sub(bases[index]).min(shard.size.capacity);
        }
        Ok(offered as f64)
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
