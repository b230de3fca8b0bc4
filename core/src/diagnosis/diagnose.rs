//! From one wrong answer to a named fault and a small position that shows it.

use std::time::Instant;

use super::descend::{self, Located};
use super::examiner::{Examiner, Mismatch};
use super::fault::FaultKind;
use super::findings::{self, Cause, Diagnosis, FailingPosition};
use super::generator::Wait;
use super::question::{Question, StatedPosition};
use super::shrink::{self, ShrinkBudget};
use super::state::Flaw;
use super::{cause, suite, title, totals};
use crate::backend::Stop;

/// A wrong engine is asked one deeper count, to see whether it also hangs or crashes, if that is no larger.
const NODES_FOR_DEEPER_COUNT: u128 = 200_000;
const DEEPER_COUNTS: &str = "deeper counts";

/// A wrong count and a hang or a crash are both reported, the count first, since it names a rule.
/// `deepest` is how deep the position was to be checked.
pub fn diagnose(
    mut examiner: Examiner,
    first: Mismatch,
    deepest: u8,
    budget: &ShrinkBudget,
) -> Result<Diagnosis, Stop> {
    let examiner = &mut examiner;
    let first = misread_fen(examiner, &first)?.unwrap_or(first);
    let question = first.question.clone();
    examiner.trail = Some(first.flaw());
    let may_go_deeper = first.state.is_none() && deepest > question.depth;
    let (mut diagnosis, passed) = trace(examiner, question.start, first.into(), budget)?;
    if let Some(passed) = passed {
        let (miscount, _) = trace(examiner, question.start, passed, budget)?;
        if miscount.found.fault.is_none() {
            return Ok(Diagnosis { also: Some(Box::new(diagnosis)), ..miscount });
        }
    } else if diagnosis.found.fault.is_none() && may_go_deeper && !budget.is_spent(DEEPER_COUNTS) {
        let started = Instant::now();
        if let Some(deeper) = fault_deeper_down(examiner, &question, deepest)? {
            diagnosis.also = Some(Box::new(trace(examiner, question.start, deeper.into(), budget)?.0));
        }
        budget.spend(DEEPER_COUNTS, started.elapsed());
    }
    Ok(diagnosis)
}

/// A FEN that is misread has another key too, and its wrong count says more than that does.
fn misread_fen(examiner: &mut Examiner, first: &Mismatch) -> Result<Option<Mismatch>, Stop> {
    if first.flaw() != Some(Flaw::TwoKeys) {
        return Ok(None);
    }
    examiner.trail = Some(None);
    examiner.examine(&Question::of(first.question.end(), 1))
}

fn fault_deeper_down(examiner: &mut Examiner, question: &Question, deepest: u8) -> Result<Option<Mismatch>, Stop> {
    let is_cheap = |_, nodes| nodes <= NODES_FOR_DEEPER_COUNT;
    let counts = suite::counts(&question.end().position, deepest, is_cheap, examiner.oracle, examiner.watch)?;
    let Some(&(depth, _)) = counts.last().filter(|(depth, _)| *depth > question.depth) else { return Ok(None) };
    Ok(examiner.examine(&question.at_depth(depth))?.filter(|deeper| deeper.fault_kind().is_some()))
}

/// Also returns any wrong count that lay on the trail of a hang or a crash.
fn trace(
    examiner: &mut Examiner,
    root: StatedPosition,
    first: Located,
    budget: &ShrinkBudget,
) -> Result<(Diagnosis, Option<Located>), Stop> {
    let style = examiner.generator.style(&first.mismatch.question);
    let costs_a_wait = matches!(first.mismatch.fault_kind(), Some(FaultKind::Hang | FaultKind::Nonsense));
    examiner.wait = if costs_a_wait { Wait::Explore } else { Wait::Full };

    let (mut found, passed) = descend::locate(examiner, first.clone())?;
    if !costs_a_wait && repeat(examiner, &found.mismatch)?.is_none() && repeat(examiner, &first.mismatch)?.is_some() {
        // What one count leaves in a table has spoilt the next, and led the descent astray.
        examiner.restarts = true;
        (found, _) = descend::locate(examiner, first.clone())?;
    }
    let mut cause = found.cause(examiner.generator.plays_moves());
    let mut named = totals::name_moves(examiner, &found.mismatch)?;
    let (_, rough_title) = title::name(cause, &found.mismatch, &named, false);
    examiner.restarts |= cause == Cause::Hash && found.mismatch.state.is_none();
    let mut minimal = shrink::shrink(examiner, &found, &rough_title, budget)?;

    examiner.wait = if costs_a_wait { Wait::Confirm } else { Wait::Full };
    minimal = minimal.map(|minimal| repeat(examiner, &minimal)).transpose()?.flatten();
    let repeatable = minimal.is_some() || repeat(examiner, &found.mismatch)?.is_some();
    if repeatable {
        cause = cause::refine(examiner, root, &found, minimal.as_ref())?;
    } else {
        cause = first.mismatch.fault_kind().map_or(Cause::History, Cause::of_fault);
        named = totals::WrongMoves { moves: first.mismatch.wrong.clone().unwrap_or_default(), is_guess: false };
        found = first;
    }

    let minimal =
        minimal.map(|minimal| Ok::<_, Stop>((totals::name_moves(examiner, &minimal)?, minimal))).transpose()?;
    let name = |(named, mismatch), is_minimal| (cause, title::name(cause, mismatch, named, is_minimal));
    let (cause, (kind, title)) = match &minimal {
        Some((named, minimal)) => budget.remember(&rough_title, name((named, minimal), true)),
        None => {
            budget.recall(&rough_title).filter(|_| repeatable).unwrap_or_else(|| name((&named, &found.mismatch), false))
        }
    };
    examiner.restarts = false;
    let diagnosis = Diagnosis {
        cause,
        kind,
        title,
        path: findings::spell(&found.path, style),
        repeatable,
        found: FailingPosition::new(&found.mismatch, named, examiner.generator),
        minimal: minimal.map(|(named, minimal)| FailingPosition::new(&minimal, named, examiner.generator)),
        also: None,
    };
    Ok((diagnosis, passed))
}

/// Asks a new process, since what is reported must fail for the user too.
fn repeat(examiner: &mut Examiner, mismatch: &Mismatch) -> Result<Option<Mismatch>, Stop> {
    examiner.generator.restart();
    Ok(examiner.examine(&mismatch.question)?.filter(|again| again.fault_kind() == mismatch.fault_kind()))
}
