//! The tree that a search to a fixed depth is the minimax value of.
//!
//! Nothing here depends on a window or on the order of moves, so alpha-beta and the full-width
//! search of `shaders/analysis/search_expand.wgsl` must arrive at the same value.

use super::eval::evaluate;
use super::order::{Ranked, WORTH, gain, noisy_targets};
use super::thought::{INFINITE, MATE};
use crate::chess::{Bitboard, Move, Position, Role, Square};

/// For this many plies past the depth any sound capture is tried and every check is answered.
/// After them only the exchange on one square is played out, to its end.
pub const CAPTURE_PLIES: i32 = 2;

/// A position in the tree, below the root.
pub struct ExactNode<'a> {
    pub position: &'a Position,
    /// The positions above it, the root first.
    pub path: &'a [Position],
    /// Where the move that led here ended.
    pub last_target: Square,
    /// The plies left to the depth; negative past it.
    pub depth: i32,
}

impl ExactNode<'_> {
    /// Puts the moves to be searched in `children`, and returns what the node is worth without them.
    pub fn open(&self, children: &mut Ranked) -> i32 {
        let position = self.position;
        let mated = self.path.len() as i32 - MATE;
        if self.is_drawn() {
            return if position.is_checkmate() { mated } else { 0 };
        }
        let is_full_width = self.depth > 0 || self.depth > -CAPTURE_PLIES && position.is_check();
        let can_move =
            children.gather(position, |set| if is_full_width { Bitboard::FULL } else { noisy_targets(position, set) });
        if !can_move {
            return if position.is_check() { mated } else { 0 };
        }
        if is_full_width {
            return -INFINITE;
        }
        children.moves.retain(|played| played.promotion().is_none_or(|role| role == Role::Queen));
        if self.depth > -CAPTURE_PLIES {
            children.moves.retain(|played| played.to == self.last_target || is_sound(position, *played));
        } else {
            let recaptures = children.moves.iter().copied().filter(|played| played.to == self.last_target);
            let from_own_side = |square: Square| (position.turn().rank(square.rank()), square.file());
            let cheapest = recaptures.min_by_key(|played| (played.role, from_own_side(played.from)));
            children.moves.retain(|played| Some(*played) == cheapest);
        }
        evaluate(position)
    }

    /// One repetition is a draw: whoever chose it can choose it again.
    fn is_drawn(&self) -> bool {
        let clock = self.position.halfmove_clock() as usize;
        clock >= 100
            || self.position.board().has_insufficient_material()
            || self.path.iter().rev().take(clock).any(|earlier| earlier.repeats(self.position))
    }
}

/// A pawn's capture or promotion, or the capture of a piece that is worth as much or is unguarded.
fn is_sound(position: &Position, played: Move) -> bool {
    let board = position.board();
    gain(position, played) >= WORTH[played.role.index()]
        || board.attackers(played.to, !position.turn(), board.occupied()).is_empty()
}
