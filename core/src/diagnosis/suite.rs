//! The suite for a user who has nothing but an engine.

use super::generator::Oracle;
use super::question::StatedPosition;
use super::rare::{Variant, rare_positions};
use crate::backend::{Stop, Watch};
use crate::chess::{CastlingMode, Position};
use crate::notation::{fen, named};

const SEED: u64 = 1;
const STANDARD_POSITIONS: usize = 350;
const CHESS960_POSITIONS: usize = 60;

/// Each position is counted as deep as a number of nodes allows.
const NODES_FOR_RARE: u128 = 15_000;
const NODES_FOR_OTHERS: u128 = 200_000;
pub const DEEPEST: u8 = 6;

/// A right that should have been lost may only show when a king or a rook is back in its place,
/// four or five plies on. These have few enough moves to go that deep.
const LOST_RIGHTS: [(&str, &str); 8] = [
    ("rook captured and replaced", "k7/8/8/8/8/6n1/7R/4K2R b K - 0 1"),
    ("rook captured and replaced", "7k/8/8/8/8/1n6/R7/R3K3 b Q - 0 1"),
    ("rook captured and replaced", "4k2r/7r/6N1/8/8/8/8/K7 w k - 0 1"),
    ("rook captured and replaced", "r3k3/r7/1N6/8/8/8/8/7K w q - 0 1"),
    ("king or rook returns", "k7/8/8/8/8/7p/7P/4K2R w K - 0 1"),
    ("king or rook returns", "7k/8/8/8/8/p7/P7/R3K3 w Q - 0 1"),
    ("king or rook returns", "4k2r/7p/7P/8/8/8/8/K7 b k - 0 1"),
    ("king or rook returns", "r3k3/p7/P7/8/8/8/8/7K b q - 0 1"),
];

/// Sparse positions come first, because a fault costs least to trace in them.
/// Each comes with its theme, and with the most nodes that are counted in it.
pub fn positions(with_chess960: bool) -> impl Iterator<Item = ((&'static str, StatedPosition), u128)> {
    let rare = rare_positions(SEED, Variant::Standard).take(STANDARD_POSITIONS);
    let written = LOST_RIGHTS.into_iter().chain(named::POSITIONS);
    let written =
        written.filter_map(|(name, text)| Some((name, fen::parse(text, CastlingMode::Standard).ok()?.0.into())));
    let shuffled = rare_positions(SEED, Variant::DoubleChess960).filter(|(_, stated)| stated.position.is_chess960());
    let shuffled = shuffled.take(if with_chess960 { CHESS960_POSITIONS } else { 0 });

    (rare.map(|item| (item, NODES_FOR_RARE)))
        .chain(written.map(|item| (item, NODES_FOR_OTHERS)))
        .chain(shuffled.map(|item| (item, NODES_FOR_RARE)))
}

/// Our counts from depth 1 on, for as long as `is_wanted` says so of a depth and its count.
pub fn counts(
    position: &Position,
    deepest: u8,
    is_wanted: impl Fn(u8, u128) -> bool,
    oracle: &dyn Oracle,
    watch: &Watch,
) -> Result<Vec<(u8, u128)>, Stop> {
    let counts = (1..=deepest).map(|depth| Ok((depth, oracle.nodes(position, depth, watch)?)));
    counts.take_while(|count| count.as_ref().map_or(true, |&(depth, nodes)| is_wanted(depth, nodes))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_is_there_and_chess960_only_on_request() {
        let chess960 = |asked| positions(asked).filter(|((_, stated), _)| stated.position.is_chess960()).count();
        assert_eq!(positions(false).count(), STANDARD_POSITIONS + LOST_RIGHTS.len() + named::POSITIONS.len());
        assert_eq!((chess960(false), chess960(true)), (0, CHESS960_POSITIONS));
    }
}
