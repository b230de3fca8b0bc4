//! The cross-check's sampler: which results a second method works out again, and what comes of a difference.

use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::{Disagreement, Stop};
use crate::chess::Position;
use crate::notation::fen;

/// The promise is 3%; the rest is room for the last sample, whose cost is not known beforehand.
const FRACTION_OF_RUN_TIME: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Off,
    /// As much as a small fraction of the run time allows.
    Sample,
    Full,
}

/// One result, and who is to confirm it.
pub struct Sample<'a> {
    pub position: &'a Position,
    /// Such as `perft 2`.
    pub what: &'a dyn Display,
    pub backend: &'a str,
    pub checker: &'static str,
}

/// Takes samples from any number of threads.
#[derive(Debug)]
pub struct Sampler {
    pub coverage: Coverage,
    started: Instant,
    spent_nanos: AtomicU64,
    confirmed: AtomicU64,
}

impl Sampler {
    pub fn new(coverage: Coverage) -> Sampler {
        Sampler { coverage, started: Instant::now(), spent_nanos: AtomicU64::new(0), confirmed: AtomicU64::new(0) }
    }

    /// Whether there is time for another sample.
    pub fn is_due(&self) -> bool {
        match self.coverage {
            Coverage::Sample => self.seconds() <= self.started.elapsed().as_secs_f64() * FRACTION_OF_RUN_TIME,
            coverage => coverage == Coverage::Full,
        }
    }

    /// Fails unless `recompute` gives `answer` too. `in_words` writes an answer for the error.
    pub fn compare<T: PartialEq>(
        &self,
        sample: Sample,
        answer: T,
        recompute: impl FnOnce() -> Result<T, Stop>,
        in_words: impl Fn(T) -> String,
    ) -> Result<(), Stop> {
        let started = Instant::now();
        let checked_answer = recompute()?;
        self.spent_nanos.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        if answer == checked_answer {
            self.confirmed.fetch_add(1, Relaxed);
            return Ok(());
        }
        Err(Stop::Disagreement(Box::new(Disagreement {
            fen: fen::write(sample.position),
            what: sample.what.to_string(),
            backend: sample.backend.to_owned(),
            answer: in_words(answer),
            checker: sample.checker,
            checked_answer: in_words(checked_answer),
        })))
    }

    /// The time that samples have taken.
    pub fn seconds(&self) -> f64 {
        self.spent_nanos.load(Relaxed) as f64 / 1e9
    }

    pub fn confirmed(&self) -> u64 {
        self.confirmed.load(Relaxed)
    }
}
