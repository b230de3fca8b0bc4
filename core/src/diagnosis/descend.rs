//! From a wrong count down to the one position that causes it.

use super::examiner::{Examiner, Mismatch};
use super::findings::Cause;
use super::question::{Question, StatedPosition};
use crate::backend::Stop;
use crate::chess::{CastlingMode, Move, MoveKind, Piece, Role, Setup, Square};

/// A wrong answer, and where it lies.
#[derive(Clone, Debug)]
pub struct Located {
    pub mismatch: Mismatch,
    /// From the start of the first question to the position that is counted from.
    pub path: Vec<Move>,
}

impl From<Mismatch> for Located {
    fn from(mismatch: Mismatch) -> Located {
        Located { path: mismatch.question.moves.clone(), mismatch }
    }
}

impl Located {
    /// Each step of the descent tries the position as a FEN first. So moves remain in the question
    /// only if the FEN is right, and depth only if every position below is right by itself.
    pub fn cause(&self, plays_moves: bool) -> Cause {
        let question = &self.mismatch.question;
        match self.mismatch.fault_kind() {
            Some(kind) => Cause::of_fault(kind),
            None if question.depth > 1 && plays_moves => Cause::Unmake,
            None if question.depth > 1 => Cause::MakeOrUnmake,
            None if question.moves.is_empty() => Cause::Generation,
            None => Cause::Make,
        }
    }
}

/// The end of the descent, and the first wrong count that was passed on the trail of a hang or a crash.
pub fn locate(examiner: &mut Examiner, first: Located) -> Result<(Located, Option<Located>), Stop> {
    let mut descent = Descent { examiner, at: first, passed: None };
    loop {
        let question = descent.at.mismatch.question.clone();
        descent.go_to_first_wrong((1..question.depth).map(|depth| (None, question.at_depth(depth))))?;

        let Question { start, moves, depth } = descent.at.mismatch.question.clone();
        let from_later =
            |skipped| Question { start: start.after_all(&moves[..skipped]), moves: moves[skipped..].to_vec(), depth };
        descent.go_to_first_wrong((1..=moves.len()).rev().map(|skipped| (None, from_later(skipped))))?;

        let Mismatch { question, suspects, .. } = descent.at.mismatch.clone();
        let (end, plays_moves) = (question.end(), descent.examiner.generator.plays_moves());
        let as_fens = suspects.iter().map(|&played| (Some(played), Question::of(end.after(played), depth - 1)));
        let as_paths =
            suspects.iter().filter(|_| plays_moves).map(|&played| (Some(played), question.then(played, depth - 1)));
        if depth == 1 || !descent.go_to_first_wrong(as_fens.chain(as_paths))? {
            return Ok((descent.at, descent.passed));
        }
    }
}

struct Descent<'a, 'b> {
    examiner: &'a mut Examiner<'b>,
    at: Located,
    passed: Option<Located>,
}

impl Descent<'_, '_> {
    /// Each question comes with the move that it adds to the path. The trail of a hang or a crash is
    /// not given up for that of some other fault.
    fn go_to_first_wrong(&mut self, questions: impl Iterator<Item = (Option<Move>, Question)>) -> Result<bool, Stop> {
        let trail = self.at.mismatch.fault_kind();
        for (played, question) in questions {
            let Some(mismatch) = self.examiner.examine(&question)? else { continue };
            let (kind, path) = (mismatch.fault_kind(), [&self.at.path[..], played.as_slice()].concat());
            if trail.is_none() || trail == kind {
                self.at = Located { mismatch, path };
                return Ok(true);
            }
            if kind.is_none() {
                self.passed.get_or_insert(Located { mismatch, path });
            }
        }
        Ok(false)
    }
}

/// Whether a position that is wrong as a FEN is right when a move leads to it.
pub fn is_right_as_path(examiner: &mut Examiner, root: StatedPosition, located: &Located) -> Result<bool, Stop> {
    let last_step = match located.path.split_last() {
        Some((&last, earlier)) => Some((root.after_all(earlier), last)),
        None => take_back_double_push(&root),
    };
    let Some((before, last)) = last_step else { return Ok(false) };
    let question = Question::of(before, 2);
    let question = if examiner.generator.plays_moves() { question.then(last, 1) } else { question };
    Ok(examiner.examine(&question)?.is_none())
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
