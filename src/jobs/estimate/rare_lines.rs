//! How much of a count could lie in lines that are too rare for any sample to meet.
//!
//! The spread of the samples says nothing of those. They matter where a pawn that runs through, against all odds,
//! multiplies its side's moves for the rest of the tree.

use crate::chess::{Color, Role};
use crate::frontier::Packed;

/// The moves that a new queen adds.
const QUEEN_MOVES: f64 = 20.0;
/// A line that fewer samples than this are expected to meet shows too seldom in their spread.
const WELL_MET: f64 = 10.0;

/// For the side to move in a level, and for the other.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prospects([Side; 2]);

#[derive(Clone, Copy, Debug, Default)]
struct Side {
    /// On average.
    moves: f64,
    /// The fewest moves in which a pawn of some position could promote.
    to_promote: Option<u8>,
}

impl Prospects {
    /// `moves` are each side's average.
    pub fn of(level: &[Packed], moves: [f64; 2]) -> Prospects {
        let mut sides = moves.map(|moves| Side { moves, to_promote: None });
        for position in level.iter().map(Packed::unpack) {
            for (side, color) in sides.iter_mut().zip([Color::White, Color::Black]) {
                let pawns = position.board().pieces(color, Role::Pawn);
                let ranks_left =
                    pawns.into_iter().map(|pawn| if color == Color::White { 7 - pawn.rank() } else { pawn.rank() });
                side.to_promote = ranks_left.map(|ranks| ranks.min(5)).chain(side.to_promote).min();
            }
        }
        Prospects(sides)
    }

    /// The share of the count, `plies` below the level, that so many samples could have missed.
    pub fn unseen_share(&self, plies: u8, samples: u64) -> f64 {
        let gain = |(Side { moves, to_promote }, turns): (Side, u8)| {
            let turns_with_queen = to_promote.map_or(0, |needed| turns.saturating_sub(needed));
            (1.0 + QUEEN_MOVES / moves).powi(turns_with_queen.into()) - 1.0
        };
        let most = self.0.into_iter().zip([plies.div_ceil(2), plies / 2]).map(gain).fold(0.0, f64::max);
        most * WELL_MET / samples as f64
    }
}
