use super::finder::{Finder, Outcome};
use super::node::PackedBoard;
use super::sieve::Tries;
use super::{Allowance, Table};
use crate::chess::{Move, MoveKind, Position, random};
use crate::frontier::Packed;

fn node(position: &Position) -> PackedBoard {
    position.into()
}

fn moves_of(node: &PackedBoard) -> Vec<Move> {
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

#[test]
fn the_sieve_drops_only_tries_that_its_defence_refutes() {
    let (mut tries, mut dropped, mut kept_mates) = (Tries::default(), 0, 0);
    for position in random::assorted(84).filter(|position| !position.is_check()).take(6000) {
        let parent = node(&position);
        let (passed, mut legal) = (parent.after_pass(), moves_of(&parent));
        legal.retain(|played| !matches!(played.kind, MoveKind::Castle | MoveKind::EnPassant));
        for defence in moves_of(&passed) {
            tries.list(&parent);
            if !tries.sift(&passed, defence) {
                continue;
            }
            let kept: Vec<_> = std::iter::from_fn(|| tries.take()).collect();
            for &played in &legal {
                let end = parent.after(played).after_if_legal(defence);
                if kept.iter().any(|set| set.from == played.from && set.targets.contains(played.to)) {
                    kept_mates += usize::from(end.is_some_and(|end| end.mates_in_one()));
                } else {
                    assert!(
                        end.is_some_and(|end| !end.mates_in_one()),
                        "{:?} {played:?} {defence:?}",
                        parent.0.unpack()
                    );
                    dropped += 1;
                }
            }
        }
    }
    assert!(dropped > 500_000 && kept_mates > 5000, "{dropped} {kept_mates}");
}

#[test]
fn a_full_finder_says_so_and_gives_its_memory_back() {
    let memory = Allowance::new(1 << 18);
    let table = Table::new(&memory, 1);
    let mut finder = Finder::new(&table);
    assert!(matches!(finder.work(&node(&Position::start()), 41, 1 << 30), Outcome::Full));
    drop(finder);
    drop(table);
    assert_eq!(memory.left(), 1 << 18);
}
