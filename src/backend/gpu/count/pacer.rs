//! How much work goes into a submission, and how it is divided among invocations.

use std::time::Duration;

use super::Stage;
use crate::backend::gpu::WORKGROUP_SIZE;
use crate::backend::gpu::device::GRID_WIDTH;

/// The strictest watchdogs allow a few hundred milliseconds, and leaves differ in cost severalfold.
const HARDWARE_TARGET: Duration = Duration::from_millis(50);
/// Software has no watchdog, but an interrupt must still be answered.
const SOFTWARE_TARGET: Duration = Duration::from_millis(250);
/// Small enough for the slowest device.
const FIRST_BUDGET: f64 = 65_536.0;
const FASTEST_GROWTH: f64 = 4.0;

pub struct Pacer {
    target: Duration,
    /// The cost that one submission may hold, in the units of [`Stage::cost`].
    budget: f64,
    longest_run: u32,
    /// Runs grow only once there are enough workgroups to fill the device several times.
    ample_groups: u32,
    shuffles: bool,
}

/// The shape of one dispatch.
pub struct Grid {
    pub items: u32,
    pub run: u32,
    pub groups: u32,
    pub shuffle: u32,
}

impl Pacer {
    pub fn new(is_software: bool, backoff: u32) -> Pacer {
        let divisor = 4u32.pow(backoff);
        // Lavapipe's loop budget holds 16 of the most demanding positions.
        let (target, longest_run, ample_groups) =
            if is_software { (SOFTWARE_TARGET, 16, 64) } else { (HARDWARE_TARGET, 4, 16_384) };
        Pacer {
            target: target / divisor,
            budget: FIRST_BUDGET / f64::from(divisor),
            longest_run: (longest_run / divisor).max(1),
            ample_groups,
            shuffles: is_software,
        }
    }

    /// As many of `wanted` items as fit a submission that already holds `spent`.
    pub fn grid(&self, stage: Stage, wanted: u32, spent: f64) -> Grid {
        let longest_run = if stage.takes_runs() { self.longest_run } else { 1 };
        let affordable = ((self.budget - spent) / stage.cost()) as u32;
        let items = wanted.min(affordable.max(WORKGROUP_SIZE)).min(GRID_WIDTH * WORKGROUP_SIZE * longest_run);
        let run = (items / (WORKGROUP_SIZE * self.ample_groups)).clamp(1, longest_run);
        let groups = items.div_ceil(WORKGROUP_SIZE * run);
        Grid { items, run, groups, shuffle: if self.shuffles { permutation_step(groups) } else { 1 } }
    }

    /// Whether what is left of a submission is too little for a dispatch to fill the device.
    pub fn is_spent(&self, spent: f64) -> bool {
        spent >= self.budget * 0.8
    }

    /// Learns from a submission of `cost` that kept the device busy for `took`.
    pub fn observe(&mut self, cost: f64, took: Duration) {
        let fitting = cost * self.target.as_secs_f64() / took.as_secs_f64().max(1e-6);
        // A small submission is mostly latency, so it can only show that the device is no slower.
        let is_representative = self.is_spent(cost * 2.0);
        let floor = if is_representative { 0.0 } else { self.budget };
        self.budget = fitting.min(cost * FASTEST_GROWTH).max(floor).max(self.budget / 8.0).max(1024.0);
    }
}

/// A step near the golden section of `groups`, which visits each of them once.
fn permutation_step(groups: u32) -> u32 {
    fn gcd(a: u32, b: u32) -> u32 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    (groups * 5 / 8..groups).find(|&step| gcd(groups, step) == 1).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_settle_at_the_target_on_fast_and_slow_devices() {
        for leaves_per_second in [1e5, 2e9] {
            let mut pacer = Pacer::new(false, 0);
            for _ in 0..12 {
                pacer.observe(pacer.budget, Duration::from_secs_f64(pacer.budget / leaves_per_second + 1e-4));
            }
            assert!((0.045..0.055).contains(&(pacer.budget / leaves_per_second)));
        }
    }

    #[test]
    fn a_dispatch_covers_its_items_within_one_dimension() {
        for (is_software, stage) in [(true, Stage::LeafByFills), (false, Stage::LeafByFills), (false, Stage::Claim)] {
            let pacer = Pacer { budget: 1e12, ..Pacer::new(is_software, 0) };
            for wanted in [1, 64, 65, 4_194_303, 4_194_304, u32::MAX] {
                let Grid { items, run, groups, .. } = pacer.grid(stage, wanted, 0.0);
                assert!(items > 0 && groups <= GRID_WIDTH && groups * run * WORKGROUP_SIZE >= items);
            }
        }
    }
}
