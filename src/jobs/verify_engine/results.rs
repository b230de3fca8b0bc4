//! What `verify --engine` finds.

use std::collections::BTreeMap;

use serde::Serialize;

use super::coverage::Coverage;
use crate::diagnosis::suite::Area;
use crate::diagnosis::{Cause, Diagnosis, FailingPosition, Kind};
use crate::input::Entry;
use crate::jobs::Account;
use crate::jobs::bisect::EngineSummary;
use crate::jobs::verify::{Checked, Status, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Blame {
    Engine,
    /// The engine agrees with us, and the file does not.
    Suite,
}

#[derive(Debug, Serialize)]
pub struct EngineCheck {
    #[serde(flatten)]
    pub checked: Checked,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
    /// Why it failed or was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Diagnosis>,
    /// Whether an earlier record failed in the same way.
    #[serde(skip)]
    pub is_repeat: bool,
    #[serde(skip)]
    pub is_resumed: bool,
    #[serde(skip)]
    pub account: Account,
    /// For a check of the built-in suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<Area>,
    #[serde(skip)]
    pub is_further: bool,
}

/// The failures that share a title.
#[derive(Debug, Serialize)]
pub struct Group {
    pub title: String,
    pub cause: Cause,
    pub kind: Kind,
    pub records: u64,
    /// The example with the fewest pieces.
    pub smallest: FailingPosition,
}

#[derive(Debug, Default, Serialize)]
pub struct Totals {
    #[serde(flatten)]
    pub tally: Tally,
    pub counts_checked: u64,
    /// Those that the caps left out.
    pub counts_skipped: u64,
    /// The records taken from an earlier run.
    pub resumed: u64,
    pub faults: Vec<Group>,
    /// Failed records where the engine is right and the file is wrong.
    pub wrong_in_suite: u64,
    pub skipped_because: BTreeMap<String, u64>,
    /// Of the built-in suite.
    #[serde(flatten)]
    pub coverage: Option<Coverage>,
}

impl Totals {
    /// Also marks the entry if its fault has been seen before.
    pub fn add(&mut self, entry: &mut Entry<EngineCheck>) {
        self.tally.add(entry.content.as_ref().ok().map(|check| check.checked.status));
        let Ok(check) = &mut entry.content else { return };
        self.counts_checked += check.checked.counts.len() as u64;
        self.counts_skipped += check.account.capped;
        self.resumed += u64::from(check.is_resumed);
        self.wrong_in_suite += u64::from(check.blame == Some(Blame::Suite));
        if let (Status::Skipped, Some(reason)) = (check.checked.status, &check.message) {
            *self.skipped_because.entry(reason.clone()).or_default() += 1;
        }
        if let (Some(coverage), Some(area), Status::Pass) = (&mut self.coverage, check.area, check.checked.status) {
            coverage.add_pass(area);
        }
        let Some(diagnosis) = &check.diagnosis else { return };
        check.is_repeat = diagnosis.each().filter(|diagnosis| self.add_to_group(diagnosis)).count() == 0;
    }

    /// Returns whether the group is a new one.
    fn add_to_group(&mut self, diagnosis: &Diagnosis) -> bool {
        let (example, &Diagnosis { cause, kind, .. }) = (diagnosis.smallest(), diagnosis);
        let Some(group) = self.faults.iter_mut().find(|group| group.title == diagnosis.title) else {
            let title = diagnosis.title.clone();
            self.faults.push(Group { title, cause, kind, records: 1, smallest: example.clone() });
            return true;
        };
        group.records += 1;
        let size = |failing: &FailingPosition| (failing.position.board().occupied().len(), failing.asked.depth);
        if size(example) < size(&group.smallest) {
            (group.kind, group.smallest) = (kind, example.clone());
        }
        false
    }
}

#[derive(Debug, Serialize)]
pub struct CheckSummary {
    #[serde(flatten)]
    pub totals: Totals,
    #[serde(flatten)]
    pub about: EngineSummary,
}
