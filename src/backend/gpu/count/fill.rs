//! Filling a level with the children of the one above it.

use super::assignment::Metric;
use super::blocks::Blocks;
use super::executor::Executor;
use super::kernels::Stage;
use super::layout::{BUNDLE, MAX_SHARDS, Params};
use super::level::{DeviceLevel, Origin};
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

/// What merging into a level needs beside its shards.
struct Scratch {
    /// For a chunk of children.
    nodes: Shard,
    /// For the next chunk's routes. A level that passes counts up keeps each chunk's, within so many `more_bytes`.
    routes: Option<Shard>,
    more_bytes: u64,
}

impl Executor<'_> {
    /// Expands `blocks` of `parents` until they run out or the next level is full. By then all are measured.
    pub fn fill_next(&mut self, parents: &DeviceLevel, blocks: &mut Blocks) -> Result<DeviceLevel, Stop> {
        let (ply, children) = (parents.ply + 1, blocks.all_children());
        let mut level = DeviceLevel::empty(ply);
        let mut reported_each = 0.0;
        if self.merges_children(parents, children) {
            let mut scratch;
            (level.shards, scratch) = self.take_merged(parents, children)?;
            let reported_early = SHARE_OF_MERGING / 10f64.powi((self.request.piece.last_ply() - ply).into());
            reported_each = parents.share / children as f64 * reported_early;
            self.merge_into(parents, blocks, &mut level, &mut scratch, reported_each)?;
            self.pool.give_back(scratch.routes.into_iter().chain([scratch.nodes]).collect());
        } else {
            level.shards = self.pool.take(&[ShardSize::plain(self.sizes.fitting(children))])?;
            let target = &mut level.shards[0];
            while self.has_blocks(blocks)?
                && let Some(chunk) = blocks.take(target.size.capacity - target.len)
            {
                self.expand(parents, &chunk, target, 0)?;
                target.len += chunk.children;
                level.origins.extend(self.request.piece.is_common(ply).then_some(Origin { chunk, routes: None }));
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

    fn merges_children(&self, parents: &DeviceLevel, children: u64) -> bool {
        // Merging a node can cost as much as counting two plies below it.
        let costs_more_than_it_saves = self.request.piece.metric == Metric::Nodes
            && parents.ply + 1 == self.request.piece.last_ply()
            && children > LARGE_LEVEL
            && parents.unique_share().min(USUAL_UNIQUE_SHARE) > self.request.method.most_unique;
        self.request.merge && self.request.piece.transposes_at(parents.ply + 1) && !costs_more_than_it_saves
    }

    /// A level for `children`, and its scratch space. It asks for less when an allocation fails.
    fn take_merged(&mut self, parents: &DeviceLevel, children: u64) -> Result<(Vec<Shard>, Scratch), Stop> {
        // Each ply merges about as well as the one before, or better.
        let expected =
            (children as f64 * (parents.unique_share() * 1.15).min(1.0)) as u64 + u64::from(self.sizes.chunk);
        let levels_below = self.request.piece.last_ply() - parents.ply - 1;
        loop {
            let allowance = self.sizes.allowance(self.pool.available(), levels_below);
            // A node has several parents, and the routes from them take up to half as much as it does.
            let for_nodes = if self.request.piece.is_common(parents.ply + 1) { allowance / 3 * 2 } else { allowance };
            let mut shard_sizes = self.sizes.merged(expected.min(children), for_nodes);
            let is_smallest = shard_sizes.len() == 1 && shard_sizes[0].capacity <= self.sizes.chunk;
            let more_bytes = allowance.saturating_sub(shard_sizes.iter().map(|size| size.bytes()).sum());
            let chunk = self.sizes.fitting(children);
            shard_sizes.extend([ShardSize::plain(chunk), ShardSize::routes(chunk)]);
            match self.pool.take(&shard_sizes) {
                Ok(mut shards) => {
                    let (routes, nodes) = (shards.pop(), shards.remove(shard_sizes.len() - 2));
                    return Ok((shards, Scratch { nodes, routes, more_bytes }));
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
        scratch: &mut Scratch,
        share_each: f64,
    ) -> Result<(), Stop> {
        // Every earlier merge has finished, so these counts are exact.
        let bases = *level.bases.insert(self.recorder.kept);
        level.shards.iter().try_for_each(|shard| self.recorder.clear(&shard.index))?;
        while self.has_blocks(blocks)? {
            let room = self.room(&level.shards, &bases).min(scratch.nodes.size.capacity.into()) as u32;
            // While merges are under way, waiting for them makes more room than this.
            let under_way = self.recorder.being_merged();
            let least = scratch.nodes.size.capacity / if under_way == 0 { 16 } else { 2 };
            if room >= least && blocks.fits(room) {
                let Some(routes) = self.routes_for(blocks.children().min(room.into()), scratch)? else { break };
                let nodes = self.pool.with_routes(&scratch.nodes, &routes);
                let chunk = blocks.take(room).unwrap_or_default();
                self.expand(parents, &chunk, &nodes, level.shards.len() as u32)?;
                self.merge_chunk(chunk.children, &nodes, &level.shards, &bases, share_each)?;
                level.offered += u64::from(chunk.children);
                if self.request.piece.is_common(level.ply) {
                    level.origins.push(Origin { chunk, routes: Some(routes) });
                } else {
                    scratch.routes = Some(routes);
                }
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

    /// None if there is no memory for them, and then the level is full.
    fn routes_for(&mut self, children: u64, scratch: &mut Scratch) -> Result<Option<Shard>, Stop> {
        let size = ShardSize::routes(self.sizes.fitting(children));
        let Some(left) = scratch.more_bytes.checked_sub(size.bytes()).filter(|_| scratch.routes.is_none()) else {
            return Ok(scratch.routes.take());
        };
        scratch.more_bytes = left;
        let routes = self.pool.take(&[size]).ok().and_then(|mut taken| taken.pop());
        self.device.check().map(|()| routes)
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
            let params = Params { shard, shards: shards.len() as u32, chunk: nodes, ..Params::default() };
            let params = Params { slot_mask, base, capacity, ..params };
            let commit =
                Task { stage: Stage::Commit, source, target: Some(target), items: 0..bundles, params, share_each };
            self.run(Task { stage: Stage::Claim, share_each: 0.0, ..commit.clone() })?;
            self.run(commit)?;
        }
        self.recorder.note_merged(nodes)
    }
}
