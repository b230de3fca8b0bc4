//! What `verify` finds, whether a backend or an engine did the counting.

use serde::{Deserialize, Serialize};

use crate::input::ExpectedCount;
use crate::jobs::Count;

/// Which of a suite's counts are checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Caps {
    pub max_depth: Option<u8>,
    pub max_nodes: Option<u128>,
}

impl Caps {
    pub fn admit(&self, count: &ExpectedCount) -> bool {
        self.max_depth.is_none_or(|cap| count.depth <= cap) && self.max_nodes.is_none_or(|cap| count.nodes <= cap)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    Skipped,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Pass => "pass",
            Status::Fail => "fail",
            Status::Skipped => "skipped",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckedCount {
    pub depth: u8,
    pub expected: Count,
    pub nodes: Count,
}

impl CheckedCount {
    pub fn new(expected: &ExpectedCount, nodes: u128) -> CheckedCount {
        CheckedCount { depth: expected.depth, expected: Count(expected.nodes), nodes: Count(nodes) }
    }

    pub fn holds(&self) -> bool {
        self.expected == self.nodes
    }
}

/// Records by outcome.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    pub records: u64,
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    pub errors: u64,
}

impl Tally {
    /// `status` is none for a record that could not be read.
    pub fn add(&mut self, status: Option<Status>) {
        self.records += 1;
        *match status {
            Some(Status::Pass) => &mut self.passed,
            Some(Status::Fail) => &mut self.failed,
            Some(Status::Skipped) => &mut self.skipped,
            None => &mut self.errors,
        } += 1;
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Tally { records, passed, failed, skipped, errors } = self;
        let plural = |count: u64| if count == 1 { "" } else { "s" };
        write!(f, "{records} record{}: {passed} passed, {failed} failed, {skipped} skipped, ", plural(*records))?;
        write!(f, "{errors} error{}", plural(*errors))
    }
}
