//! How the items of a dispatch are divided among invocations.

use std::ops::RangeInclusive;

use crate::gpu::MOST_WORKGROUPS;

/// The shape of one dispatch.
pub struct Grid {
    pub items: u32,
    /// The items of one invocation.
    pub run: u32,
    pub groups: u32,
    pub shuffle: u32,
}

impl Grid {
    /// The items for one invocation. Lavapipe's loop budget holds 16 of the most demanding positions.
    pub fn runs(is_software: bool, backoff: u32) -> RangeInclusive<u32> {
        let longest: u32 = if is_software { 16 } else { 4 };
        1..=(longest >> (2 * backoff)).max(1)
    }

    /// The more shards a level has, the fewer nodes of a bundle each gets. Longer runs keep the atomic additions for
    /// each node few.
    pub fn merging_runs(shards: u32, backoff: u32) -> RangeInclusive<u32> {
        let run = if backoff == 0 { shards.div_ceil(4) } else { 1 };
        run..=run
    }

    /// For as many of `wanted` items as one dispatch can take.
    pub fn new(wanted: u32, workgroup_size: u32, runs: RangeInclusive<u32>, is_software: bool) -> Grid {
        // Runs grow only once there are enough invocations to fill the device several times.
        let ample_invocations = if is_software { 1 << 12 } else { 1 << 20 };
        let items = wanted.min(MOST_WORKGROUPS * workgroup_size * runs.end());
        let run = (items / ample_invocations).clamp(*runs.start(), *runs.end());
        let groups = items.div_ceil(workgroup_size * run);
        Grid { items, run, groups, shuffle: if is_software { permutation_step(groups) } else { 1 } }
    }
}

/// A step near the golden section of `groups`, which visits each of them once.
fn permutation_step(groups: u32) -> u32 {
    fn gcd(a: u32, b: u32) -> u32 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    (groups * 5 / 8..groups).find(|&step| gcd(groups, step) == 1).unwrap_or(1)
}
