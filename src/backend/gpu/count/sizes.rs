//! How memory is divided among the levels of a count.

use super::layout::{MAX_SHARDS, MOST_MOVES, SLOT_BITS};
use super::pool::ShardSize;
use crate::backend::Stop;
use crate::frontier::Packed;
use crate::gpu::Device;

/// Enough to keep the largest cards busy for some milliseconds.
const HARDWARE_CHUNK: u32 = 1 << 24;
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
    fn new(preferred: u32, largest_shard: u32, budget: u64, levels: u8) -> Result<Sizes, Stop> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_that_all_want_more_stay_within_the_budget() {
        for (budget, levels) in [(4 << 20, 63), (1 << 20, 7), (512 << 20, 9), (40 << 30, 11), (40 << 30, 63)] {
            let sizes = Sizes::new(HARDWARE_CHUNK, 1 << 25, budget, levels).unwrap();
            let mut available = budget;
            for below in (0..levels).rev() {
                let bytes: u64 =
                    sizes.merged(u64::MAX, sizes.allowance(available, below)).iter().map(|size| size.bytes()).sum();
                available = available.checked_sub(bytes).unwrap();
            }
            assert!(available >= ShardSize::plain(sizes.chunk).bytes() + ShardSize::routes(sizes.chunk).bytes());
        }
        assert!(matches!(Sizes::new(HARDWARE_CHUNK, 1 << 25, 1 << 20, 63), Err(Stop::Usage(_))));
    }

    #[test]
    fn a_level_that_fits_gets_what_it_wants_in_several_shards() {
        let sizes = Sizes::new(HARDWARE_CHUNK, 1 << 25, 40 << 30, 9).unwrap();
        let shard_sizes = sizes.merged(120_000_000, sizes.allowance(39 << 30, 1));
        assert_eq!(shard_sizes.len(), 4);
        assert!((30_000_000..34_000_000).contains(&shard_sizes[0].capacity));
    }
}
