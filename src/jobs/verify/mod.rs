//! Checking the counts of perft suites.

mod checked;
mod results;
mod stats;

use plyforge_core::backend::{Counts, Metric, Stop, Tree, Watch};
use serde::Serialize;

use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
use super::resume::Earlier;
use super::{Account, Count, Ran};
use crate::backend::Counter;
use crate::chess::Position;
use crate::input::{Claims, Entry, ExpectedStat};
use crate::notation::Diagnostic;
pub use checked::{Checked, Subject};
pub use results::{Caps, CheckedCount, Status, Tally};
pub use stats::{CheckedStat, refuse_wrong_stats};

/// Our own suite of well-known positions and edge cases.
pub const BUILT_IN_SUITE: (&str, &str) = ("standard.epd", include_str!("../../../suites/standard.epd"));

#[derive(Clone, Debug, Serialize)]
pub struct Verified {
    #[serde(flatten)]
    pub checked: Checked,
    /// The second backend that recounted the shallowest failed count, or else column, and got what we got.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirmed_by: Option<String>,
    #[serde(skip)]
    pub is_resumed: bool,
    /// How many counts, and how many columns, the caps left out.
    #[serde(skip)]
    left_out: [usize; 2],
}

impl Verified {
    pub fn account(&self) -> Account {
        self.checked.account() + Account::capped(self.left_out.iter().sum())
    }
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
    /// Captures, checks and the like, beside those counts.
    #[serde(skip_serializing_if = "is_zero")]
    pub stats_checked: u64,
    /// The counts that the caps left out.
    pub counts_skipped: u64,
    /// The records taken from an earlier run.
    pub resumed: u64,
    /// The deepest count of each record that this run counted, summed.
    pub nodes: Count,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

impl Totals {
    pub fn add(&mut self, entry: &Entry<Verified>) {
        self.tally.add(entry.content.as_ref().ok().map(|verified| verified.checked.status));
        let Ok(verified) = &entry.content else { return };
        self.counts_checked += verified.checked.counts.len() as u64;
        self.stats_checked += verified.checked.stats.len() as u64;
        self.counts_skipped += verified.left_out[0] as u64;
        self.resumed += u64::from(verified.is_resumed);
        let counted = verified.checked.counts.last().filter(|_| !verified.is_resumed);
        self.nodes.0 = self.nodes.0.saturating_add(counted.map_or(0, |count| count.nodes.0));
    }
}

/// The counts of one record that are to be checked.
struct Task {
    position: Position,
    stats: Vec<ExpectedStat>,
    /// The result if all holds.
    pass: Checked,
    left_out: [usize; 2],
    is_resumed: bool,
}

impl Task {
    /// One traversal to the deepest count gives all the others too.
    fn deepest(&self) -> Option<&CheckedCount> {
        self.pass.counts.last().filter(|_| !self.is_resumed)
    }

