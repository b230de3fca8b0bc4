//! What a record's result is stored as, and keyed by.

use serde::{Deserialize, Serialize};

use super::results::{CheckedCount, Status};
use super::stats::CheckedStat;
use crate::jobs::Account;
use crate::jobs::resume::Keyed;

/// What is under test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    /// The engine's command line and options.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    /// A hash of the engine's files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    /// The options that chose a backend or a cross-check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
}

/// The part of a result that `--resume` reads back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checked {
    pub status: Status,
    /// An engine is asked for none after the first that it gets wrong.
    pub counts: Vec<CheckedCount>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stats: Vec<CheckedStat>,
    #[serde(flatten)]
    pub subject: Subject,
}

impl Checked {
    pub fn has_passed(&self) -> bool {
        self.status == Status::Pass && self.account().failed == 0
    }

    pub fn account(&self) -> Account {
        Account::of(self.counts.iter().map(CheckedCount::holds).chain(self.stats.iter().map(CheckedStat::holds)))
    }
}

impl Keyed for Checked {
    fn covers(&self, other: &Checked) -> bool {
        let has_count = |theirs: &CheckedCount| {
            self.counts.iter().any(|ours| (ours.depth, ours.expected) == (theirs.depth, theirs.expected))
        };
        let has_stat = |theirs: &CheckedStat| {
            let claim = (theirs.depth, &theirs.column, theirs.expected);
            self.stats.iter().any(|ours| (ours.depth, &ours.column, ours.expected) == claim)
        };
        self.subject == other.subject && other.counts.iter().all(has_count) && other.stats.iter().all(has_stat)
    }
}
