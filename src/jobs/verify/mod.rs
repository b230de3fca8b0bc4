//! Checking the counts of perft suites.

mod feed;
mod results;

use std::io;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::resume::Earlier;
use super::{Count, Ran};
use crate::backend::{Counter, Counts, Stop, Tree, Watch};
use crate::chess::Position;
use crate::input::{Entries, Entry};
use crate::notation::Diagnostic;
use feed::{Feed, Task};
pub use results::{Caps, CheckedCount, Status, Tally};

/// Our own suite of well-known positions and edge cases.
pub const BUILT_IN_SUITE: (&str, &str) = ("standard.epd", include_str!("../../../suites/standard.epd"));

/// Batches are sized to take about this long: little is lost to Ctrl-C, and a device stays full.
const BATCH_SECONDS: f64 = 0.5;
const FIRST_BATCH_NODES: f64 = 1e7;
const MAX_BATCH_GROWTH: f64 = 16.0;

#[derive(Clone, Debug, Serialize)]
pub struct Verified {
    pub status: Status,
    pub counts: Vec<CheckedCount>,
    /// The second backend that recounted the shallowest failed count, and got what we got.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirmed_by: Option<String>,
}

/// A record of an earlier run.
#[derive(Deserialize)]
pub struct Saved {
    status: Status,
    counts: Vec<CheckedCount>,
    /// Present when an engine did the counting, whose pass is not ours.
    engine: Option<serde::de::IgnoredAny>,
}

#[derive(Debug, Serialize)]
pub struct VerifySummary {
    #[serde(flatten)]
    pub totals: Totals,
    #[serde(flatten)]
    pub ran: Ran,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    #[serde(flatten)]
    pub tally: Tally,
    pub counts_checked: u64,
    /// Those that the caps left out.
    pub counts_skipped: u64,
    /// The records taken from an earlier run.
    pub resumed: u64,
    /// The deepest count of each record that this run counted, summed.
    pub nodes: Count,
}

/// Why a run ended before its input did.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error("stopped at the first failure (--fail-fast)")]
    FailedFast,
    #[error(transparent)]
    Output(#[from] io::Error),
}

pub struct Verifier<'a> {
    pub counter: &'a mut Counter,
    pub watch: &'a Watch,
    pub caps: Caps,
    pub fail_fast: bool,
    pub earlier: Earlier<Saved>,
    pub totals: Totals,
}

