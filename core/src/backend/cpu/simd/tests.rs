//! Every instruction set that this machine has, against the reference and against making moves.

use super::count::other_moves;
use super::expand::{Sorting, expand};
use super::harmless::NullMove;
use super::lanes::{Lanes, Scalar};
use super::legality::Legality;
use super::{Block, FILL, InstructionSet, TwoPlies};
use crate::chess::{Position, random};
use crate::frontier::Packed;
use crate::notation::fen;
use crate::reference;

const MOST_MOVES: &str = "kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1";

fn block_of(positions: &[Position]) -> Block {
    let mut block = Block::default();
    block.fill(positions.iter().map(Packed::from));
    block
}

fn positions(seed: u64, count: usize) -> Vec<Position> {
    std::iter::repeat_n(fen::position(MOST_MOVES), 9).chain(random::assorted(seed)).take(count).collect()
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

fn number(lane: Scalar) -> u64 {
    let mut value = [0];
    lane.store(&mut value);
    value[0]
}

/// Errors here could cancel in a total, so each move is looked at alone.
#[test]
fn each_skipped_or_harmless_move_leaves_the_replies_that_making_it_gives() {
    let (mut parent, mut harmless, mut others) = (Block::default(), Block::default(), Block::default());
    let (mut skipped_moves, mut harmless_moves) = (0, 0);
    for position in random::assorted(24).take(2_000_000) {
        parent.fill([Packed::from(&position)].into_iter());
        let boards = parent.load::<Scalar>((), 0);
        let pass = NullMove::of(&boards);
        harmless.clear();
        others.clear();
        let sorting = Sorting { calm: pass.calm, harmless: &mut harmless };
        let tally = expand(&boards, Scalar::splat((), 0), &mut others, Some(sorting));
        if number(tally.skipped + tally.harmless) == 0 {
            continue;
        }

        let made: Vec<Packed> = others.iter().map(|(child, _)| child.canonical()).collect();
        let skipped_before = skipped_moves;
        for played in position.legal_moves() {
            let child = position.after(played);
            let packed = Packed::from(&child);
            let replies = if made.contains(&packed) {
                continue;
            } else if let Some(index) = harmless.iter().position(|(other, _)| other == packed) {
                harmless_moves += 1;
                let boards = harmless.load::<Scalar>((), index);
                pass.king_replies + other_moves(&boards, &Legality::without_check_or_pin(&boards))
            } else {
                skipped_moves += 1;
                pass.replies
            };
            assert_eq!(
                number(replies),
                u64::from(child.count_legal_moves()),
                "{played:?} in {}",
                fen::write(&position)
            );
        }
        assert_eq!(skipped_moves - skipped_before, number(tally.skipped), "{}", fen::write(&position));
    }
    assert!(skipped_moves > 5_000_000 && harmless_moves > 5_000_000, "only {skipped_moves} and {harmless_moves}");
}
