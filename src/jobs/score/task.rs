//! What is left to do for a record.

use super::{Expected, Scored, Status, Terms};
use crate::chess::{CastlingMode, Position};
use crate::input::{Claims, Record, Source};
use crate::jobs::Account;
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
    /// What is settled before the player is asked: the claims that are left out, and the columns that the host checks.
    settled: Account,
}

impl Task {
    pub fn new(record: Record, castling: CastlingMode, caps: &Caps, needs_claims: bool, terms: &Terms) -> Task {
        let Record { position, mut claims } = record;
        let is_bare = !claims.has_play() && claims.counts.is_empty() && position.has_legal_move();
        let capped = claims.counts.extract_if(.., |count| !caps.admit(count)).count();
        let is_kept = |depth| claims.counts.iter().any(|count| count.depth == depth);
        let columns = claims.stats.iter().filter(|stat| is_kept(stat.depth)).count();
        let settled = Account {
            held: columns as u64,
            capped: (capped + claims.stats.len() - columns) as u64,
            ..Account::unchecked((is_bare && needs_claims).into())
        };
        // `dm 0` marks a draw, which no move can be held to.
        claims.mate = claims.mate.filter(|&moves| moves != 0);
        let style = CastlingStyle::of(&position, castling);
        let expected = Expected::of(&claims, style);
        let is_capped = capped > 0 && claims.counts.is_empty();
        let reason =
            if is_capped { "the caps leave none of its counts" } else { "it has no move, mate or count to score" };
        let scored = Scored {
            rating: claims.rating,
            themes: claims.themes.clone(),
            ..Scored::skipped(terms.clone(), expected, reason)
        };
        Task { position, claims, style, scored, settled }
    }

    /// The moves of a record are one claim. Counts after a wrong one, which an engine is not asked for, fail with it.
    pub fn account(&self) -> Account {
        let (Claims { counts, .. }, Scored { status, counts: counted, .. }) = (&self.claims, &self.scored);
        let all = usize::from(self.claims.has_play()) + counts.len();
        if *status == Status::Skipped {
            return self.settled + Account::unchecked(all);
        }
        let right_counts = counted.iter().filter(|count| count.holds()).count();
        let held = if *status == Status::Solved { all } else { right_counts };
        self.settled + Account::of((0..all).map(|index| index < held))
    }

    pub fn resumed(self, source: &Source, earlier: &mut Earlier) -> Task {
        let is_usable = |saved: &Scored| saved.status != Status::Skipped && saved.fault.is_none();
        let Some(saved) = earlier.find(source, &self.scored, is_usable) else { return self };
        Task {
            scored: Scored { resumed: true, rating: self.scored.rating, themes: self.scored.themes, ..saved },
            ..self
        }
    }
}
