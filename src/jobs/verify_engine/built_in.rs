//! The suite for a user who has nothing but an engine.

use super::Case;
use crate::chess::CastlingMode;
use crate::input::Entry;
use crate::jobs::generate::{self, Variant, rare_positions};
use crate::notation::{fen, named};

const ORIGIN: &str = "built-in";
const SEED: u64 = 1;
const STANDARD_POSITIONS: usize = 350;
const CHESS960_POSITIONS: usize = 60;

/// Each position is counted as deep as a number of nodes allows.
const NODES_FOR_RARE: u128 = 15_000;
const NODES_FOR_OTHERS: u128 = 200_000;
const DEEPEST: u8 = 6;

/// A right that should have been lost may only show when a king or a rook is back in its place,
/// four or five plies on. These have few enough moves to go that deep.
const LONG_MEMORIES: [(&str, &str); 8] = [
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
/// `depth` replaces the depths that the suite would choose.
pub fn suite(with_chess960: bool, depth: Option<u8>) -> Vec<Entry<Case>> {
    let rare = rare_positions(SEED, Variant::Standard).take(STANDARD_POSITIONS);
    let written = LONG_MEMORIES.into_iter().chain(named::POSITIONS);
    let written =
        written.filter_map(|(name, text)| Some((name, fen::parse(text, CastlingMode::Standard).ok()?.0.into())));
    let shuffled = rare_positions(SEED, Variant::DoubleChess960).filter(|(_, posed)| posed.position.is_chess960());
    let shuffled = shuffled.take(if with_chess960 { CHESS960_POSITIONS } else { 0 });

    let positions = (rare.map(|item| (item, NODES_FOR_RARE)))
        .chain(written.map(|item| (item, NODES_FOR_OTHERS)))
        .chain(shuffled.map(|item| (item, NODES_FOR_RARE)));
    let entries = (1..).zip(positions).map(|(line, ((name, position), nodes))| {
        let most_nodes = depth.is_none().then_some(nodes);
        let case = |record| Case { most_nodes, ..Case::of(record, depth.unwrap_or(DEEPEST)) };
        generate::entry(ORIGIN, line, Some(name), position).map(case)
    });
    entries.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_is_there_and_chess960_only_on_request() {
        let is_chess960 = |entry: &&Entry<Case>| entry.source.position.unwrap().is_chess960();
        let standard = suite(false, None);
        assert_eq!(standard.len(), STANDARD_POSITIONS + LONG_MEMORIES.len() + named::POSITIONS.len());
        assert_eq!(standard.iter().filter(is_chess960).count(), 0);
        assert_eq!(suite(true, None).iter().filter(is_chess960).count(), CHESS960_POSITIONS);
    }
}
