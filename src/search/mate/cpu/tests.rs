use super::node::PackedBoard;
use super::{Allowance, Table};
use crate::chess::{Position, random};
use crate::frontier::Packed;

fn node(position: &Position) -> PackedBoard {
    PackedBoard(Packed::from(position))
}

fn moves_of(node: &PackedBoard) -> Vec<crate::chess::Move> {
    let mut moves = Vec::new();
    node.any_move(|played| {
        moves.push(played);
        false
    });
    moves.sort();
    moves
}

#[test]
fn moves_and_their_results_match_the_rules() {
    for position in random::assorted(71).take(6000) {
        let (parent, upright) = (node(&position), Packed::from(&position).unpack());
        let mut expected = upright.legal_moves().to_vec();
        expected.sort();
        assert_eq!(moves_of(&parent), expected, "{upright:?}");
        for played in expected {
            let (child, expected) = (parent.after(played), upright.after(played));
            assert_eq!(Packed::from(&child.0.unpack()), Packed::from(&expected));
            assert_eq!(child.count_moves(), expected.count_legal_moves());
        }
    }
}

#[test]
fn a_move_from_another_position_is_taken_only_where_it_is_legal() {
    let nodes: Vec<PackedBoard> = random::assorted(72).take(6000).map(|position| node(&position)).collect();
    let mut taken = 0;
    for pair in nodes.windows(2) {
        let legal = moves_of(&pair[1]);
        for played in moves_of(&pair[0]).into_iter().filter(|&played| pair[1].after_if_legal(played).is_some()) {
            assert!(legal.contains(&played));
            taken += 1;
        }
    }
    assert!(taken > 1000);
}

#[test]
fn the_pruned_mate_in_one_misses_nothing() {
    let mut mates = 0;
    for position in random::assorted(73).take(150_000) {
        let expected = position.legal_moves().iter().any(|&played| position.after(played).is_checkmate());
        assert_eq!(node(&position).mates_in_one(), expected, "{}", crate::notation::fen::write(&position));
        mates += usize::from(expected);
    }
    assert!(mates > 3000, "{mates}");
}

#[test]
fn bounds_are_kept_apart_for_attacker_and_defender() {
    let memory = Allowance::new(1 << 20);
    let table = Table::new(&memory, 1);
    let start = node(&Position::start());
    table.record(&start, 5, false);
    table.record(&start, 9, true);
    let answers = [3, 4, 5, 7, 9, 10, 11].map(|plies| table.answer(&start, plies));
    assert_eq!(answers, [Some(false), None, Some(false), None, Some(true), None, Some(true)]);
}