impl<'a> Verifier<'a> {
    /// One that checks every count afresh.
    pub fn new(counter: &'a mut Counter, watch: &'a Watch) -> Verifier<'a> {
        Verifier {
            counter,
            watch,
            caps: Caps::default(),
            fail_fast: false,
            earlier: Earlier::default(),
            totals: Totals::default(),
        }
    }

    /// Hands `emit` the result for each record, in order.
    pub fn run(
        &mut self,
        entries: Entries,
        mut emit: impl FnMut(Entry<Verified>) -> io::Result<()>,
    ) -> Result<(), Halt> {
        let mut feed = Feed::start(entries, self.caps)?;
        let mut batch_nodes = FIRST_BATCH_NODES;
        while let Some(batch) = feed.next_batch(batch_nodes, self.watch)? {
            let started = Instant::now();
            let resumed: Vec<Option<Verified>> = batch.iter().map(|entry| self.resume(entry)).collect();
            let open = batch.iter().zip(&resumed).filter(|(_, resumed)| resumed.is_none());
            let open: Vec<&Task> = open.filter_map(|(entry, _)| entry.content.as_ref().ok()).collect();
            let nodes: f64 = open.iter().map(|task| task.cost()).sum();
            let mut counted = self.count(open.iter().filter_map(|task| task.tree()).collect())?.into_iter();
            let fitting = nodes * BATCH_SECONDS / started.elapsed().as_secs_f64().max(1e-6);
            batch_nodes = fitting.min(batch_nodes.max(nodes) * MAX_BATCH_GROWTH).max(batch_nodes / 2.0);

            for (Entry { source, content }, resumed) in batch.into_iter().zip(resumed) {
                let content = content.and_then(|task| self.judge(&task, resumed, &mut counted));
                let mut entry = Entry { source, content };
                let status = entry.content.as_ref().ok().map(|verified| verified.status);
                if let (Ok(verified), Some(position)) = (&mut entry.content, &entry.source.position) {
                    self.confirm_failure(position, verified)?;
                }
                self.totals.tally.add(status);
                emit(entry)?;
                if self.fail_fast && status == Some(Status::Fail) {
                    return Err(Halt::FailedFast);
                }
            }
        }
        Ok(())
    }

    /// An earlier pass, if it was of the very counts that are wanted now.
    fn resume(&mut self, entry: &Entry<Task>) -> Option<Verified> {
        let (earlier, task) = (self.earlier.take(&entry.source)?, entry.content.as_ref().ok()?);
        let wanted = task.wanted.iter().map(|count| (count.depth, count.nodes));
        let is_same = earlier.counts.iter().map(|count| (count.depth, count.expected.0)).eq(wanted);
        let has_passed = earlier.status == Status::Pass && earlier.counts.iter().all(CheckedCount::holds);
        let is_usable = is_same && has_passed && earlier.engine.is_none();
        is_usable.then_some(Verified { status: Status::Pass, counts: earlier.counts, confirmed_by: None })
    }

    /// None stands for a count that passes 2^128, which must not stop the other records.
    fn count(&mut self, trees: Vec<Tree>) -> Result<Vec<Option<Counts>>, Stop> {
        match self.counter.count(&trees, self.watch) {
            Ok(counts) => Ok(counts.into_iter().map(Some).collect()),
            Err(Stop::Overflow) if trees.len() == 1 => Ok(vec![None]),
            Err(Stop::Overflow) => {
                Ok(trees.into_iter().map(|tree| self.count(vec![tree])).collect::<Result<Vec<_>, _>>()?.concat())
            }
            Err(stop) => Err(stop),
        }
    }

    fn judge(
        &mut self,
        task: &Task,
        resumed: Option<Verified>,
        counted: &mut impl Iterator<Item = Option<Counts>>,
    ) -> Result<Verified, Diagnostic> {
        self.totals.counts_skipped += task.left_out as u64;
        if task.wanted.is_empty() {
            return Ok(Verified { status: Status::Skipped, counts: Vec::new(), confirmed_by: None });
        }
        let verified = if let Some(resumed) = resumed {
            self.totals.resumed += 1;
            resumed
        } else {
            let nodes = counted.next().flatten().ok_or_else(|| Diagnostic::new("overflow", Stop::Overflow))?;
            self.totals.nodes.0 = self.totals.nodes.0.saturating_add(nodes.last().copied().unwrap_or_default());
            let counts = task.wanted.iter().map(|wanted| CheckedCount {
                depth: wanted.depth,
                expected: Count(wanted.nodes),
                nodes: Count(nodes[usize::from(wanted.depth)]),
            });
            let counts: Vec<CheckedCount> = counts.collect();
            let status = if counts.iter().all(CheckedCount::holds) { Status::Pass } else { Status::Fail };
            Verified { status, counts, confirmed_by: None }
        };
        self.totals.counts_checked += verified.counts.len() as u64;
        Ok(verified)
    }

    /// Before the suite is blamed, another backend must get what we got.
    fn confirm_failure(&mut self, position: &Position, verified: &mut Verified) -> Result<(), Stop> {
        if let Some(failed) = verified.counts.iter().find(|count| !count.holds()) {
            verified.confirmed_by = match self.counter.confirm(position, failed.depth, failed.nodes.0, self.watch) {
                // The failure is a result all the same, and the next batch sees the interruption.
                Err(Stop::Interrupted) => None,
                confirmed => confirmed?.map(str::to_owned),
            };
        }
        Ok(())
    }
}
