//! The sampled cross-check of a count: the reference generator recounts parts of a backend's real work.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::sync::Mutex;

use super::sampler::{Coverage, Sample, Sampler};
use super::{Identity, Stats, Stop, Tree};
use crate::chess::Position;
use crate::frontier::Packed;
use crate::reference::{self, Mailbox};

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
        self.check_stats_at(position, 1, stats)
    }

    /// The same for the moves at `depth`, which should be from 1 to 3.
    pub fn check_stats_at(&self, position: &Packed, depth: u8, stats: &Stats) -> Result<(), Stop> {
        let recount = |position: &_| Stats::by_reference_at(&Mailbox::from(position), depth);
        self.compare(position, &format_args!("the statistics at depth {depth}"), *stats, recount)
    }

    /// The same for the `children` that were made of `parent`, with black to move: all of them, or those by captures.
    pub fn check_children(&self, parent: &Packed, children: &[Position], captures_only: bool) -> Result<(), Stop> {
        let made = HashSet::<Mailbox>::from_iter(children.iter().map(Mailbox::from));
        let differing = |parent: &Position| {
            let expected = Identity::Positions.children(parent, |captures| captures || !captures_only).collect();
            made.symmetric_difference(&expected).count()
        };
        self.compare(parent, &"the number of children that are wrong or missing", 0, differing)
    }

    /// The same for the distinct ones among `arrivals` and the children of `parents` by moves that capture nothing.
    pub fn check_distinct(
        &self,
        parents: &[Packed],
        arrivals: &[Position],
        identity: Identity,
        counted: u64,
    ) -> Result<(), Stop> {
        let Some(named) = parents.first().copied().or(arrivals.first().map(Packed::from)) else { return Ok(()) };
        let recount = |_: &Position| {
            let children = parents
                .iter()
                .flat_map(|parent| identity.children(&parent.unpack(), |captures| !captures).collect::<Vec<_>>());
            HashSet::<Mailbox>::from_iter(children.chain(arrivals.iter().map(|it| identity.of(&it.into())))).len()
                as u64
        };
        self.compare(&named, &format_args!("the {} below it and its neighbours", identity.name()), counted, recount)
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
