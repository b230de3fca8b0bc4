//! What is left to do for a record.

use super::{Expected, Scored, Status, Terms};
use crate::chess::{CastlingMode, Position};
use crate::input::{Claims, Record};
use crate::jobs::verify::Caps;
use crate::notation::uci::CastlingStyle;

/// A record on its way to a player.
pub struct Task {
    pub position: Position,
    pub claims: Claims,
    pub style: CastlingStyle,
    /// The result so far; whole if it was resumed.
    pub scored: Scored,
}

impl Task {
    pub fn new(record: Record, castling: CastlingMode, caps: &Caps, terms: &Terms, earlier: Option<Scored>) -> Task {
        let Record { position, mut claims } = record;
        let had_counts = !claims.counts.is_empty();
        claims.counts.retain(|count| caps.admit(count));
        // `dm 0` marks a draw, which no move can be held to.
        claims.mate = claims.mate.filter(|&moves| moves != 0);
        let style = CastlingStyle::of(&position, castling);
        let expected = Expected::of(&claims, style);
        let answers_the_same = |earlier: &Scored| {
            earlier.terms == *terms
                && earlier.expected == expected
                && earlier.status != Status::Skipped
                && earlier.fault.is_none()
        };
        let scored = match earlier.filter(answers_the_same) {
            Some(earlier) => Scored { resumed: true, ..earlier },
            None if had_counts && claims.counts.is_empty() => {
                Scored::skipped(terms.clone(), expected, "the caps leave none of its counts")
            }
            None => Scored::skipped(terms.clone(), expected, "it has no move, mate or count to score"),
        };
        Task { position, claims, style, scored }
    }
}
