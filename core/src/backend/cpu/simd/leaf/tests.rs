//! Errors in the sums could cancel in a total, so each move is looked at alone.

use super::Leaf;
use crate::backend::cpu::simd::block::Block;
use crate::backend::cpu::simd::lanes::{Lanes, Scalar};
use crate::backend::cpu::simd::make::MoveMaker;
use crate::chess::{Color, MoveKind, Square, random};
use crate::frontier::Packed;
use crate::notation::fen;

fn number(lane: Scalar) -> u64 {
    let mut value = [0];
    lane.store(&mut value);
    value[0]
}

fn assert_summed_moves(seed: u64, positions: usize) {
    let (mut parent, mut children) = (Block::default(), Block::default());
    let (mut summed, mut made) = (0, 0);
    for position in random::assorted(seed).take(positions) {
        parent.fill([Packed::from(&position)].into_iter());
        let boards = parent.load::<Scalar>((), 0);
        let leaf = Leaf::of(&boards);
        let flip = if position.turn() == Color::White { 0 } else { 56 };
        let lane = |square: Square| Scalar::splat((), 1 << (square.index() ^ flip));
        for played in position.legal_moves() {
            children.clear();
            let mut maker = MoveMaker::new(&boards, Scalar::splat((), 0), &mut children);
            let (moves, replies) = leaf.count(lane(played.from), lane(played.to), &mut maker);
            let expected = if children.is_empty() {
                summed += 1;
                (1, position.after(played).count_legal_moves().into())
            } else {
                made += 1;
                (if matches!(played.kind, MoveKind::Promotion(_)) { 4 } else { 1 }, 0)
            };
            assert_eq!((number(moves), number(replies)), expected, "{played:?} in {}", fen::write(&position));
        }
    }
    assert!(summed > 2 * made, "only {summed} moves were summed, and {made} made");
}

#[test]
fn each_summed_move_has_the_replies_that_making_it_gives() {
    std::thread::scope(|scope| {
        for seed in [24, 25] {
            scope.spawn(move || assert_summed_moves(seed, 1_000_000));
        }
    });
}
