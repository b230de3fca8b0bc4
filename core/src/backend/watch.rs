//! Progress out of running work, and interruption into it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Stop;

/// A handle that a job and whoever waits for it share. Clones see the same state.
#[derive(Clone, Debug)]
pub struct Watch {
    interrupted: Arc<Interruption>,
    progress: Arc<Mutex<Progress>>,
    /// The fraction of the present step that the holder's work is.
    scale: f64,
    /// How many items each that the holder reports stands for.
    weight: f64,
}

impl Default for Watch {
    fn default() -> Watch {
        Watch { interrupted: Arc::default(), progress: Arc::default(), scale: 1.0, weight: 1.0 }
    }
}

#[derive(Debug, Default)]
struct Interruption {
    is_set: AtomicBool,
    parent: Option<Arc<Interruption>>,
}

#[derive(Debug, Default)]
struct Progress {
    stage: String,
    /// The fraction of the job that the present step stands for; all of it if no step was begun.
    step: Option<f64>,
    fraction: f64,
    items: f64,
}

impl Watch {
    pub fn interrupt(&self) {
        self.interrupted.is_set.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_interrupted(&self) -> bool {
        std::iter::successors(Some(&self.interrupted), |own| own.parent.as_ref())
            .any(|own| own.is_set.load(Ordering::Relaxed))
    }

    /// Fails once the work has been interrupted.
    #[inline]
    pub fn check(&self) -> Result<(), Stop> {
        if self.is_interrupted() { Err(Stop::Interrupted) } else { Ok(()) }
    }

    /// A watch that is interrupted with this one, for side work whose progress is not shown.
    pub fn muted(&self) -> Watch {
        Watch { interrupted: self.interrupted.clone(), ..Watch::default() }
    }

    /// A watch with this one's progress that is interrupted with it, and can be interrupted alone.
    pub fn child(&self) -> Watch {
        let interrupted = Interruption { is_set: false.into(), parent: Some(self.interrupted.clone()) };
        Watch { interrupted: Arc::new(interrupted), ..self.clone() }
    }

    /// A watch for work that is `fraction` of this one's.
    pub fn part(&self, fraction: f64) -> Watch {
        Watch { scale: self.scale * fraction, ..self.clone() }
    }

    /// A watch for work each of whose items stands for `weight` of this one's.
    pub fn weighted(&self, weight: f64) -> Watch {
        Watch { weight: self.weight * weight, ..self.clone() }
    }

    /// Says in a few words what is being done.
    pub fn set_stage(&self, stage: impl Into<String>) {
        self.lock().stage = stage.into();
    }

    pub fn stage(&self) -> String {
        self.lock().stage.clone()
    }

    /// Says that the job is `done` of the way, and that the next step is `fraction` of it.
    pub fn begin_step(&self, done: f64, fraction: f64) {
        let mut progress = self.lock();
        progress.fraction = done;
        progress.step = Some(fraction);
    }

    /// Adds `fraction` of the present step, and `items` (nodes or records) for the rate.
    pub fn advance(&self, fraction: f64, items: f64) {
        let mut progress = self.lock();
        progress.fraction += fraction * self.scale * progress.step.unwrap_or(1.0);
        progress.items += items * self.weight;
    }

    /// The fraction of the job and the items that are done.
    pub fn progress(&self) -> (f64, f64) {
        let progress = self.lock();
        (progress.fraction, progress.items)
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
