//! The buffers that hold nodes: lent within a budget, and kept for reuse.

use std::sync::Arc;

use plyforge_core::backend::Stop;

use super::kernels::Kernels;
use super::layout::{BUNDLE, BUNDLE_WORDS};
use crate::backend::device::Label;
use crate::frontier::Packed;
use crate::gpu::Device;

/// Idle buffers are kept up to this much, or the most that has been in use at once.
const IDLE_BYTES: u64 = 256 << 20;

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
        ShardSize { capacity: 0, index_words: nodes + BUNDLE_WORDS * nodes.div_ceil(BUNDLE) }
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
    /// Below `full_budget` for a while after an allocation has failed.
    pub budget: u64,
    full_budget: u64,
    lent: u64,
    most_lent: u64,
    idle: Vec<Shard>,
}

impl Pool {
    pub fn new(device: &Device, kernels: &Arc<Kernels>, budget: u64) -> Pool {
        Pool {
            device: device.clone(),
            kernels: kernels.clone(),
            budget,
            full_budget: budget,
            lent: 0,
            most_lent: 0,
            idle: Vec::new(),
        }
    }

    pub fn available(&self) -> u64 {
        self.budget.saturating_sub(self.lent)
    }

    /// Takes out the idle shards that must go for these `sizes` to be had, the oldest first.
    pub fn in_the_way_of(&mut self, sizes: &[ShardSize]) -> Vec<Shard> {
        let mut missing = sizes.to_vec();
        let mut is_wanted =
            |shard: &Shard| missing.iter().position(|&size| size == shard.size).map(|at| missing.remove(at));
        let (wanted, mut others): (Vec<_>, Vec<_>) = self.idle.drain(..).partition(|shard| is_wanted(shard).is_some());
        let room = self.available().saturating_sub(bytes_of(sizes.iter().copied())).min(self.most_lent.max(IDLE_BYTES));
        let fits =
            |&first: &usize| missing.is_empty() || bytes_of(others[first..].iter().map(|shard| shard.size)) <= room;
        self.idle = others.split_off((0..others.len()).find(fits).unwrap_or(others.len()));
        self.idle.extend(wanted);
        others
    }

    /// An empty shard of each size; none if an allocation fails.
    pub fn take(&mut self, sizes: &[ShardSize]) -> Option<Vec<Shard>> {
        let mut shards = Vec::new();
        for &size in sizes {
            let found = self.idle.iter().position(|shard| shard.size == size).map(|index| self.idle.remove(index));
            let Some(shard) = found.or_else(|| self.allocate(size).ok()) else {
                self.give_back(shards);
                return None;
            };
            shards.push(Shard { len: 0, ..shard });
            self.lent += size.bytes();
        }
        self.most_lent = self.most_lent.max(self.lent);
        Some(shards)
    }

    pub fn free_idle(&mut self) {
        self.idle.clear();
    }

    /// After `sizes` could not be had: asking again for what is available asks for less.
    pub fn shrink(&mut self, sizes: &[ShardSize]) {
        let wanted = bytes_of(sizes.iter().copied());
        self.budget = self.budget.min(self.lent + wanted / 2);
        self.free_idle();
        let (name, wanted, budget) = (&self.device.identity, wanted >> 20, self.budget >> 20);
        log::info!("{name} has no {wanted} MiB more to give; its levels get {budget} MiB for now");
    }

    /// Other programs may have given memory back since an allocation failed.
    pub fn recover(&mut self) {
        self.budget = self.budget.saturating_mul(2).min(self.full_budget);
    }

    pub fn give_back(&mut self, shards: Vec<Shard>) {
        self.lent -= bytes_of(shards.iter().map(|shard| shard.size));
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

    fn allocate(&self, size: ShardSize) -> Result<Shard, Stop> {
        let capacity = size.capacity as usize;
        let positions = self.device.buffer::<Packed>(capacity)?;
        let labels = self.device.buffer::<Label>(capacity)?;
        let index = self.device.buffer::<u32>(size.index_words as usize)?;
        Ok(self.bind(size, [positions, labels, index]))
    }
}

fn bytes_of(sizes: impl IntoIterator<Item = ShardSize>) -> u64 {
    sizes.into_iter().map(ShardSize::bytes).sum()
}
