//! What is left to do for a record.

use super::{Expected, Scored, Status, Terms};
use crate::chess::{CastlingMode, Position};
use crate::input::{Claims, Record, Source};
use crate::jobs::resume::Earlier;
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
    pub fn new(record: Record, castling: CastlingMode, caps: &Caps, terms: &Terms) -> Task {
        let Record { position, mut claims } = record;
        let had_counts = !claims.counts.is_empty();
        claims.counts.retain(|count| caps.admit(count));
        // `dm 0` marks a draw, which no move can be held to.
        claims.mate = claims.mate.filter(|&moves| moves != 0);
        let style = CastlingStyle::of(&position, castling);
        let expected = Expected::of(&claims, style);
        let is_capped = had_counts && claims.counts.is_empty();
        let reason =
            if is_capped { "the caps leave none of its counts" } else { "it has no move, mate or count to score" };
        let scored = Scored {
            rating: claims.rating,
            themes: claims.themes.clone(),
            ..Scored::skipped(terms.clone(), expected, reason)
        };
        Task { position, claims, style, scored }
    }

    pub fn resumed(self, source: &Source, earlier: &mut Earlier) -> Task {
        let answers_the_same = |saved: &Scored| {
            let is_same = saved.terms == self.scored.terms && saved.expected == self.scored.expected;
            is_same && saved.status != Status::Skipped && saved.fault.is_none()
        };
        let Some(saved) = earlier.find(source, answers_the_same) else { return self };
        Task {
            scored: Scored { resumed: true, rating: self.scored.rating, themes: self.scored.themes, ..saved },
            ..self
        }
    }
}
