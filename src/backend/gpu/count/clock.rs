//! Timing the host's own work. On a software adapter the wall clock says little: the driver blocks
//! in calls that return at once on hardware, and its threads take the host's cores.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub wall: Duration,
    /// This thread's time on a core; the wall time where the system does not tell.
    pub running: Duration,
}

pub struct Stopwatch {
    started: Instant,
    running: Option<Duration>,
}

impl Stopwatch {
    pub fn start() -> Stopwatch {
        Stopwatch { started: Instant::now(), running: running_time() }
    }

    pub fn read(&self) -> Spent {
        let wall = self.started.elapsed();
        let running = running_time().zip(self.running).map_or(wall, |(now, then)| now.saturating_sub(then));
        Spent { wall, running }
    }
}

impl AddAssign for Spent {
    fn add_assign(&mut self, other: Spent) {
        self.wall += other.wall;
        self.running += other.running;
    }
}

fn running_time() -> Option<Duration> {
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    statistics.split(' ').next()?.parse().ok().filter(|&nanos| nanos > 0).map(Duration::from_nanos)
}
