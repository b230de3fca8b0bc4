//! The reference, the host generator and cozy-chess, move by move.

use super::Mailbox;
use crate::chess::{Move, Position, random};
use crate::notation::fen;
use crate::notation::uci::{self, CastlingStyle};

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    items
}

fn reference_moves(board: &Mailbox) -> Vec<Move> {
    sorted(board.successors().into_iter().map(|(played, _)| played))
}

#[test]
fn host_generator_agrees_on_moves_and_on_the_moves_after_them() {
    for position in random::assorted(11).take(20_000) {
        let board = Mailbox::from(&position);
        assert_eq!(sorted(position.legal_moves()), reference_moves(&board), "{}", fen::write(&position));
        assert_eq!(position.count_legal_moves() as usize, position.legal_moves().len());
        assert_eq!(sorted(position.checkers()), sorted(board.checkers()));
        for (played, child) in board.successors() {
            let replies = sorted(position.after(played).legal_moves());
            assert_eq!(replies, reference_moves(&child), "{} after {played:?}", fen::write(&position));
        }
    }
}

/// Cozy-chess refuses many unreachable positions.
fn cozy_moves(position: &Position) -> Option<Vec<String>> {
    let board = cozy_chess::Board::from_fen(&fen::write(position), position.is_chess960()).ok()?;
    let mut moves = Vec::new();
    board.generate_moves(|set| {
        moves.extend(set.into_iter().map(|played| played.to_string()));
        false
    });
    Some(sorted(moves))
}

#[test]
fn cozy_chess_agrees_on_moves() {
    let mut compared = 0;
    for position in random::assorted(12).take(100_000) {
        let Some(theirs) = cozy_moves(&position) else { continue };
        let ours = reference_moves(&Mailbox::from(&position));
        let ours = sorted(ours.into_iter().map(|played| uci::write(played, CastlingStyle::KingTakesRook)));
        assert_eq!(ours, theirs, "{}", fen::write(&position));
        compared += 1;
    }
    assert!(compared > 80_000, "only {compared} positions were compared");
}
