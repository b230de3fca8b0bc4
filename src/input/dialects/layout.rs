//! The meanings that numbers without labels can have.

use crate::chess::Position;
use crate::notation::{Word, number};

/// No position has as many replies as this to each of its moves.
const REPLY_BOUND: u128 = 300;
/// A first number up to this is more often a depth than a number of moves.
const USUAL_DEPTH: u128 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    CountPerDepth,
    DepthThenCount,
}

impl Layout {
    /// The layout that one line shows beyond doubt, if any.
    pub fn shown_by(position: &Position, numbers: &[Word]) -> Option<Layout> {
        let moves = u128::from(position.count_legal_moves());
        let (first, second) = match *numbers {
            [] => return None,
            [only] => return (number::count(only) == Ok(moves)).then_some(Layout::CountPerDepth),
            [first, second] if !first.is_empty() => (number::count(first).ok()?, number::count(second).ok()?),
            _ => return Some(Layout::CountPerDepth),
        };
        let replies = position.legal_moves().into_iter().map(|played| position.after(played).count_legal_moves());
        let shallow = [1, moves, replies.map(u128::from).sum()];
        let holds_as_depth = usize::try_from(first).ok().and_then(|depth| shallow.get(depth)) == Some(&second);
        match (holds_as_depth, [first, second] == shallow[1..]) {
            (true, true) => None,
            (false, true) => Some(Layout::CountPerDepth),
            (true, false) => Some(Layout::DepthThenCount),
            (false, false) => (second > first.max(moves).saturating_mul(REPLY_BOUND)).then_some(Layout::DepthThenCount),
        }
    }

    pub fn likelier(position: &Position, first: Word) -> Layout {
        match number::count(first) {
            Ok(first @ ..=USUAL_DEPTH) if first != position.count_legal_moves().into() => Layout::DepthThenCount,
            _ => Layout::CountPerDepth,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Layout::CountPerDepth => "the counts at depths 1 and 2",
            Layout::DepthThenCount => "a depth and its count",
        }
    }
}
