//! The nodes of one ply on the device, and reading them while their number is still being learned.

use std::ops::Range;

use plyforge_core::backend::Stop;

use super::blocks::{Blocks, Chunk};
use super::executor::Executor;
use super::kernels::Stage;
use super::layout::{MAX_SHARDS, Params};
use super::pool::Shard;
use super::recorder::StageTask;

pub struct DeviceLevel {
    pub shards: Vec<Shard>,
    pub ply: u8,
    /// The children that it was made from.
    pub offered: u64,
    /// `Report::kept` before it was filled, while its last merges may be under way. Until then the shards'
    /// lengths are too small.
    pub bases: Option<[u32; MAX_SHARDS]>,
    /// If it passes its counts up: the chunks of parents that it was made from.
    pub origins: Vec<Origin>,
}

pub struct Origin {
    pub chunk: Chunk,
    /// Where its children went.
    pub routes: Shard,
}

impl DeviceLevel {
    pub fn empty(ply: u8) -> DeviceLevel {
        DeviceLevel { shards: Vec::new(), ply, offered: 0, bases: None, origins: Vec::new() }
    }

    pub fn into_shards(self) -> Vec<Shard> {
        self.origins.into_iter().map(|origin| origin.routes).chain(self.shards).collect()
    }

    pub fn nodes(&self) -> u64 {
        self.shards.iter().map(|shard| u64::from(shard.len)).sum()
    }

    /// The part of the children that were left after merging.
    pub fn unique_fraction(&self) -> f64 {
        self.nodes() as f64 / self.offered.max(1) as f64
    }
}

impl Executor<'_> {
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

    /// Calls `record` for all nodes of `level` in order. It begins on those that are known, in multiples of `unit`, so
    /// that the device has work while the host learns of the rest.
    pub fn for_all_nodes(
        &mut self,
        level: &mut DeviceLevel,
        unit: u32,
        mut record: impl FnMut(&mut Self, &Shard, Range<u32>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut first = 0;
        if let Some(bases) = level.bases.take() {
            self.read_lengths(&mut level.shards, &bases);
            first = level.shards[0].len / unit * unit;
            record(self, &level.shards[0], 0..first)?;
            while self.recorder.being_merged() > 0 && self.wait_for_oldest()? {}
            self.read_lengths(&mut level.shards, &bases);
        }
        level.shards.iter().try_for_each(|shard| record(self, shard, std::mem::take(&mut first)..shard.len))
    }

    pub fn has_blocks(&mut self, blocks: &mut Blocks) -> Result<bool, Stop> {
        self.await_blocks(blocks, |blocks| !blocks.is_empty() || blocks.is_measured())?;
        Ok(!blocks.is_empty())
    }

    pub fn read_lengths(&self, shards: &mut [Shard], bases: &[u32]) {
        for ((shard, kept), base) in shards.iter_mut().zip(self.recorder.kept).zip(bases) {
            shard.len = kept.wrapping_sub(*base).min(shard.size.capacity);
        }
    }

    /// Writes the children of `chunk` after the nodes that `target` holds, routed among `shards`.
    pub fn expand(&mut self, parents: &DeviceLevel, chunk: &Chunk, target: &Shard, shards: u32) -> Result<(), Stop> {
        let base = self.recorder.written.wrapping_sub(target.len);
        self.recorder.written = self.recorder.written.wrapping_add(chunk.children);
        let keeps_counts = self.plies.is_common(parents.ply + 1).into();
        self.run(StageTask {
            stage: Stage::Expand,
            source: &parents.shards[chunk.shard],
            target: Some(target),
            items: chunk.parents.clone(),
            params: Params { base, capacity: target.len + chunk.children, shards, keeps_counts, ..Params::default() },
        })
    }
}
