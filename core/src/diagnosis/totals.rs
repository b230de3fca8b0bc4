//! Naming the wrong moves of an engine that gives only totals.

use super::compare::{MoveError, WrongMove};
use super::examiner::{Examiner, Mismatch};
use super::pseudo_legal;
use super::question::Question;
use super::rule::Kind;
use crate::backend::Stop;
use crate::chess::{Move, MoveKind, Role};

/// The wrong moves of a position whose move count is wrong.
#[derive(Clone, Debug, Default)]
pub struct WrongMoves {
    pub moves: Vec<WrongMove>,
    /// Whether they only fit the count, and the engine has not shown them.
    pub is_guess: bool,
}

pub fn name_moves(examiner: &mut Examiner, mismatch: &Mismatch) -> Result<WrongMoves, Stop> {
    let (None, None, &Ok(nodes), 1) = (&mismatch.wrong, &mismatch.state, &mismatch.nodes, mismatch.question.depth)
    else {
        return Ok(WrongMoves { moves: mismatch.wrong.clone().unwrap_or_default(), is_guess: false });
    };
    let (question, stated) = (&mismatch.question, mismatch.question.end());
    let style = examiner.generator.style(question);
    let legal = stated.position.legal_moves().into_iter().map(|played| (played, MoveError::Missing));
    let illegal = pseudo_legal::illegal_moves(&stated.position, question.start.position.castling_rooks())
        .into_iter()
        .map(|attempt| (attempt, MoveError::Extra));
    let mut candidates: Vec<(WrongMove, Move)> =
        legal.chain(illegal).map(|(played, error)| (WrongMove::new(&stated, played, error, style), played)).collect();
    candidates.sort();

    let shown = by_playing(examiner, question, nodes, &candidates)?;
    let number = |error| shown.iter().filter(|wrong| wrong.error == error).count() as u128;
    if (mismatch.expected + number(MoveError::Extra)).checked_sub(number(MoveError::Missing)) == Some(nodes) {
        return Ok(WrongMoves { moves: shown, is_guess: false });
    }
    // A lost right is only a fair guess if the engine once had it.
    let once_had = |to| question.start.passed == Some(to) || question.start.position.castling_rooks().contains(to);
    candidates.retain(|(wrong, played)| !wrong.rule.description.ends_with("without the right") || once_had(played.to));
    let candidates: Vec<WrongMove> = candidates.into_iter().map(|(wrong, _)| wrong).collect();
    Ok(WrongMoves { moves: by_number(&candidates, nodes, mismatch), is_guess: true })
}

/// Most engines pass over a move in `position` that is not in their list, which gives the list away.
fn by_playing(
    examiner: &mut Examiner,
    question: &Question,
    nodes: u128,
    candidates: &[(WrongMove, Move)],
) -> Result<Vec<WrongMove>, Stop> {
    if !examiner.generator.plays_moves() {
        return Ok(Vec::new());
    }
    let mut count = |question: Question| Ok::<_, Stop>(examiner.ask(&question, 1)?.ok().map(|answer| answer.nodes));
    let Some(replies) = count(question.at_depth(2))? else { return Ok(Vec::new()) };
    let mut is_played = |played: Move| {
        Ok::<_, Stop>(
            count(question.then(played, 1))? != Some(nodes) || count(question.then(played, 2))? != Some(replies),
        )
    };
    let position = question.end().position;
    let king = position.king(position.turn());
    if is_played(Move { from: king, to: king, role: Role::King, kind: MoveKind::Plain })? {
        return Ok(Vec::new());
    }
    let mut shown = Vec::new();
    for (wrong, played) in candidates {
        if is_played(*played)? == (wrong.error == MoveError::Extra) {
            shown.push(wrong.clone());
        }
    }
    Ok(shown)
}

/// The rarest kind of move that there are as many of as the count is out by.
fn by_number(candidates: &[WrongMove], nodes: u128, mismatch: &Mismatch) -> Vec<WrongMove> {
    let (is_surplus, excess) = (nodes > mismatch.expected, nodes.abs_diff(mismatch.expected));

    let groups = || candidates.chunk_by(|one, other| (one.rule, one.error) == (other.rule, other.error));
    let fits = |group: &&[WrongMove]| match (group[0].error, group[0].rule.kind) {
        (MoveError::Extra, _) => is_surplus && group.len() as u128 == excess,
        // Of three underpromotions, any may be lost.
        (_, Kind::Promotion) if group[0].rule.description == "underpromotion" => group.len() as u128 >= excess,
        (_, Kind::Promotion) => false,
        (_, kind) => group.len() as u128 == excess && (!is_surplus || kind < Kind::PinnedPiece),
    };
    let as_found = |wrong: &WrongMove| match wrong.error {
        MoveError::Missing if is_surplus => WrongMove { error: MoveError::Duplicated, ..wrong.clone() },
        _ => wrong.clone(),
    };
    // A rule that is forgotten is likelier than a move that is listed twice.
    let rank = |group: &&[WrongMove]| (group[0].rule.kind, as_found(&group[0]).error == MoveError::Duplicated);
    groups().filter(fits).min_by_key(rank).unwrap_or_default().iter().map(as_found).collect()
}
