//! From a wrong count down to the one position that causes it.

use super::examiner::{Examiner, Mismatch};
use super::findings::Cause;
use super::question::Question;
use super::state::Flaw;
use crate::backend::Stop;
use crate::chess::Move;

/// Two orders of moves first meet three plies down, so a table is first used for a count of this depth.
const FIRST_TRANSPOSITION: u8 = 4;
/// So many moves are tried one by one, and longer lines by halving.
const FEW_MOVES: usize = 6;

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
        match self.mismatch.state.as_ref().map(|wrong| wrong.flaw) {
            Some(Flaw::Field(_)) if question.moves.is_empty() => return Cause::Fen,
            Some(Flaw::Field(_)) => return Cause::Make,
            Some(Flaw::TwoKeys | Flaw::KeyLacks(_)) => return Cause::Hash,
            Some(Flaw::NotRestored(_)) => return Cause::Unmake,
            None => {}
        }
        match self.mismatch.fault_kind() {
            Some(kind) => Cause::of_fault(kind),
            None if question.depth >= FIRST_TRANSPOSITION && plays_moves => Cause::Hash,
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
        loop {
            let question = descent.at.mismatch.question.clone();
            descent.go_to_first_wrong((1..question.depth).map(|depth| (None, question.at_depth(depth))))?;
            descent.keep_fewest_moves(Question::last)?;
            let moves = descent.at.mismatch.question.moves.len();
            descent.keep_fewest_moves(Question::first)?;
            let dropped = moves - descent.at.mismatch.question.moves.len();
            if dropped == 0 {
                break;
            }
            descent.at.path.truncate(descent.at.path.len().saturating_sub(dropped));
        }

        let Mismatch { question, suspects, .. } = descent.at.mismatch.clone();
        let depth = question.depth;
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
    /// Goes to the shortest part of the game that is still wrong, or to one that is right with a move less.
    fn keep_fewest_moves(&mut self, part: fn(&Question, usize) -> Question) -> Result<(), Stop> {
        let whole = self.at.mismatch.question.clone();
        let (mut fewest, mut wrong) = (whole.moves.len().min(FEW_MOVES), whole.moves.len());
        if self.go_to_first_wrong((0..fewest).map(|moves| (None, part(&whole, moves))))? {
            return Ok(());
        }
        while fewest < wrong {
            let middle = fewest.midpoint(wrong);
            if self.go_to_first_wrong(std::iter::once((None, part(&whole, middle))))? {
                wrong = middle;
            } else {
                fewest = middle + 1;
            }
        }
        Ok(())
    }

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
