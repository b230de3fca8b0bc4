//! Checking a move generator from its own tests.

use std::fmt;

use crate::backend::{Stop, Watch};
use crate::diagnosis::{
    self, Closure, Examiner, FULL_SHRINKING_TIME, Generator, Question, ShrinkBudget, SmallCounts, diagnose, suite,
};

/// Runs the built-in suite of `plyforge verify --engine` against a move generator: all but the replaying of
/// games, the state that an engine shows, and [Chess960](check_chess960).
///
/// `perft` gets a FEN of standard chess with all six fields and a depth of 1 or more, and returns
/// the count as any type of integer. The first wrong count is traced to one position, which is then
/// stripped of the pieces that the fault does not need.
///
/// ```
/// # fn my_perft(fen: &str, depth: u8) -> u64 {
/// #     plyforge_core::diagnosis::count_small(&fen.parse::<plyforge_core::Position>().unwrap().0, depth) as u64
/// # }
/// plyforge_core::check(|fen, depth| my_perft(fen, depth)).unwrap();
/// ```
///
/// A panic in `perft` is a finding too, and it is called again afterwards. To keep those panics
/// from being printed, the first call adds a panic hook, which passes all others on. A closure
/// that never returns cannot be stopped: use the command for that.
pub fn check<N: TryInto<u128>>(perft: impl FnMut(&str, u8) -> N) -> Result<(), Diagnosis> {
    check_variant(false, perft)
}

/// The same for the suite's positions of Chess960, which `perft` gets as Shredder-FEN.
pub fn check_chess960<N: TryInto<u128>>(perft: impl FnMut(&str, u8) -> N) -> Result<(), Diagnosis> {
    check_variant(true, perft)
}

fn check_variant<N: TryInto<u128>>(is_chess960: bool, mut perft: impl FnMut(&str, u8) -> N) -> Result<(), Diagnosis> {
    let found = first_fault(is_chess960, &mut Closure(|fen: &str, depth| perft(fen, depth).try_into().ok()));
    let found = found.expect("nothing interrupts these counts, and they are too small to overflow");
    found.map_or(Ok(()), |diagnosis| Err(Diagnosis(Box::new(diagnosis))))
}

fn first_fault(is_chess960: bool, generator: &mut dyn Generator) -> Result<Option<diagnosis::Diagnosis>, Stop> {
    let (oracle, watch) = (&SmallCounts, &Watch::default());
    let mut examiner = Examiner::new(generator, oracle, watch);
    for check in suite::checks().into_iter().filter(|check| check.needs_chess960() == is_chess960) {
        let (end, is_small) = (check.question.end(), |_, nodes| nodes <= check.most_nodes);
        let depth = suite::counts(&end.position, check.question.depth, is_small, oracle, watch)?.len().max(1) as u8;
        if let Some(mismatch) = examiner.examine(&Question::of(end, depth))? {
            return diagnose(examiner, mismatch, depth, &ShrinkBudget::new(FULL_SHRINKING_TIME)).map(Some);
        }
    }
    Ok(None)
}

/// What [`check`] has found wrong. `Display` and `Debug` both show the report that the command prints.
#[derive(Clone)]
pub struct Diagnosis(Box<diagnosis::Diagnosis>);

impl Diagnosis {
    /// One line that names the fault. Its wording may change between releases.
    pub fn title(&self) -> &str {
        &self.0.title
    }

    /// The smallest position that shows the fault.
    pub fn fen(&self) -> &str {
        &self.0.smallest().asked.fen
    }

    /// The depth at which [`Diagnosis::fen`] goes wrong.
    pub fn depth(&self) -> u8 {
        self.0.smallest().asked.depth
    }

    /// The right count there.
    pub fn expected(&self) -> u128 {
        self.0.smallest().asked.expected
    }

    /// The closure's count there; none if it panicked.
    pub fn counted(&self) -> Option<u128> {
        self.0.smallest().asked.nodes
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl std::error::Error for Diagnosis {}
