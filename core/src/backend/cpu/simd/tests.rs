//! Every instruction set that this machine has, against the reference and against making moves.

use super::{Block, FILL, InstructionSet, TwoPlies};
use crate::backend::Stats;
use crate::chess::{Position, random};
use crate::frontier::Packed;
use crate::notation::fen;
use crate::reference;

/// Sixteen pieces can go to d4.
const CROWDED_SQUARE: &str = "6k1/5ppp/2N1N3/1NBRBN2/2R1R3/1NBRBN2/2N1N3/7K w - - 0 1";
const MOST_MOVES: &str = "kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1";

fn block_of(positions: &[Position]) -> Block {
    let mut block = Block::default();
    block.fill(positions.iter().map(Packed::from));
    block
}

fn positions(seed: u64, count: usize) -> Vec<Position> {
    let extremes = std::iter::repeat_n(MOST_MOVES, 9).chain([CROWDED_SQUARE]).map(fen::position);
    extremes.chain(random::assorted(seed)).take(count).collect()
}

#[test]
fn children_are_those_of_the_host_generator() {
    let mut children = Block::default();
    // An odd length leaves idle lanes in the last vector.
    for positions in positions(21, 40_000).chunks(FILL - 3) {
        let parents = block_of(positions);
        let expected_of = |position: &Position| {
            let mut all: Vec<_> = position.legal_moves().iter().map(|&m| Packed::from(&position.after(m))).collect();
            all.sort();
            all
        };
        let expected: Vec<_> = positions.iter().map(expected_of).collect();
        for set in InstructionSet::available() {
            let mut found = vec![Vec::new(); positions.len()];
            let mut next = 0;
            while next < parents.len() {
                next = set.kernels.expand(&parents, next, &mut children);
                children.iter().for_each(|(child, parent)| found[parent].push(child.canonical()));
            }
            for ((found, expected), position) in found.iter_mut().zip(&expected).zip(positions) {
                found.sort();
                assert_eq!(found, expected, "{} on {}", set.name, fen::write(position));
            }
        }
    }
}

#[test]
fn equal_shares_of_the_choices_play_each_move() {
    let (mut parents, mut children) = (Block::default(), Block::default());
    for position in positions(26, 10_000) {
        let mut expected: Vec<_> = position.legal_moves().iter().map(|&m| Packed::from(&position.after(m))).collect();
        expected.sort();
        let moves = expected.len();
        if moves > FILL {
            continue;
        }
        parents.fill(std::iter::repeat_n(Packed::from(&position), moves.max(1)));
        let mut first_order = None;
        for set in InstructionSet::available() {
            let share = u64::MAX / moves.max(1) as u64;
            let mut choices = std::array::from_fn(|index| share.wrapping_mul(index as u64).wrapping_add(share >> 20));
            set.kernels.play_one(&parents, &mut choices, &mut children);
            assert!(choices[..parents.len()].iter().all(|&count| count == moves as u64));
            let mut found: Vec<_> = children.iter().map(|(child, parent)| (parent, child.canonical())).collect();
            found.sort();
            assert_eq!(first_order.get_or_insert(found.clone()), &found, "{} on {}", set.name, fen::write(&position));
            let mut found: Vec<_> = found.into_iter().map(|(_, child)| child).collect();
            found.sort();
            assert_eq!(found, expected, "{} on {}", set.name, fen::write(&position));
        }
    }
}

fn assert_two_plies(positions: &[Position], oracle: impl Fn(&Position) -> (u64, u64)) {
    let (mut children, mut counts) = (Default::default(), TwoPlies::default());
    for positions in positions.chunks(FILL - 3) {
        let parents = block_of(positions);
        let expected: Vec<_> = positions.iter().map(&oracle).collect();
        for set in InstructionSet::available() {
            set.kernels.two_plies(&parents, &mut children, &mut counts);
            for (index, position) in positions.iter().enumerate() {
                let found = (counts.moves[index], counts.replies[index]);
                assert_eq!(found, expected[index], "{} on {}", set.name, fen::write(position));
            }
        }
    }
}

#[test]
fn kinds_of_move_match_the_reference() {
    let (mut children, mut kinds) = (Block::default(), Vec::new());
    for positions in positions(29, 100_000).chunks(FILL - 3) {
        let expected = Vec::from_iter(positions.iter().map(|position| Stats::by_reference(&position.into())));
        for set in InstructionSet::available() {
            set.kernels.kinds(&block_of(positions), &mut children, &mut kinds);
            for (index, position) in positions.iter().enumerate() {
                assert_eq!(kinds[index].stats(), expected[index], "{} on {}", set.name, fen::write(position));
            }
        }
    }
}

#[test]
fn two_plies_match_the_reference() {
    let oracle = |position: &Position| (reference::perft(position, 1) as u64, reference::perft(position, 2) as u64);
    assert_two_plies(&positions(22, 20_000), oracle);
}

#[test]
fn two_plies_match_the_host_generator() {
    assert_two_plies(&positions(23, 300_000), |position| {
        let moves = position.legal_moves();
        (moves.len() as u64, moves.iter().map(|&m| u64::from(position.after(m).count_legal_moves())).sum())
    });
}
