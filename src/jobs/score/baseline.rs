//! An earlier run to compare with while this one goes on.

use super::results::{Change, Scored, Status};
use super::saved::SavedRun;
use crate::chess::Position;
use crate::notation::fen;

pub struct Baseline {
    pub run: SavedRun,
    /// Which of its results this run has met.
    is_met: Vec<bool>,
}

impl Baseline {
    pub fn new(run: SavedRun) -> Baseline {
        Baseline { is_met: vec![false; run.results.len()], run }
    }

    /// None unless both runs scored this. A position that stands in a suite several times is paired in order.
    pub(super) fn compare(&mut self, position: &Position, now: &Scored) -> Option<Change> {
        let (mut key, mut last) = ((fen::write(position), now.expected.clone(), 0), None);
        while let Some((index, _, result)) = self.run.results.get_full(&key).filter(|_| now.status != Status::Skipped) {
            (key.2, last) = (key.2 + 1, Some(&result.outcome));
            if !std::mem::replace(&mut self.is_met[index], true) {
                break;
            }
        }
        last.cloned()
    }

    /// How many of its results this run has not scored.
    pub fn unmet(&self) -> usize {
        self.is_met.iter().filter(|&&is_met| !is_met).count()
    }
}
