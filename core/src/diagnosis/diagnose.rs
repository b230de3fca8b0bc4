//! From one wrong answer to a named fault and a small position that shows it.

use super::descend::{self, Located};
use super::examiner::{Examiner, Mismatch};
use super::fault::FaultKind;
use super::findings::{self, Cause, Diagnosis, FailingPosition};
use super::generator::Wait;
use super::shrink::{self, ShrinkBudget};
use super::{title, totals};
use crate::backend::Stop;

pub fn diagnose(mut examiner: Examiner, first: Mismatch, budget: &ShrinkBudget) -> Result<Diagnosis, Stop> {
    let examiner = &mut examiner;
    let style = examiner.generator.style(&first.question);
    let costs_a_wait = matches!(first.fault_kind(), Some(FaultKind::Hang | FaultKind::Nonsense));
    examiner.wait = if costs_a_wait { Wait::Explore } else { Wait::Full };

    let mut found = descend::locate(examiner, first.clone())?;
    let mut cause = found.cause();
    let mut named = totals::name_moves(examiner, &found.mismatch)?;
    let (_, rough_title) = title::name(cause, &found.mismatch, &named, false);
    let mut minimal = shrink::shrink(examiner, &found, &rough_title, budget)?;

    examiner.wait = if costs_a_wait { Wait::Confirm } else { Wait::Full };
    minimal = minimal.map(|minimal| repeat(examiner, &minimal)).transpose()?.flatten();
    let repeatable = minimal.is_some() || repeat(examiner, &found.mismatch)?.is_some();
    if !repeatable {
        cause = first.fault_kind().map_or(Cause::History, Cause::of_fault);
        named = totals::WrongMoves { moves: first.wrong.clone().unwrap_or_default(), is_guess: false };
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
        found: FailingPosition::new(&found.mismatch, named, examiner.generator),
        minimal: minimal.map(|(named, minimal)| FailingPosition::new(&minimal, named, examiner.generator)),
    })
}

/// Asks a new process, since what is reported must fail for the user too.
fn repeat(examiner: &mut Examiner, mismatch: &Mismatch) -> Result<Option<Mismatch>, Stop> {
    examiner.generator.restart();
    Ok(examiner.examine(&mismatch.question)?.filter(|again| again.fault_kind() == mismatch.fault_kind()))
}
