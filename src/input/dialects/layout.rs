//! The meanings that numbers without labels can have.

use super::tail::Tail;
use crate::chess::Position;
use crate::input::draft::MOVE_BOUND;
use crate::notation::{Word, number};

/// A first number up to this is more often a depth than a number of moves.
const USUAL_DEPTH: u128 = 9;
/// How far a line of forced moves is followed.
const FORCED_PLIES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    CountPerDepth,
    DepthThenCount,
    /// Training data, which has no counts.
    ScoreAndResult,
}

impl Layout {
    /// The layout that one line shows beyond doubt, if any.
    pub fn shown_by(position: &Position, tail: &Tail) -> Option<Layout> {
        if tail.score_and_result.is_none() {
            return Layout::of_counts(position, &tail.numbers);
        }
        match tail.numbers[..] {
            // Either is true as a depth and its count, and common in training data.
            [depth, nodes] if (depth.text, nodes.text) == ("0", "1") => None,
            [_, nodes] if nodes.text == "0" && !position.has_legal_move() => None,
            [_, _] => Layout::of_counts(position, &tail.numbers).or(Some(Layout::ScoreAndResult)),
            _ => Some(Layout::ScoreAndResult),
        }
    }

    /// The same, for numbers that are known to be counts.
    pub fn of_counts(position: &Position, numbers: &[Word]) -> Option<Layout> {
        let moves = u128::from(position.count_legal_moves());
        let (first, second) = match *numbers {
            [] => return None,
            [only] => return (number::count(only) == Ok(moves)).then_some(Layout::CountPerDepth),
            [first, second] if !first.is_empty() => (number::count(first).ok()?, number::count(second).ok()?),
            _ => return Some(Layout::CountPerDepth),
        };
        let shallow = [1, moves, perft(position, 2)];
        let holds_as_depth = usize::try_from(first).ok().and_then(|depth| shallow.get(depth)) == Some(&second);
        match (holds_as_depth, [first, second] == shallow[1..]) {
            (true, true) => None,
            (false, true) => Some(Layout::CountPerDepth),
            (true, false) => Some(Layout::DepthThenCount),
            (false, false) => (second > first.max(moves).saturating_mul(MOVE_BOUND)).then_some(Layout::DepthThenCount),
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
            Layout::ScoreAndResult => "a score and the result of a game, which claim nothing",
        }
    }
}

/// Whether the counts that `nth` gives start at depth 0 or at depth 1; none if they do not tell.
pub fn depth_of_first<'a>(position: &Position, nth: impl Fn(u32) -> Option<Word<'a>>) -> Option<u8> {
    // The two differ at once, unless the moves are forced. So the tree is tiny.
    for index in 0..FORCED_PLIES {
        let (count, readings) = (number::count(nth(index)?).ok()?, [index, index + 1].map(|it| perft(position, it)));
        if readings[0] != readings[1] {
            return readings.iter().position(|&nodes| nodes == count).map(|first| first as u8);
        }
    }
    None
}

fn perft(position: &Position, depth: u32) -> u128 {
    match depth {
        0 => 1,
        1 => position.count_legal_moves().into(),
        _ => position.legal_moves().into_iter().map(|played| perft(&position.after(played), depth - 1)).sum(),
    }
}
