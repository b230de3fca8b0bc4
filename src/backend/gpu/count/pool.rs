//! The buffers that hold nodes: lent within a budget, and kept for reuse.

use std::sync::Arc;

use super::kernels::Kernels;
use super::layout::{BUNDLE, Label};
use crate::backend::Stop;
use crate::frontier::Packed;
use crate::gpu::Device;

/// Idle buffers beyond this are freed before new ones are made.
const MOST_IDLE_BYTES: u64 = 256 << 20;

/// The size of a shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShardSize {
    pub capacity: u32,
    pub index_words: u32,
}

impl ShardSize {
    pub fn plain(capacity: u32) -> ShardSize {
        ShardSize { capacity, index_words: 1 }
    }

    /// With a hash table that is at most three quarters full.
    pub fn merged(capacity: u32) -> ShardSize {
        ShardSize { capacity, index_words: (capacity + capacity / 3).next_power_of_two() }
    }

    /// No nodes, but the routes and masks for merging a chunk of so many.
    pub fn routes(nodes: u32) -> ShardSize {
        ShardSize { capacity: 0, index_words: nodes + 2 * nodes.div_ceil(BUNDLE) }
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.capacity) * (size_of::<Packed>() + size_of::<Label>()) as u64 + u64::from(self.index_words) * 4
    }
}

/// As many nodes as one binding can reach.
pub struct Shard {
    pub size: ShardSize,
    pub positions: wgpu::Buffer,
    pub labels: wgpu::Buffer,
    pub index: wgpu::Buffer,
    pub bound: wgpu::BindGroup,
    pub len: u32,
}

pub struct Pool {
    device: Device,
    kernels: Arc<Kernels>,
    pub budget: u64,
    lent: u64,
    idle: Vec<Shard>,
}

impl Pool {
    pub fn new(device: &Device, kernels: &Arc<Kernels>, budget: u64) -> Pool {
        Pool { device: device.clone(), kernels: kernels.clone(), budget, lent: 0, idle: Vec::new() }
    }

    pub fn available(&self) -> u64 {
        self.budget.saturating_sub(self.lent)
    }

    /// An empty shard for each of `shard_sizes`. On failure the budget shrinks, so that asking again
    /// for what is available asks for less.
    pub fn take(&mut self, shard_sizes: &[ShardSize]) -> Result<Vec<Shard>, Stop> {
        let mut shards = Vec::new();
        for &size in shard_sizes {
            let found = self.idle.iter().position(|shard| shard.size == size).map(|index| self.idle.remove(index));
            match found.map_or_else(|| self.allocate(size), Ok) {
                Ok(shard) => shards.push(Shard { len: 0, ..shard }),
                Err(stop) => {
                    self.give_back(shards);
                    self.idle.clear();
                    self.budget =
                        self.budget.min(self.lent + shard_sizes.iter().map(|size| size.bytes()).sum::<u64>() / 2);
                    return Err(stop);
                }
            }
            self.lent += size.bytes();
        }
        Ok(shards)
    }

    pub fn give_back(&mut self, shards: Vec<Shard>) {
        self.lent -= bytes_of(&shards);
        self.idle.extend(shards);
    }

    /// The nodes of `shard` with `routes` in the place of its own index. It is not lent, and is not given back.
    pub fn with_routes(&self, shard: &Shard, routes: &Shard) -> Shard {
        self.bind(shard.size, [&shard.positions, &shard.labels, &routes.index].map(Clone::clone))
    }

    fn bind(&self, size: ShardSize, buffers: [wgpu::Buffer; 3]) -> Shard {
        let bound = self.device.bind(&self.kernels.shard, buffers.each_ref().map(wgpu::Buffer::as_entire_binding));
        let [positions, labels, index] = buffers;
        Shard { size, positions, labels, index, bound, len: 0 }
    }

    fn allocate(&mut self, size: ShardSize) -> Result<Shard, Stop> {
        let room = self.available().saturating_sub(size.bytes()).min(MOST_IDLE_BYTES);
        while bytes_of(&self.idle) > room {
            self.idle.remove(0);
        }
        let capacity = size.capacity as usize;
        let positions = self.device.buffer::<Packed>(capacity)?;
        let labels = self.device.buffer::<Label>(capacity)?;
        let index = self.device.buffer::<u32>(size.index_words as usize)?;
        Ok(self.bind(size, [positions, labels, index]))
    }
}

fn bytes_of(shards: &[Shard]) -> u64 {
    shards.iter().map(|shard| shard.size.bytes()).sum()
}
