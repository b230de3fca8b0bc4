//! Games of random moves that no rule ends, so that any engine must play them to the last move.

use crate::chess::random::Rng;
use crate::chess::{Move, MoveKind, Position, Role};
use crate::diagnosis::question::Question;

/// From this halfmove clock on, a move that resets it is sought.
const LATE_CLOCK: u32 = 50;
const TRIES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    SpecialMoves,
    /// The pawns hurry, and capture to pass each other.
    Promotions,
}

/// A game of `plies` from `start`, or the longest of a few tries.
pub fn play(start: Position, plies: usize, aim: Aim, rng: &mut Rng) -> Question {
    let mut moves = Vec::new();
    for _ in 0..TRIES {
        if moves.len() < plies {
            moves = std::cmp::max_by_key(moves, one_game(start, plies, aim, rng), Vec::len);
        }
    }
    Question { start: start.into(), moves, depth: 1 }
}

fn one_game(start: Position, plies: usize, aim: Aim, rng: &mut Rng) -> Vec<Move> {
    let (mut position, mut moves, mut seen) = (start, Vec::new(), Vec::new());
    while moves.len() < plies {
        if position.halfmove_clock() == 0 {
            seen.clear();
        }
        seen.push(position);
        let goes_on = |after: Position| {
            let is_drawn = after.halfmove_clock() >= 99 || after.board().has_insufficient_material();
            !is_drawn && after.has_legal_move() && !seen.iter().any(|before| before.repeats(&after))
        };
        let mut choices = position.legal_moves().to_vec();
        choices.sort_by_cached_key(|&played| rng.below(1 << 20) / weight(&position, played, aim));
        let Some(played) = choices.into_iter().find(|&played| goes_on(position.after(played))) else { break };
        moves.push(played);
        position = position.after(played);
    }
    moves
}

/// Captures are rare, so that the board stays crowded.
fn weight(position: &Position, played: Move, aim: Aim) -> usize {
    let (is_pawn, victim) = (played.role == Role::Pawn, position.captured_by(played));
    let gives_up_a_right =
        position.castling_rooks().contains(played.from) || played.role == Role::King && position.castling_rooks().any();
    match played.kind {
        MoveKind::Castle | MoveKind::EnPassant => 3000,
        MoveKind::Promotion(_) => 300,
        _ if position.halfmove_clock() >= LATE_CLOCK && (is_pawn || victim.is_some()) => 300,
        _ if is_pawn && aim == Aim::Promotions && victim != Some(Role::Pawn) => 400,
        _ if victim.is_some() || gives_up_a_right => 1,
        _ => 30,
    }
}
