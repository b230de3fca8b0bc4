//! How long an answer may take.

use std::time::Duration;

use crate::diagnosis::Wait;

/// An answer may take this many times as long as the engine's pace so far suggests.
const MARGIN: f64 = 20.0;
/// The pace that is assumed until one is measured, and the best that is ever relied on.
const UNKNOWN_PACE: f64 = 1e-6;
const BEST_PACE: f64 = 2e-8;

/// The time that an engine's answers have taken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    seconds: f64,
    nodes: f64,
    /// What any question costs, such as starting a script's interpreter.
    quickest: Option<f64>,
}

impl Pace {
    pub fn add(&mut self, elapsed: Duration, nodes: u128) {
        let seconds = elapsed.as_secs_f64();
        let quickest = self.quickest.map_or(seconds, |quickest| quickest.min(seconds));
        *self = Pace {
            seconds: self.seconds + seconds - quickest,
            nodes: self.nodes + nodes as f64,
            quickest: Some(quickest),
        };
    }

    /// The limit for a count of about `nodes`; `timeout` is the user's.
    pub fn limit(&self, nodes: u128, wait: Wait, timeout: Option<Duration>) -> Duration {
        let least = Duration::from_millis(match wait {
            Wait::Full => 2500,
            Wait::Confirm => 1000,
            Wait::Explore => 100,
        });
        let fitted = least.saturating_add(self.allowance(nodes));
        match timeout {
            Some(timeout) if wait == Wait::Explore => timeout.min(fitted),
            timeout => timeout.unwrap_or(fitted),
        }
    }

    pub fn nodes_in(&self, time: Duration) -> u128 {
        (time.as_secs_f64() / self.seconds_a_node()) as u128
    }

    fn seconds_a_node(&self) -> f64 {
        const PRIOR_NODES: f64 = 1000.0;
        (self.seconds + UNKNOWN_PACE * PRIOR_NODES) / (self.nodes + PRIOR_NODES)
    }

    fn allowance(&self, nodes: u128) -> Duration {
        let seconds = MARGIN * self.seconds_a_node().max(BEST_PACE) * nodes as f64 + 3.0 * self.quickest.unwrap_or(0.0);
        Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_engine_is_given_longer() {
        let allowance_at = |nodes_a_second: u128| {
            let mut pace = Pace::default();
            pace.add(Duration::from_millis(1), 20);
            pace.add(Duration::from_secs(1), nodes_a_second);
            pace.allowance(1_000_000).as_secs_f64()
        };
        assert!(allowance_at(10_000) > 1000.0);
        assert!((0.1..1.0).contains(&allowance_at(1_000_000_000)));
        assert_eq!(Pace::default().allowance(u128::MAX), Duration::MAX);
    }
}
