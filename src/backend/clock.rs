//! Timing one thread's own work. The wall clock says little of that: other threads take the cores, and a software
//! driver blocks in calls that return at once on hardware.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

#[derive(Clone, Copy, Debug, Default)]
pub struct Elapsed {
    pub wall: Duration,
    /// This thread's time on a core; the wall time where the system does not tell.
    pub running: Duration,
}

pub struct Stopwatch {
    started: Instant,
    running: Option<ThreadTime>,
}

impl Stopwatch {
    pub fn start() -> Stopwatch {
        Stopwatch { started: Instant::now(), running: ThreadTime::try_now().ok() }
    }

    pub fn read(&self) -> Elapsed {
        let wall = self.started.elapsed();
        let running = self.running.and_then(|started| started.try_elapsed().ok()).unwrap_or(wall);
        Elapsed { wall, running }
    }
}

impl AddAssign for Elapsed {
    fn add_assign(&mut self, other: Elapsed) {
        self.wall += other.wall;
        self.running += other.running;
    }
}
