//! Finding where, and why, an engine's move generator is wrong.

mod attempts;
mod compare;
mod descend;
mod examiner;
mod findings;
mod nature;
mod oracle;
mod shrink;
mod title;
mod totals;

use std::time::Duration;

use serde::Serialize;

pub use examiner::{Examiner, Mismatch};
pub use findings::{Cause, Diagnosis, Sighting};
pub use nature::Kind;
pub use oracle::Oracle;
pub use shrink::Budget;

use super::{Count, Ran};
use crate::backend::{Stop, Watch};
use crate::engine::perft::{Client, Haste, Protocol, Question};
use crate::engine::process::FaultKind;
use descend::Located;

const SHRINKING_TIME: Duration = Duration::from_secs(20);

#[derive(Debug, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Outcome {
    Agree { fen: String, nodes: Count, path: [String; 0], missing: [String; 0], extra: [String; 0] },
    Differ(Box<Diagnosis>),
}

#[derive(Debug, Serialize)]
pub struct BisectResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The FEN that `path` starts from.
    pub root: String,
    /// The depth that agrees, or the first that does not.
    pub depth: u8,
    pub warnings: Vec<String>,
}

/// Which engine was tested, and what gave our counts.
#[derive(Debug, Serialize)]
pub struct EngineSummary {
    pub engine: String,
    /// None if the engine did not start.
    pub protocol: Option<Protocol>,
    #[serde(flatten)]
    pub ran: Ran,
}

/// Compares at each depth up to that of `question`, which must be 1 or more.
pub fn run(question: &Question, client: &mut Client, oracle: &Oracle, watch: &Watch) -> Result<BisectResult, Stop> {
    if question.start.position.is_chess960() && !client.dialect().can_be_given_chess960() {
        let reason = "this is a Chess960 position, and the engine has no option UCI_Chess960";
        return Err(Stop::Usage(format!("{reason} (--castling chess960 sends it all the same)")));
    }
    let mut examiner = Examiner { client, oracle, watch, haste: Haste::Verdict };
    let result = |outcome, depth| BisectResult { outcome, root: question.start.fen(), depth, warnings: Vec::new() };
    let mut nodes = 0;
    for depth in 1..=question.depth {
        let question = question.at_depth(depth);
        let ours = examiner.our_divide(&question)?;
        let reply = examiner.ask(&question, ours.nodes)?;
        if let Some(mismatch) = examiner.judge(&question, &ours, reply) {
            let diagnosis = diagnose(examiner, mismatch, &Budget::new(SHRINKING_TIME))?;
            return Ok(result(Outcome::Differ(Box::new(diagnosis)), depth));
        }
        nodes = ours.nodes;
    }
    let agreement = Outcome::Agree { fen: question.end().fen(), nodes: Count(nodes), path: [], missing: [], extra: [] };
    Ok(result(agreement, question.depth))
}

pub fn diagnose(mut examiner: Examiner, first: Mismatch, budget: &Budget) -> Result<Diagnosis, Stop> {
    let examiner = &mut examiner;
    let style = examiner.client.dialect().style(&first.question);
    let costs_a_wait = matches!(first.fault_kind(), Some(FaultKind::Hang | FaultKind::Nonsense));
    examiner.haste = if costs_a_wait { Haste::Explore } else { Haste::Verdict };

    let mut found = descend::locate(examiner, first.clone())?;
    let mut cause = found.cause();
    let mut named = totals::name_moves(examiner, &found.mismatch)?;
    let (_, rough_title) = title::name(cause, &found.mismatch, &named, false);
    let mut minimal = shrink::shrink(examiner, &found, &rough_title, budget)?;

    examiner.haste = if costs_a_wait { Haste::Confirm } else { Haste::Verdict };
    minimal = minimal.map(|minimal| repeat(examiner, &minimal)).transpose()?.flatten();
    let repeatable = minimal.is_some() || repeat(examiner, &found.mismatch)?.is_some();
    if !repeatable {
        cause = first.fault_kind().map_or(Cause::History, Cause::of_fault);
        named = totals::Named { moves: first.wrong.clone().unwrap_or_default(), is_guess: false };
        found = Located { path: first.question.moves.clone(), mismatch: first };
    } else if cause == Cause::Generation && descend::is_right_as_path(examiner, first.question.start, &found)? {
        cause = Cause::Fen;
    }

    let minimal =
        minimal.map(|minimal| Ok::<_, Stop>((totals::name_moves(examiner, &minimal)?, minimal))).transpose()?;
    let (kind, title) = match &minimal {
        Some((named, minimal)) => title::name(cause, minimal, named, true),
        None => title::name(cause, &found.mismatch, &named, false),
    };
    Ok(Diagnosis {
        cause,
        kind,
        title,
        path: findings::spell(&found.path, style),
        repeatable,
        found: Sighting::new(&found.mismatch, named, examiner.client),
        minimal: minimal.map(|(named, minimal)| Sighting::new(&minimal, named, examiner.client)),
    })
}

/// Asks a new process, since what is reported must fail for the user too.
fn repeat(examiner: &mut Examiner, mismatch: &Mismatch) -> Result<Option<Mismatch>, Stop> {
    examiner.client.restart();
    Ok(examiner.examine(&mismatch.question)?.filter(|again| again.fault_kind() == mismatch.fault_kind()))
}
