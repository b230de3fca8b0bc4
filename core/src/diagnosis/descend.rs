//! From a wrong count down to the one position that causes it.

use super::examiner::{Examiner, Mismatch};
use super::findings::Cause;
use super::question::{Question, StatedPosition};
use crate::backend::Stop;
use crate::chess::{CastlingMode, Move, MoveKind, Piece, Role, Setup, Square};

/// The end of a descent.
#[derive(Clone, Debug)]
pub struct Located {
    pub mismatch: Mismatch,
    /// From the start of the first question to the position that is counted from.
    pub path: Vec<Move>,
}

impl Located {
    /// Each step of the descent tries the position as a FEN first. So moves remain in the question
    /// only if the FEN is right, and depth only if every position below is right by itself.
    pub fn cause(&self) -> Cause {
        let question = &self.mismatch.question;
        match self.mismatch.fault_kind() {
            Some(kind) => Cause::of_fault(kind),
            None if question.depth > 1 => Cause::Unmake,
            None if question.moves.is_empty() => Cause::Generation,
            None => Cause::Make,
        }
    }
}

pub fn locate(examiner: &mut Examiner, first: Mismatch) -> Result<Located, Stop> {
    let mut path = first.question.moves.clone();
    let mut mismatch = first;
    loop {
        let Question { start, moves, depth } = mismatch.question.clone();
        let shallower = (1..depth).map(|depth| mismatch.question.at_depth(depth));
        mismatch = first_wrong(examiner, &mismatch, shallower)?.map_or(mismatch, |(_, found)| found);

        let depth = mismatch.question.depth;
        let from_later =
            |skipped| Question { start: start.after_all(&moves[..skipped]), moves: moves[skipped..].to_vec(), depth };
        let shorter = (1..=moves.len()).rev().map(from_later);
        mismatch = first_wrong(examiner, &mismatch, shorter)?.map_or(mismatch, |(_, found)| found);
        if depth == 1 {
            return Ok(Located { mismatch, path });
        }

        let (end, suspects) = (mismatch.question.end(), &mismatch.suspects);
        let as_fens = suspects.iter().map(|&played| Question::of(end.after(played), depth - 1));
        let as_paths = suspects.iter().map(|&played| mismatch.question.then(played, depth - 1));
        let Some((index, below)) = first_wrong(examiner, &mismatch, as_fens.chain(as_paths))? else {
            return Ok(Located { mismatch, path });
        };
        path.push(suspects[index % suspects.len()]);
        mismatch = below;
    }
}

/// The trail of a hang or a crash is not given up for that of some other fault.
fn first_wrong(
    examiner: &mut Examiner,
    like: &Mismatch,
    questions: impl Iterator<Item = Question>,
) -> Result<Option<(usize, Mismatch)>, Stop> {
    for (index, question) in questions.enumerate() {
        let is_alike = |found: &Mismatch| like.fault_kind().is_none() || like.fault_kind() == found.fault_kind();
        if let Some(found) = examiner.examine(&question)?.filter(is_alike) {
            return Ok(Some((index, found)));
        }
    }
    Ok(None)
}

/// Whether a position that is wrong as a FEN is right when a move leads to it.
pub fn is_right_as_path(examiner: &mut Examiner, root: StatedPosition, located: &Located) -> Result<bool, Stop> {
    let last_step = match located.path.split_last() {
        Some((&last, earlier)) => Some((root.after_all(earlier), last)),
        None => take_back_double_push(&root),
    };
    let Some((before, last)) = last_step else { return Ok(false) };
    Ok(examiner.examine(&Question::of(before, 1).then(last, 1))?.is_none())
}

fn take_back_double_push(stated: &StatedPosition) -> Option<(StatedPosition, Move)> {
    let (file, color) = (stated.passed?.file(), !stated.position.turn());
    let (from, to) = (Square::at(file, color.rank(1)), Square::at(file, color.rank(3)));
    let mut setup = Setup { turn: color, en_passant: None, ..Setup::from(&stated.position) };
    setup.board.clear(to);
    setup.board.put(from, Piece { color, role: Role::Pawn });
    let (before, _) = setup.validate(CastlingMode::Chess960).ok()?;
    let push = Move { from, to, role: Role::Pawn, kind: MoveKind::Plain };
    before.legal_moves().contains(&push).then_some((before.into(), push))
}
