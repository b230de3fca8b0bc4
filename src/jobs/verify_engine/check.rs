//! Checking one record on one engine.

use super::results::{Blame, EngineCheck};
use crate::backend::{Stop, Watch};
use crate::diagnosis::{Examiner, Mismatch, Question, ShrinkBudget, StatedPosition, Wait, diagnose, suite};
use crate::engine::perft::Client;
use crate::input::{ExpectedCount, Record};
use crate::jobs::Account;
use crate::jobs::bisect::Oracle;
use crate::jobs::resume::Keyed;
use crate::jobs::verify::{Caps, Checked, CheckedCount, Status, Subject};

/// A position, and how deep to check it.
#[derive(Clone, Debug)]
pub struct Case {
    pub stated: StatedPosition,
    /// The file's counts. With none, ours are used, up to `depth`.
    pub counts: Vec<ExpectedCount>,
    /// The depth of each of the file's columns, which the host has checked.
    pub columns: Vec<u8>,
    pub depth: u8,
    /// Picks, of our counts, only the deepest that is no larger.
    pub most_nodes: Option<u128>,
}

impl Case {
    pub fn of(record: Record, depth: u8) -> Case {
        let stated = StatedPosition::stated(record.position, record.claims.stated_en_passant);
        let columns = record.claims.stats.iter().map(|stat| stat.depth).collect();
        Case { stated, counts: record.claims.counts, columns, depth, most_nodes: None }
    }
}

pub struct Checker<'a> {
    pub oracle: &'a Oracle,
    pub caps: Caps,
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
            return Ok(self.with_account(case, 1, self.wrong_in_suite(vec![CheckedCount::new(wrong, 1)])));
        }
        let plan = self.plan(case, watch)?;
        let pass = self.result(Status::Pass, plan.iter().map(|count| CheckedCount::new(count, count.nodes)).collect());
        let result = if plan.is_empty() {
            self.skipped("no count is within the caps")
        } else if case.stated.position.is_chess960() && !client.dialect().can_be_given_chess960() {
            self.skipped(client.dialect().lack_of_chess960())
        } else if earlier.is_some_and(|earlier| earlier.covers(&pass.checked)) {
            EngineCheck { is_resumed: true, ..pass }
        } else {
            self.ask_each(
                case.stated,
                &plan,
                Examiner { generator: client, oracle: self.oracle, watch, wait: Wait::Full },
            )?
        };
        Ok(self.with_account(case, plan.len(), result))
    }

    /// `planned` is the number of counts that the engine was to be asked for.
    pub fn with_account(&self, case: &Case, planned: usize, result: EngineCheck) -> EngineCheck {
        let is_capped = |depth: &&u8| case.counts.iter().any(|count| count.depth == **depth && !self.caps.admit(count));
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
        EngineCheck { account: account + Account::capped(capped + capped_columns), ..result }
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
            let (nodes, mismatch) = ask(&mut examiner, &Question::of(stated, count.depth))?;
            counts.extend(nodes.map(|nodes| CheckedCount::new(count, nodes)));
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
        }
    }
}

/// The engine's count, and the mismatch if that differs from ours, whatever the file expects.
fn ask(examiner: &mut Examiner, question: &Question) -> Result<(Option<u128>, Option<Mismatch>), Stop> {
    let ours = examiner.our_divide(question)?;
    let reply = examiner.ask(question, ours.nodes)?;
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
