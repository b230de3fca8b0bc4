//! Checking one record on one engine.

use super::results::{Blame, Checked, EngineCheck};
use crate::backend::{Stop, Watch};
use crate::diagnosis::{Examiner, FaultKind, Mismatch, Question, ShrinkBudget, StatedPosition, Wait, diagnose, suite};
use crate::engine::perft::Client;
use crate::input::{ExpectedCount, Record};
use crate::jobs::Count;
use crate::jobs::bisect::Oracle;
use crate::jobs::verify::{Caps, CheckedCount, Status};

/// Up to here our own divide costs next to nothing, so it is compared even when the total is as expected.
const NODES_ALWAYS_COMPARED: u128 = 200_000;

/// A position, and how deep to check it.
#[derive(Clone, Debug)]
pub struct Case {
    pub stated: StatedPosition,
    /// The file's counts. With none, ours are used, up to `depth`.
    pub counts: Vec<ExpectedCount>,
    pub depth: u8,
    /// Picks, of our counts, only the deepest that is no larger.
    pub most_nodes: Option<u128>,
}

impl Case {
    pub fn of(record: Record, depth: u8) -> Case {
        let stated = StatedPosition::stated(record.position, record.claims.stated_en_passant);
        Case { stated, counts: record.claims.counts, depth, most_nodes: None }
    }
}

pub struct Checker<'a> {
    pub oracle: &'a Oracle,
    pub caps: Caps,
    pub budget: ShrinkBudget,
    /// The engine's command line and options.
    pub engine: String,
}

impl Checker<'_> {
    pub fn check(
        &self,
        case: &Case,
        earlier: Option<Checked>,
        client: &mut Client,
        watch: &Watch,
    ) -> Result<EngineCheck, Stop> {
        if case.stated.position.is_chess960() && !client.dialect().can_be_given_chess960() {
            return Ok(self.skipped(client.dialect().lack_of_chess960()));
        }
        let plan = self.plan(case, watch)?;
        let left_out = case.counts.len().saturating_sub(plan.len());
        if plan.is_empty() {
            return Ok(EngineCheck { left_out, ..self.skipped("no count is within the caps") });
        }
        let as_expected = |count: &ExpectedCount| checked(count, count.nodes);
        if let Some(earlier) = earlier.filter(|earlier| earlier.status == Status::Pass && earlier.engine == self.engine)
            && plan.iter().all(|count| earlier.counts.contains(&as_expected(count)))
        {
            let passed = self.result(Status::Pass, plan.iter().map(as_expected).collect());
            return Ok(EngineCheck { left_out, is_resumed: true, ..passed });
        }
        let examiner = Examiner { generator: client, oracle: self.oracle, watch, wait: Wait::Full };
        Ok(EngineCheck { left_out, ..self.ask_each(case.stated, &plan, examiner)? })
    }

    /// Depth 0 is left out, because engines take `go perft 0` for a search.
    fn plan(&self, case: &Case, watch: &Watch) -> Result<Vec<ExpectedCount>, Stop> {
        if !case.counts.is_empty() {
            return Ok(case.counts.iter().copied().filter(|count| count.depth > 0 && self.caps.admit(count)).collect());
        }
        let is_wanted = |depth, nodes| {
            self.caps.admit(&ExpectedCount { depth, nodes }) && case.most_nodes.is_none_or(|most| nodes <= most)
        };
        let deepest = case.depth.min(self.caps.max_depth.unwrap_or(u8::MAX));
        let counts = suite::counts(&case.stated.position, deepest, is_wanted, self.oracle, watch)?;
        let mut plan: Vec<_> = counts.into_iter().map(|(depth, nodes)| ExpectedCount { depth, nodes }).collect();
        // Each question to a script starts a process, and a bisection finds the shallower faults anyway.
        if case.most_nodes.is_some() {
            plan.drain(..plan.len().saturating_sub(1));
        }
        Ok(plan)
    }

    fn ask_each(
        &self,
        stated: StatedPosition,
        plan: &[ExpectedCount],
        mut examiner: Examiner,
    ) -> Result<EngineCheck, Stop> {
        let (mut counts, deepest) = (Vec::new(), plan.last().map_or(0, |count| count.depth));
        for count in plan {
            let (nodes, mismatch) = ask(&mut examiner, &Question::of(stated, count.depth), count.nodes)?;
            counts.extend(nodes.map(|nodes| checked(count, nodes)));
            if let Some(mismatch) = mismatch {
                let message = Some(engine_message(count, &mismatch));
                let diagnosis = Some(diagnose(examiner, mismatch, deepest, &self.budget)?);
                return Ok(EngineCheck {
                    blame: Some(Blame::Engine),
                    message,
                    diagnosis,
                    ..self.result(Status::Fail, counts)
                });
            }
        }
        let Some(&CheckedCount { depth, expected, nodes }) = counts.iter().find(|count| !count.holds()) else {
            return Ok(self.result(Status::Pass, counts));
        };
        let message =
            format!("depth {depth}: the file is wrong: it says {expected}, the engine and plyforge both count {nodes}");
        Ok(EngineCheck { blame: Some(Blame::Suite), message: Some(message), ..self.result(Status::Fail, counts) })
    }

    pub fn skipped(&self, reason: &str) -> EngineCheck {
        EngineCheck { message: Some(reason.to_owned()), ..self.result(Status::Skipped, Vec::new()) }
    }

    fn result(&self, status: Status, counts: Vec<CheckedCount>) -> EngineCheck {
        let checked = Checked { status, counts, engine: self.engine.clone() };
        EngineCheck {
            checked,
            blame: None,
            message: None,
            diagnosis: None,
            is_repeat: false,
            is_resumed: false,
            left_out: 0,
        }
    }
}

fn checked(count: &ExpectedCount, nodes: u128) -> CheckedCount {
    CheckedCount { depth: count.depth, expected: Count(count.nodes), nodes: Count(nodes) }
}

/// The engine's count, and the mismatch if that differs from ours, whatever the file expects.
fn ask(examiner: &mut Examiner, question: &Question, expected: u128) -> Result<(Option<u128>, Option<Mismatch>), Stop> {
    let mut reply = examiner.ask(question, expected)?;
    if expected > NODES_ALWAYS_COMPARED && reply.as_ref().is_ok_and(|answer| answer.nodes == expected) {
        return Ok((Some(expected), None));
    }
    let ours = examiner.our_divide(question)?;
    // The time allowed was fitted to the file's count, which may be far too small.
    if ours.nodes / 2 > expected && reply.as_ref().is_err_and(|fault| fault.kind == FaultKind::Hang) {
        reply = examiner.ask(question, ours.nodes)?;
    }
    Ok((reply.as_ref().ok().map(|answer| answer.nodes), examiner.judge(question, &ours, reply)))
}

fn engine_message(count: &ExpectedCount, mismatch: &Mismatch) -> String {
    let ours = mismatch.expected;
    let what = match &mismatch.nodes {
        Ok(nodes) if *nodes == ours => format!("the total, {ours}, is right, but the engine's divide is not"),
        Ok(nodes) => format!("expected {ours}, the engine counts {nodes}"),
        Err(fault) => fault.to_string(),
    };
    let aside = if count.nodes == ours { String::new() } else { format!(" (the file's {} is wrong too)", count.nodes) };
    format!("depth {}: {what}{aside}", count.depth)
}
