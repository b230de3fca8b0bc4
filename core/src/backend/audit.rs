//! The sampled cross-check of a count: the reference generator recounts parts of a backend's real work.

use std::fmt::{Debug, Display};
use std::sync::Mutex;

use super::sampler::{Coverage, Sample, Sampler};
use super::{Stats, Stop, Tree};
use crate::chess::Position;
use crate::frontier::Packed;
use crate::reference;

#[derive(Debug)]
pub struct Audit {
    sampler: Sampler,
    /// The count that the reference did not confirm, for narrowing it down.
    disputed: Mutex<Option<Tree>>,
}

impl Audit {
    /// Stands in a disagreement for the name of the backend, which is not known here.
    pub const UNNAMED: &str = "the backend";

    pub fn new(enabled: bool) -> Audit {
        Audit {
            sampler: Sampler::new(if enabled { Coverage::Sample } else { Coverage::Off }),
            disputed: Mutex::default(),
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.sampler.coverage != Coverage::Off
    }

    pub fn is_due(&self) -> bool {
        self.sampler.is_due()
    }

    /// Recounts a result that went into a total. `depth` should be 3 at most.
    pub fn check(&self, position: &Packed, depth: u8, nodes: u128) -> Result<(), Stop> {
        let recount = |position: &_| reference::perft(position, depth);
        self.compare(position, &format_args!("perft {depth}"), nodes, recount).inspect_err(|_| {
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
        let recount = |position: &_| Stats::by_reference(&reference::Mailbox::from(position));
        self.compare(position, &"the statistics of the moves", *stats, recount)
    }

    pub fn seconds(&self) -> f64 {
        self.sampler.seconds()
    }

    fn compare<T: PartialEq + Debug>(
        &self,
        position: &Packed,
        what: &dyn Display,
        answer: T,
        recount: impl FnOnce(&Position) -> T,
    ) -> Result<(), Stop> {
        let position = &position.unpack();
        let sample = Sample { position, what, backend: Audit::UNNAMED, checker: "reference" };
        self.sampler.compare(sample, answer, || Ok(recount(position)), |answer| format!("{answer:?}"))
    }
}
