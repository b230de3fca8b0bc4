//! The sampled cross-check: recounting pieces of a backend's real work, within a time budget.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::{Disagreement, Stats, Stop, Tree, plain};
use crate::frontier::Packed;
use crate::notation::fen;
use crate::reference;

/// The promise is 3%; the rest is room for the last sample, whose cost is not known beforehand.
const SHARE_OF_RUN_TIME: f64 = 0.02;

/// Takes samples from any number of threads.
#[derive(Debug)]
pub struct Audit {
    enabled: bool,
    started: Instant,
    spent_nanos: AtomicU64,
    /// The count that the reference did not confirm, for narrowing it down.
    disputed: Mutex<Option<Tree>>,
}

impl Audit {
    pub fn new(enabled: bool) -> Audit {
        Audit { enabled, started: Instant::now(), spent_nanos: AtomicU64::new(0), disputed: Mutex::default() }
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// Whether there is time for another sample.
    pub fn is_due(&self) -> bool {
        self.enabled && self.seconds() <= self.started.elapsed().as_secs_f64() * SHARE_OF_RUN_TIME
    }

    /// Recounts a result that went into a total. `depth` should be 3 at most.
    pub fn check(&self, position: &Packed, depth: u8, nodes: u128) -> Result<(), Stop> {
        let recount = |position: &_| reference::perft(position, depth);
        self.compare(position, recount, nodes, || format!("perft {depth}")).inspect_err(|_| {
            if let Ok(mut disputed) = self.disputed.lock() {
                *disputed = Some(Tree::of(&position.unpack(), depth));
            }
        })
    }

    pub fn take_disputed(&self) -> Option<Tree> {
        self.disputed.lock().ok()?.take()
    }

    /// The same for the kinds of the moves of `position`.
    pub fn check_stats(&self, position: &Packed, stats: &Stats) -> Result<(), Stop> {
        let recount = |position: &_| plain::stats_of_moves(&reference::Mailbox::from(position));
        self.compare(position, recount, *stats, || "the statistics of the moves".to_owned())
    }

    pub fn seconds(&self) -> f64 {
        self.spent_nanos.load(Relaxed) as f64 / 1e9
    }

    fn compare<T: PartialEq + std::fmt::Debug>(
        &self,
        position: &Packed,
        recount: impl FnOnce(&crate::chess::Position) -> T,
        answer: T,
        what: impl FnOnce() -> String,
    ) -> Result<(), Stop> {
        let started = Instant::now();
        let position = position.unpack();
        let checked_answer = recount(&position);
        self.spent_nanos.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        if answer == checked_answer {
            return Ok(());
        }
        Err(Stop::Disagreement(Box::new(Disagreement {
            fen: fen::write(&position),
            what: what(),
            backend: "the backend".to_owned(),
            answer: format!("{answer:?}"),
            checker: "reference",
            checked_answer: format!("{checked_answer:?}"),
        })))
    }
}
