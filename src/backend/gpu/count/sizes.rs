//! How memory is divided among the levels of a count.

use plyforge_core::backend::Stop;

use super::layout::{MAX_SHARDS, MOST_MOVES, SLOT_BITS};
use super::pool::ShardSize;
use crate::frontier::Packed;
use crate::gpu::Device;

/// Enough to keep the largest cards busy for some milliseconds.
pub const HARDWARE_CHUNK: u32 = 1 << 24;
/// Software gains nothing from more, and pays for each page that it touches.
const SOFTWARE_CHUNK: u32 = 1 << 19;

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The most children that are written at once. Any level can have this many nodes.
    pub chunk: u32,
    largest_shard: u32,
}

impl Sizes {
    pub fn on(device: &Device, budget: u64, levels: u8) -> Result<Sizes, Stop> {
        let preferred = if device.identity.is_software() { SOFTWARE_CHUNK } else { HARDWARE_CHUNK };
        let largest_shard = (device.largest_buffer() / size_of::<Packed>() as u64).min(1 << (SLOT_BITS - 1));
        Sizes::new(preferred, largest_shard as u32, budget, levels)
    }

    /// Sets aside a quarter of `budget`, if that will do, for a chunk at each level and one more.
    pub fn new(preferred: u32, largest_shard: u32, budget: u64, levels: u8) -> Result<Sizes, Stop> {
        let set_aside = |chunk| ShardSize::merged(chunk).bytes() * (u64::from(levels) + 1);
        let mut chunk = 1 << preferred.min(largest_shard).max(MOST_MOVES).ilog2();
        while chunk > MOST_MOVES && set_aside(chunk) > budget / 4 {
            chunk /= 2;
        }
        if set_aside(chunk) > budget {
            let least = (set_aside(chunk) * 2).div_ceil(1 << 20);
            return Err(Stop::Usage(format!(
                "this depth needs more memory on the GPU; give --memory {least}M or more"
            )));
        }
        Ok(Sizes { chunk, largest_shard })
    }

    /// The children of a block of 2^this parents always fit a chunk.
    pub fn block_shift(&self) -> u32 {
        (self.chunk / MOST_MOVES).ilog2()
    }

    /// The capacity for up to a chunk of `nodes`. Few sizes are used, so that buffers are reused.
    pub fn fitting(&self, nodes: u64) -> u32 {
        (nodes.min(self.chunk.into()) as u32).next_power_of_two().max(MOST_MOVES)
    }

    /// The bytes that a level may take beyond a chunk: half of the spare memory, unless no level comes below it.
    pub fn allowance(&self, available: u64, levels_below: u8) -> u64 {
        let spare = available.saturating_sub(ShardSize::merged(self.chunk).bytes() * (u64::from(levels_below) + 1));
        if levels_below == 0 { spare } else { spare / 2 }
    }

    /// The shards of a level that merges, and should hold `wanted` nodes within the `allowed` bytes.
    pub fn merged(&self, wanted: u64, allowed: u64) -> Vec<ShardSize> {
        // A size that comes again with each parcel needs no new buffers.
        let round = ShardSize::merged(
            (wanted.min(self.largest_shard.into()) as u32).next_power_of_two().min(self.largest_shard),
        );
        if (self.chunk.into()..=round.capacity.into()).contains(&wanted) && round.bytes() <= allowed {
            return vec![round];
        }
        let mut nodes = wanted.min(u64::from(self.largest_shard) * MAX_SHARDS as u64);
        while nodes > self.chunk.into() {
            let shards = nodes.div_ceil(self.largest_shard.into());
            let each = nodes.div_ceil(shards) as u32;
            let capacity = each.next_multiple_of(each.next_power_of_two() / 16).clamp(self.chunk, self.largest_shard);
            if ShardSize::merged(capacity).bytes() * shards <= allowed {
                return vec![ShardSize::merged(capacity); shards as usize];
            }
            nodes -= nodes / 16;
        }
        vec![ShardSize::merged(self.fitting(wanted))]
    }
}