    /// The tree to count with `metric`. That of the kinds of move gives the nodes too, as far as it goes.
    fn tree(&self, metric: Metric) -> Option<Tree> {
        let (deepest, of_kinds) = (self.deepest()?.depth, stats::kinds_depth(&self.stats));
        let depth =
            if metric == Metric::Kinds { of_kinds? } else { Some(deepest).filter(|&it| of_kinds != Some(it))? };
        Some(Tree::of(&self.position, depth))
    }
}

pub fn run(
    input: Input,
    caps: Caps,
    subject: Subject,
    mut earlier: Earlier,
    counter: &mut Counter,
    watch: &Watch,
    emit: Emit<Verified>,
) -> Result<(), Halt> {
    let tasks = input.map(move |source, record| {
        let stats = stats::wanted(&record.claims, &caps);
        let Claims { counts, stats: all_stats, .. } = &record.claims;
        let wanted = counts.iter().filter(|count| caps.admit(count));
        let pass = Checked {
            status: Status::Pass,
            counts: wanted.map(|count| CheckedCount::new(count, count.nodes)).collect(),
            stats: stats.iter().map(|expected| CheckedStat::new(expected, expected.count)).collect(),
            subject: subject.clone(),
        };
        let left_out = [counts.len() - pass.counts.len(), all_stats.len() - stats.len()];
        let is_resumed = !pass.counts.is_empty() && earlier.find(source, &pass, Checked::has_passed).is_some();
        Task { position: record.position, stats, pass, left_out, is_resumed }
    });
    let nodes = |task: &Task| task.deepest().map_or(0.0, |count| count.expected.0 as f64);
    let work = |counter: &mut &mut Counter, tasks, watch: &Watch, done: Done<_>| check(counter, tasks, watch, done);
    pipeline::run(tasks, Batching::Nodes(nodes), vec![counter], watch, work, emit)
}

fn check(counter: &mut Counter, tasks: Vec<Task>, watch: &Watch, done: Done<Verified>) -> Result<(), Halt> {
    let trees = |metric| Vec::from_iter(tasks.iter().filter_map(|task| task.tree(metric)));
    let (for_nodes, for_kinds) = (trees(Metric::Nodes), trees(Metric::Kinds));
    let of_nodes = for_nodes.len() as f64 / (for_nodes.len() + for_kinds.len()).max(1) as f64;
    let mut all_nodes = count(counter, &for_nodes, Metric::Nodes, &watch.part(of_nodes))?.into_iter();
    let mut all_kinds = count(counter, &for_kinds, Metric::Kinds, &watch.part(1.0 - of_nodes))?.into_iter();
    for task in tasks {
        let nodes = task.tree(Metric::Nodes).and_then(|_| all_nodes.next());
        let kinds = task.tree(Metric::Kinds).and_then(|_| all_kinds.next());
        if nodes == Some(None) || kinds == Some(None) {
            done(Err(Diagnostic::new("overflow", Stop::Overflow)))?;
            continue;
        }
        let Task { position, stats, pass: mut checked, left_out, is_resumed } = task;
        let (nodes, kinds, mut stats_confirmed_by) = (nodes.flatten(), kinds.flatten(), None);
        if let Some((metric, by_ply)) =
            nodes.as_ref().map(|it| (Metric::Nodes, it)).or(kinds.as_ref().map(|it| (Metric::Kinds, it)))
        {
            checked.counts.iter_mut().for_each(|count| count.nodes = Count(metric.nodes(by_ply, count.depth)));
            if !stats.is_empty() {
                let kinds = kinds.as_deref().unwrap_or_default();
                (checked.stats, stats_confirmed_by) = stats::check(counter, &position, &stats, kinds, &watch.muted())?;
            }
        }
        let (status, confirmed_by) = match checked.counts.iter().find(|count| !count.holds()) {
            None if checked.counts.is_empty() => (Status::Skipped, None),
            None if checked.has_passed() => (Status::Pass, None),
            None => (Status::Fail, stats_confirmed_by.map(str::to_owned)),
            // Before the suite is blamed, another backend must get what we got.
            Some(failed) => match counter.confirm(&position, failed.depth, failed.nodes.0, watch) {
                // The failure is a result all the same, and the next batch sees the interruption.
                Err(Stop::Interrupted) => (Status::Fail, None),
                confirmed => (Status::Fail, confirmed?.map(str::to_owned)),
            },
        };
        done(Ok(Verified { checked: Checked { status, ..checked }, confirmed_by, is_resumed, left_out }))?;
    }
    Ok(())
}

/// One answer for each tree. None stands for a count that passes 2^128, which must not stop the other records.
fn count(counter: &mut Counter, trees: &[Tree], metric: Metric, watch: &Watch) -> Result<Vec<Option<Counts>>, Stop> {
    match if trees.is_empty() { Ok(Vec::new()) } else { counter.count_trees(trees, metric, watch) } {
        Ok(counts) if counts.len() == trees.len() => Ok(counts.into_iter().map(Some).collect()),
        Ok(_) => Err(Stop::Device("the backend left a tree uncounted".to_owned())),
        Err(Stop::Overflow) if trees.len() == 1 => Ok(vec![None]),
        Err(Stop::Overflow) => {
            Ok(trees.chunks(1).map(|tree| count(counter, tree, metric, watch)).collect::<Result<Vec<_>, _>>()?.concat())
        }
        Err(stop) => Err(stop),
    }
}
