//! An earlier run to compare with while this one goes on.

use std::collections::HashMap;

use super::results::{Change, Expected, Scored, Status};
use super::saved::SavedRun;
use crate::chess::Position;
use crate::notation::fen;

pub struct Baseline {
    pub run: SavedRun,
    /// How many of its results for a position and claims this run has met.
    met: HashMap<(String, Expected), u32>,
    /// The same for those that this run met and skipped.
    skipped: usize,
}

impl Baseline {
    pub fn new(run: SavedRun) -> Baseline {
        Baseline { run, met: HashMap::new(), skipped: 0 }
    }

    /// None unless both runs scored this. A position that stands in a suite several times is paired in order.
    pub(super) fn compare(&mut self, position: &Position, now: &Scored) -> Option<Change> {
        let mut key = (fen::write(position), now.expected.clone(), 0);
        self.run.results.get(&key)?;
        let met = self.met.entry((key.0.clone(), key.1.clone())).or_default();
        key.2 = *met;
        if self.run.results.contains_key(&key) {
            *met += 1;
            self.skipped += usize::from(now.status == Status::Skipped);
        } else {
            key.2 -= 1;
        }
        (now.status != Status::Skipped).then(|| self.run.results[&key].outcome.clone())
    }

    /// How many of its results this run has not scored.
    pub fn unscored(&self) -> usize {
        self.unmet().count() + self.skipped
    }

    /// How many of the records that it solved this run has not met at all.
    pub fn solved_and_gone(&self) -> usize {
        self.unmet().filter(|outcome| outcome.status == Status::Solved).count()
    }

    fn unmet(&self) -> impl Iterator<Item = &Change> {
        self.run.results.iter().filter_map(|((fen, expected, times), result)| {
            let met = self.met.get(&(fen.clone(), expected.clone()));
            met.is_none_or(|met| times >= met).then_some(&result.outcome)
        })
    }
}
