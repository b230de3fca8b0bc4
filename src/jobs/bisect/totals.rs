//! Naming the wrong moves of an engine that gives only totals.

use super::attempts;
use super::compare::{Slip, WrongMove};
use super::examiner::{Examiner, Mismatch};
use super::nature::Kind;
use crate::backend::Stop;
use crate::chess::{Move, MoveKind, Role};
use crate::engine::perft::Question;

/// The wrong moves of a position whose move count is wrong.
#[derive(Clone, Debug, Default)]
pub struct Named {
    pub moves: Vec<WrongMove>,
    /// Whether they only fit the count, and the engine has not shown them.
    pub is_guess: bool,
}

pub fn name_moves(examiner: &mut Examiner, mismatch: &Mismatch) -> Result<Named, Stop> {
    let (None, &Ok(nodes), 1) = (&mismatch.wrong, &mismatch.nodes, mismatch.question.depth) else {
        return Ok(Named { moves: mismatch.wrong.clone().unwrap_or_default(), is_guess: false });
    };
    let (question, posed) = (&mismatch.question, mismatch.question.end());
    let style = examiner.client.dialect().style(question);
    let legal = posed.position.legal_moves().into_iter().map(|played| (played, Slip::Missing));
    let illegal = attempts::tempting(&posed.position, question.start.position.castling_rooks())
        .into_iter()
        .map(|attempt| (attempt, Slip::Extra));
    let mut candidates: Vec<(WrongMove, Move)> =
        legal.chain(illegal).map(|(played, slip)| (WrongMove::new(&posed, played, slip, style), played)).collect();
    candidates.sort();

    let shown = by_playing(examiner, question, nodes, &candidates)?;
    let number = |slip| shown.iter().filter(|wrong| wrong.slip == slip).count() as u128;
    if (mismatch.expected + number(Slip::Extra)).checked_sub(number(Slip::Missing)) == Some(nodes) {
        return Ok(Named { moves: shown, is_guess: false });
    }
    // A lost right is only a fair guess if the engine once had it.
    let once_had = |to| question.start.passed == Some(to) || question.start.position.castling_rooks().contains(to);
    candidates
        .retain(|(wrong, played)| !wrong.nature.description.ends_with("without the right") || once_had(played.to));
    let candidates: Vec<WrongMove> = candidates.into_iter().map(|(wrong, _)| wrong).collect();
    Ok(Named { moves: by_number(&candidates, nodes, mismatch), is_guess: true })
}

/// Most engines pass over a move in `position` that is not in their list, which gives the list away.
fn by_playing(
    examiner: &mut Examiner,
    question: &Question,
    nodes: u128,
    candidates: &[(WrongMove, Move)],
) -> Result<Vec<WrongMove>, Stop> {
    let mut count = |question: Question| Ok::<_, Stop>(examiner.ask(&question, 0)?.ok().map(|answer| answer.nodes));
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
        if is_played(*played)? == (wrong.slip == Slip::Extra) {
            shown.push(wrong.clone());
        }
    }
    Ok(shown)
}

/// The rarest kind of move that there are as many of as the count is out by.
fn by_number(candidates: &[WrongMove], nodes: u128, mismatch: &Mismatch) -> Vec<WrongMove> {
    let (is_surplus, excess) = (nodes > mismatch.expected, nodes.abs_diff(mismatch.expected));

    let groups = || candidates.chunk_by(|one, other| (one.nature, one.slip) == (other.nature, other.slip));
    let fits = |group: &&[WrongMove]| match (group[0].slip, group[0].nature.kind) {
        (Slip::Extra, _) => is_surplus && group.len() as u128 == excess,
        // Of three underpromotions, any may be lost.
        (_, Kind::Promotion) if group[0].nature.description == "underpromotion" => group.len() as u128 >= excess,
        (_, Kind::Promotion) => false,
        (_, kind) => group.len() as u128 == excess && (!is_surplus || kind < Kind::PinnedPiece),
    };
    let as_found = |wrong: &WrongMove| match wrong.slip {
        Slip::Missing if is_surplus => WrongMove { slip: Slip::Duplicated, ..wrong.clone() },
        _ => wrong.clone(),
    };
    groups().find(fits).unwrap_or_default().iter().map(as_found).collect()
}
