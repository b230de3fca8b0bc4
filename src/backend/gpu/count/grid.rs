//! How the items of a dispatch are divided among invocations.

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
    /// The most items for one invocation. Lavapipe's loop budget holds 16 of the most demanding positions.
    pub fn longest_run(is_software: bool, backoff: u32) -> u32 {
        let longest: u32 = if is_software { 16 } else { 4 };
        (longest >> (2 * backoff)).max(1)
    }

    /// For as many of `wanted` items as one dispatch can take.
    pub fn new(wanted: u32, workgroup_size: u32, longest_run: u32, is_software: bool) -> Grid {
        // Runs grow only once there are enough invocations to fill the device several times.
        let ample_invocations = if is_software { 1 << 12 } else { 1 << 20 };
        let items = wanted.min(MOST_WORKGROUPS * workgroup_size * longest_run);
        let run = (items / ample_invocations).clamp(1, longest_run);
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

#[test]
fn a_dispatch_covers_its_items_within_one_dimension() {
    for (is_software, size, longest_run) in [(true, 64, 16), (false, 64, 4), (false, 256, 4), (false, 64, 1)] {
        for wanted in [1, 64, 65, 2_097_151, 4_194_303, 4_194_304, u32::MAX] {
            let Grid { items, run, groups, .. } = Grid::new(wanted, size, longest_run, is_software);
            assert!(items > 0 && groups <= MOST_WORKGROUPS && groups * run * size >= items);
        }
    }
}
