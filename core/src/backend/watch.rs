//! Progress out of running work, and interruption into it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Stop;

/// A handle that a job and whoever waits for it share. Clones see the same state.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    interrupted: Arc<AtomicBool>,
    progress: Arc<Mutex<Progress>>,
}

#[derive(Debug, Default)]
struct Progress {
    /// The share of the job that the present step stands for; all of it if no step was begun.
    step: Option<f64>,
    share: f64,
    items: f64,
}

impl Watch {
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Fails once the work has been interrupted.
    #[inline]
    pub fn check(&self) -> Result<(), Stop> {
        if self.is_interrupted() { Err(Stop::Interrupted) } else { Ok(()) }
    }

    /// A watch that is interrupted with this one, for side work whose progress is not shown.
    pub fn muted(&self) -> Watch {
        Watch { interrupted: self.interrupted.clone(), progress: Arc::default() }
    }

    /// Says that the job is `done` of the way, and that the next step is `share` of it.
    pub fn begin_step(&self, done: f64, share: f64) {
        let mut progress = self.lock();
        progress.share = done;
        progress.step = Some(share);
    }

    /// Adds `share` of the present step, and `items` (nodes or records) for the rate.
    pub fn advance(&self, share: f64, items: f64) {
        let mut progress = self.lock();
        progress.share += share * progress.step.unwrap_or(1.0);
        progress.items += items;
    }

    /// The share of the job and the items that are done.
    pub fn progress(&self) -> (f64, f64) {
        let progress = self.lock();
        (progress.share, progress.items)
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
