//! How much work goes into a submission, from the time that the earlier ones took. That time is read on the host's
//! clock, since a device's timestamps may be missing or stale.

use std::time::Duration;

/// The strictest watchdogs allow a few hundred milliseconds, and leaves differ in cost severalfold.
const HARDWARE_TARGET: Duration = Duration::from_millis(50);
/// Software has no watchdog, but an interrupt must still be answered.
const SOFTWARE_TARGET: Duration = Duration::from_millis(250);
/// Small enough for the slowest device.
const FIRST_BUDGET: f64 = 65_536.0;
const FASTEST_GROWTH: f64 = 4.0;

const FEWEST_ITEMS: u32 = 64;

pub struct Pacer {
    target: Duration,
    /// The cost that one submission may hold, in the caller's units.
    budget: f64,
}

impl Pacer {
    pub fn new(is_software: bool, backoff: u32) -> Pacer {
        let (target, divisor) = (if is_software { SOFTWARE_TARGET } else { HARDWARE_TARGET }, 4u32.pow(backoff));
        Pacer { target: target / divisor, budget: FIRST_BUDGET / f64::from(divisor) }
    }

    /// How many items that cost so much each fit a submission that already holds `spent`.
    pub fn affordable(&self, cost_each: f64, spent: f64) -> u32 {
        (((self.budget - spent) / cost_each) as u32).max(FEWEST_ITEMS)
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
}
