//! Merging the children of a level into the next, chunk by chunk.

use plyforge_core::backend::Stop;

use super::blocks::Blocks;
use super::executor::Executor;
use super::kernels::Stage;
use super::layout::{BUNDLE, MAX_SHARDS, Params};
use super::level::{DeviceLevel, Origin};
use super::pool::{Shard, ShardSize};
use super::recorder::StageTask;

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
    /// A level for `children`, and its scratch space. It asks for less when an allocation fails.
    fn take_merged(&mut self, parents: &DeviceLevel, children: u64) -> Result<(Vec<Shard>, Scratch), Stop> {
        // Each ply merges about as well as the one before, or better.
        let expected =
            (children as f64 * (parents.unique_fraction() * 1.15).min(1.0)) as u64 + u64::from(self.sizes.chunk);
        let levels_below = self.plies.last - parents.ply - 1;
        loop {
            let allowance = self.sizes.allowance(self.pool.available(), levels_below);
            // A node has several parents, and the routes from them take up to half as much as it does.
            let for_nodes = if self.plies.is_common(parents.ply + 1) { allowance / 3 * 2 } else { allowance };
            let mut shard_sizes = self.sizes.merged(expected.min(children), for_nodes);
            let is_smallest = shard_sizes.len() == 1 && shard_sizes[0].capacity <= self.sizes.chunk;
            let more_bytes = allowance.saturating_sub(shard_sizes.iter().map(|size| size.bytes()).sum());
            let chunk = self.sizes.fitting(children);
            shard_sizes.extend([ShardSize::plain(chunk), ShardSize::routes(chunk)]);
            let taken = if is_smallest { Some(self.take(&shard_sizes)?) } else { self.try_take(&shard_sizes)? };
            if let Some(mut shards) = taken {
                let (routes, nodes) = (shards.pop(), shards.remove(shard_sizes.len() - 2));
                return Ok((shards, Scratch { nodes, routes, more_bytes }));
            }
        }
    }

    /// Merges chunks into `level` while they are sure to fit.
    pub fn merge_into(
        &mut self,
        parents: &DeviceLevel,
        blocks: &mut Blocks,
        level: &mut DeviceLevel,
    ) -> Result<(), Stop> {
        let mut scratch;
        (level.shards, scratch) = self.take_merged(parents, blocks.all_children())?;
        // Every earlier merge has finished, so these counts are exact.
        let bases = *level.bases.insert(self.recorder.kept);
        self.recorder
            .encode(|encoder| level.shards.iter().for_each(|shard| encoder.clear_buffer(&shard.index, 0, None)))?;
        while self.has_blocks(blocks)? {
            let room = self.room(&level.shards, &bases).min(scratch.nodes.size.capacity.into()) as u32;
            // While merges are under way, waiting for them makes more room than this.
            let under_way = self.recorder.being_merged();
            let least = scratch.nodes.size.capacity / if under_way == 0 { 16 } else { 2 };
            if room >= least && blocks.fits(room) {
                let Some(routes) = self.routes_for(blocks.children().min(room.into()), &mut scratch)? else { break };
                let nodes = self.pool.with_routes(&scratch.nodes, &routes);
                let chunk = blocks.take(room).unwrap_or_default();
                self.expand(parents, &chunk, &nodes, level.shards.len() as u32)?;
                self.merge_chunk(chunk.children, &nodes, &level.shards, &bases)?;
                level.offered += u64::from(chunk.children);
                if self.plies.is_common(level.ply) {
                    level.origins.push(Origin { chunk, routes });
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
        self.pool.give_back(scratch.routes.into_iter().chain([scratch.nodes]).collect());
        Ok(())
    }

    /// None if there is no memory for them, and then the level is full.
    fn routes_for(&mut self, children: u64, scratch: &mut Scratch) -> Result<Option<Shard>, Stop> {
        let size = ShardSize::routes(self.sizes.fitting(children));
        let Some(left) = scratch.more_bytes.checked_sub(size.bytes()).filter(|_| scratch.routes.is_none()) else {
            return Ok(scratch.routes.take());
        };
        scratch.more_bytes = left;
        Ok(self.try_take(&[size])?.and_then(|mut taken| taken.pop()))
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

    fn merge_chunk(&mut self, nodes: u32, source: &Shard, shards: &[Shard], bases: &[u32]) -> Result<(), Stop> {
        let bundles = nodes.div_ceil(BUNDLE);
        let chunk = Params { shards: shards.len() as u32, chunk: nodes, ..Params::default() };
        if shards.len() > 1 {
            self.run(StageTask { stage: Stage::Route, source, target: None, items: 0..bundles, params: chunk })?;
        }
        for ((shard, target), &base) in (0..).zip(shards).zip(bases) {
            let ShardSize { capacity, index_words } = target.size;
            let params = Params { shard, slot_mask: index_words - 1, base, capacity, ..chunk };
            let commit = StageTask { stage: Stage::Commit, source, target: Some(target), items: 0..bundles, params };
            self.run(StageTask { stage: Stage::Claim, ..commit.clone() })?;
            self.run(commit)?;
        }
        self.recorder.note_merged(nodes)
    }
}
