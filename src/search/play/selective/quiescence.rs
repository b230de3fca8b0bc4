//! Past the depth: captures, a first ply of checks, and the answers to checks.

use super::searcher::{MAX_PLY, Searcher};
use super::table::{Bound, Stored};
use crate::chess::{Bitboard, Piece, Position, Role, attacks};
use crate::search::play::eval::evaluate;
use crate::search::play::order::{Ranked, capture_rank, exchange_wins, gain, noisy_targets};
use crate::search::play::thought::{INFINITE, MATE, MATE_BOUND};

/// What a capture may win besides the piece.
const POSITIONAL_MARGIN: i32 = 150;

impl Searcher {
    /// `depth` is 0 at the first ply and -1 after it.
    pub(super) fn quiesce(&mut self, position: &Position, ply: usize, depth: i32, alpha: i32, beta: i32) -> i32 {
        if self.enter(position, ply) | self.is_spent() {
            return 0;
        }
        if ply >= MAX_PLY {
            return evaluate(position);
        }
        let (key, is_check) = (self.frames[ply].key, position.is_check());
        let stored = self.table.get(key, ply);
        let evaluation = match stored {
            Some(stored) if beta - alpha == 1 && i32::from(stored.depth) >= depth && stored.settles(alpha, beta) => {
                return stored.value.into();
            }
            _ if is_check => -INFINITE,
            Some(stored) => stored.evaluation.into(),
            None => evaluate(position),
        };
        if evaluation >= beta {
            return evaluation;
        }
        let mut moves = Ranked::default();
        if !gather_forcing(position, depth == 0, &mut moves) {
            return if is_check { ply as i32 - MATE } else { 0 };
        }
        let hint = stored.and_then(|stored| stored.best);
        moves.rank(|played| if hint == Some(played) { i32::MAX } else { capture_rank(gain(position, played), played) });

        let (mut best, mut best_move) = (evaluation, None);
        while let Some(played) = moves.take_best() {
            let floor = alpha.max(best);
            let is_underpromotion = played.promotion().is_some_and(|role| role != Role::Queen);
            if best > -MATE_BOUND && (is_underpromotion || !exchange_wins(position, played, 0)) {
                continue;
            }
            let child = position.after(played);
            if !is_check && !child.is_check() && evaluation + gain(position, played) + POSITIONAL_MARGIN <= floor {
                continue;
            }
            self.frames[ply].played = Some(played);
            let value = -self.quiesce(&child, ply + 1, -1, -beta, -floor);
            best = best.max(value);
            if value > floor {
                best_move = Some(played);
                if beta - alpha > 1 {
                    self.extend_line(ply, played);
                }
            }
            if value >= beta {
                break;
            }
        }
        self.table.put(key, ply, Stored::new(best_move, best, evaluation, depth, Bound::of(best, alpha, beta)));
        best
    }
}

/// Returns whether there is any legal move.
#[inline]
fn gather_forcing(position: &Position, with_checks: bool, moves: &mut Ranked) -> bool {
    let (them, occupied) = (!position.turn(), position.board().occupied());
    let checking = |role| match role {
        Role::King => Bitboard::EMPTY,
        _ => attacks::of(Piece { color: them, role }, position.king(them), occupied),
    };
    moves.gather(position, |set| match (position.is_check(), with_checks) {
        (true, _) => Bitboard::FULL,
        (false, true) => noisy_targets(position, set) | checking(set.role),
        (false, false) => noisy_targets(position, set),
    })
}
