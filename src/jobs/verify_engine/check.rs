//! Checking one record on one engine.

use plyforge_core::backend::{Stop, Watch};

use super::case::Case;
use super::results::{Blame, EngineCheck};
use crate::diagnosis::{Examiner, Generator, Mismatch, Question, ShrinkBudget, diagnose, suite};
use crate::engine::perft::Client;
use crate::engine::process::Deadline;
use crate::input::ExpectedCount;
use crate::jobs::Account;
use crate::jobs::bisect::Oracle;
use crate::jobs::resume::Keyed;
use crate::jobs::verify::{Caps, Checked, CheckedCount, Status, Subject};

pub struct Checker<'a> {
    pub oracle: &'a Oracle,
    pub caps: Caps,
    /// That of `--time`.
    pub deadline: Option<Deadline>,
    pub budget: ShrinkBudget,
    pub subject: Subject,
}

impl Checker<'_> {
    pub fn check(
        &self,
        case: &Case,
        earlier: Option<Checked>,
        client: &mut Client,
        watch: &Watch,
    ) -> Result<EngineCheck, Stop> {
        if let Some(wrong) = case.counts.first().filter(|count| count.depth == 0 && count.nodes != 1) {
            return Ok(with_account(case, self.caps, 1, self.wrong_in_suite(vec![CheckedCount::new(wrong, 1)])));
        }
        // What the engine has no time for is left out, as by a cap on nodes.
        let affordable = self.deadline.map(|deadline| client.nodes_in(deadline.remaining()));
        let caps = Caps { max_nodes: affordable.into_iter().chain(self.caps.max_nodes).min(), ..self.caps };
        let plan = self.plan(case, caps, watch)?;
        let pass = self.result(Status::Pass, plan.iter().map(|count| CheckedCount::new(count, count.nodes)).collect());
        let result = if plan.is_empty() {
            self.skipped("no count is within the caps")
        } else if case.question.start.position.is_chess960() && !client.dialect().can_be_given_chess960() {
            self.skipped(client.dialect().lack_of_chess960())
        } else if !case.question.moves.is_empty() && !client.plays_moves() {
            self.skipped("the engine cannot be given moves")
        } else if earlier.is_some_and(|earlier| earlier.covers(&pass.checked)) {
            EngineCheck { is_resumed: true, ..pass }
        } else {
            self.ask_each(&case.question, &plan, Examiner::new(client, self.oracle, watch))?
        };
        Ok(with_account(case, caps, plan.len(), result))
    }

    /// Depth 0 is left out, because engines take `go perft 0` for a search.
    fn plan(&self, case: &Case, caps: Caps, watch: &Watch) -> Result<Vec<ExpectedCount>, Stop> {
        if !case.counts.is_empty() {
            return Ok(case.counts.iter().copied().filter(|count| count.depth > 0 && caps.admit(count)).collect());
        }
        let is_wanted = |depth, nodes| {
            caps.admit(&ExpectedCount { depth, nodes }) && case.most_nodes.is_none_or(|most| nodes <= most)
        };
        let deepest = case.question.depth.min(caps.max_depth.unwrap_or(u8::MAX));
        let counts = suite::counts(&case.question.end().position, deepest, is_wanted, self.oracle, watch)?;
        let mut plan: Vec<_> = counts.into_iter().map(|(depth, nodes)| ExpectedCount { depth, nodes }).collect();
        // Each question to a script starts a process, and a bisection finds the shallower faults anyway.
        if case.most_nodes.is_some() {
            plan.drain(..plan.len().saturating_sub(1));
        }
        Ok(plan)
    }

    fn ask_each(
        &self,
        question: &Question,
        plan: &[ExpectedCount],
        mut examiner: Examiner,
    ) -> Result<EngineCheck, Stop> {
        let (mut counts, deepest) = (Vec::new(), plan.last().map_or(0, |count| count.depth));
        for count in plan {
            let counted = examiner.count(&question.at_depth(count.depth))?;
            let nodes = counted.as_ref().map_or_else(|mismatch| mismatch.nodes.as_ref().ok(), Some);
            counts.extend(nodes.map(|&nodes| CheckedCount::new(count, nodes)));
            if let Err(mismatch) = counted {
                let message = Some(engine_message(count, &mismatch));
                let diagnosis = Some(diagnose(examiner, *mismatch, deepest, &self.budget)?);
                return Ok(EngineCheck {
                    blame: Some(Blame::Engine),
                    message,
                    diagnosis,
                    ..self.result(Status::Fail, counts)
                });
            }
        }
        Ok(self.wrong_in_suite(counts))
    }

    /// A pass, unless one of the `counts` that the engine and we agree on is not the file's.
    fn wrong_in_suite(&self, counts: Vec<CheckedCount>) -> EngineCheck {
        let Some(&CheckedCount { depth, expected, nodes }) = counts.iter().find(|count| !count.holds()) else {
            return self.result(Status::Pass, counts);
        };
        let message =
            format!("depth {depth}: the file is wrong: it says {expected}, the engine and plyforge both count {nodes}");
        EngineCheck { blame: Some(Blame::Suite), message: Some(message), ..self.result(Status::Fail, counts) }
    }

    pub fn skipped(&self, reason: &str) -> EngineCheck {
        EngineCheck { message: Some(reason.to_owned()), ..self.result(Status::Skipped, Vec::new()) }
    }

    fn result(&self, status: Status, counts: Vec<CheckedCount>) -> EngineCheck {
        let checked = Checked { status, counts, stats: Vec::new(), subject: self.subject.clone() };
        EngineCheck {
            checked,
            blame: None,
            message: None,
            diagnosis: None,
            is_repeat: false,
            is_resumed: false,
            account: Account::default(),
            area: None,
            is_further: false,
        }
    }
}

fn engine_message(count: &ExpectedCount, mismatch: &Mismatch) -> String {
    let ours = mismatch.expected;
    let what = match &mismatch.nodes {
        _ if mismatch.state.is_some() => "the count is right, but what the engine shows is not".to_owned(),
        Ok(nodes) if *nodes == ours => format!("the total, {ours}, is right, but the engine's divide is not"),
        Ok(nodes) => format!("expected {ours}, the engine counts {nodes}"),
        Err(fault) => fault.to_string(),
    };
    let aside = if count.nodes == ours || count.depth != mismatch.question.depth {
        String::new()
    } else {
        format!(" (the file's {} is wrong too)", count.nodes)
    };
    format!("depth {}: {what}{aside}", mismatch.question.depth)
}

/// `planned` is the number of counts that the engine was to be asked for.
pub fn with_account(case: &Case, caps: Caps, planned: usize, result: EngineCheck) -> EngineCheck {
    let is_capped = |depth: &&u8| case.counts.iter().any(|count| count.depth == **depth && !caps.admit(count));
    let depths = Vec::from_iter(case.counts.iter().map(|count| count.depth));
    let capped_columns = case.columns.iter().filter(is_capped).count();
    let capped = depths.iter().filter(is_capped).count() + usize::from(depths.is_empty() && planned == 0);
    let mut account = result.checked.account();
    // A fault gives no count, and a wrong divide may have the right one.
    if result.checked.status == Status::Fail && account.failed == 0 {
        account.failed = 1;
        account.held = account.held.min(planned as u64 - 1);
    }
    account.unchecked = planned as u64 - account.held - account.failed;
    account.held += (case.columns.len() - capped_columns) as u64;
    EngineCheck {
        area: case.area,
        is_further: case.is_further,
        account: account + Account::capped(capped + capped_columns),
        ..result
    }
}
