//! The evaluation: a few rules of thumb with round weights, the same for both colours.
//!
//! `shaders/analysis/search_eval.wgsl` computes the same number from the same weights.

use std::ops::{Add, AddAssign, Mul, Sub};

use crate::chess::{Bitboard, Board, Color, Piece, Position, Role, Square, attacks};

/// Centipawns in the middlegame and in the endgame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weight(pub i32, pub i32);

/// By role, like the three that follow.
pub const MATERIAL: [Weight; 6] =
    [Weight(85, 105), Weight(300, 290), Weight(320, 310), Weight(460, 520), Weight(980, 980), Weight(0, 0)];
/// For each step away from the edges.
pub const CENTRE: [Weight; 6] = [Weight(4, 0), Weight(7, 6), Weight(3, 3), Weight(1, 0), Weight(0, 5), Weight(-12, 10)];
/// For each square reached that no enemy pawn guards.
pub const MOBILITY: [Weight; 6] = [Weight(0, 0), Weight(5, 4), Weight(5, 4), Weight(3, 4), Weight(1, 3), Weight(0, 0)];
/// For bearing on the enemy king's neighbourhood. The sum counts as its square.
pub const PRESSURE: [i32; 6] = [0, 4, 3, 4, 5, 0];
pub const MAX_PRESSURE: i32 = 36;
/// Times the square of the ranks gained, and half of that while something is in the way.
pub const PASSED_PAWN: Weight = Weight(1, 3);
/// Times the ranks gained, for each step that our king is nearer than theirs.
pub const KING_PROXIMITY: Weight = Weight(0, 3);
pub const ISOLATED_PAWN: Weight = Weight(-10, -12);
pub const SHELTER_PAWN: Weight = Weight(12, 0);
pub const ROOK_ON_OPEN_FILE: Weight = Weight(20, 8);
pub const BISHOP_PAIR: Weight = Weight(30, 50);
pub const PAWN_THREAT: Weight = Weight(40, 30);
pub const TEMPO: i32 = 12;
/// Minor pieces count 1, rooks 2 and queens 4; from this sum up it is all middlegame.
pub const FULL_PHASE: i32 = 24;
/// Without pawns a smaller lead seldom wins.
pub const WINNING_LEAD: i32 = 420;
/// Keeps surplus material clear of the values that mean mate.
pub const MAX_EVALUATION: i32 = 20_000;

/// Centipawns for the side to move.
pub fn evaluate(position: &Position) -> i32 {
    let (board, us) = (position.board(), position.turn());
    let (white, black) = (side(position, Color::White), side(position, Color::Black));
    let Weight(middlegame, endgame) = if us == Color::White { white - black } else { black - white };
    let minors = board.by_role(Role::Knight) | board.by_role(Role::Bishop);
    let phase = count(minors) + 2 * count(board.by_role(Role::Rook)) + 4 * count(board.by_role(Role::Queen));
    let phase = phase.min(FULL_PHASE);
    let lead = (middlegame * phase + endgame * (FULL_PHASE - phase)) / FULL_PHASE;
    let leader = if lead > 0 { us } else { !us };
    let is_drawish = board.pieces(leader, Role::Pawn).is_empty() && lead.abs() < WINNING_LEAD;
    ((if is_drawish { lead / 4 } else { lead }) + TEMPO).clamp(-MAX_EVALUATION, MAX_EVALUATION)
}

#[inline(always)]
fn side(position: &Position, us: Color) -> Weight {
    let board = position.board();
    let (king, pawns) = (position.king(us), board.pieces(us, Role::Pawn));
    let front = (Bitboard::of(king) | Bitboard::of(king).sideways()).forward(us);
    let their_pieces = board.by_color(!us) & !board.by_role(Role::Pawn) & !board.by_role(Role::King);
    pawn_structure(position, us)
        + activity(board, us, position.king(!us))
        + CENTRE[Role::King.index()] * centrality(king)
        + SHELTER_PAWN * count((front | front.forward(us)) & pawns).min(3)
        + PAWN_THREAT * count(pawns.forward(us).sideways() & their_pieces)
        + ROOK_ON_OPEN_FILE * count(board.pieces(us, Role::Rook) & !files_of(pawns))
        + BISHOP_PAIR * i32::from(board.pieces(us, Role::Bishop).has_several())
}

#[inline(always)]
fn pawn_structure(position: &Position, us: Color) -> Weight {
    let board = position.board();
    let (pawns, theirs) = (board.pieces(us, Role::Pawn), board.pieces(!us, Role::Pawn));
    let mut sum = ISOLATED_PAWN * count(pawns & !files_of(pawns).sideways());
    for pawn in pawns {
        sum += MATERIAL[Role::Pawn.index()] + CENTRE[Role::Pawn.index()] * centrality(pawn);
    }
    for pawn in pawns & !ahead_of(theirs | theirs.sideways(), !us) {
        let gained = i32::from(us.rank(pawn.rank())) - 1;
        let stop = Square::at(pawn.file(), us.rank(us.rank(pawn.rank()) + 1));
        sum += PASSED_PAWN * (gained * gained * if board.occupied().contains(stop) { 1 } else { 2 });
        sum += KING_PROXIMITY * (gained * (distance(position.king(!us), stop) - distance(position.king(us), stop)));
    }
    sum
}

/// The pieces' worth, their freedom and their pressure on `their_king`.
#[inline(always)]
fn activity(board: &Board, us: Color, their_king: Square) -> Weight {
    let free = !(board.pieces(!us, Role::Pawn).forward(!us).sideways() | board.pieces(us, Role::Pawn));
    let zone = attacks::king(their_king);
    let (mut sum, mut pressure) = (Weight::default(), 0);
    for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
        for square in board.pieces(us, role) {
            let reach = attacks::of(Piece { color: us, role }, square, board.occupied());
            let index = role.index();
            sum += MATERIAL[index] + CENTRE[index] * centrality(square) + MOBILITY[index] * count(reach & free);
            if (reach & zone).any() {
                pressure += PRESSURE[index] + count(reach & zone);
            }
        }
    }
    let pressure = pressure.min(MAX_PRESSURE);
    let divisor = if board.pieces(us, Role::Queen).any() { 2 } else { 6 };
    sum + Weight(pressure * pressure / divisor, pressure)
}

#[inline]
fn count(squares: Bitboard) -> i32 {
    squares.len() as i32
}

/// From 0 in a corner to 6 in the centre.
#[inline]
fn centrality(square: Square) -> i32 {
    i32::from(square.file().min(7 - square.file()) + square.rank().min(7 - square.rank()))
}

#[inline]
fn distance(one: Square, other: Square) -> i32 {
    one.file().abs_diff(other.file()).max(one.rank().abs_diff(other.rank())).into()
}

/// The squares that pawns of `color` on `squares` have before them.
#[inline]
fn ahead_of(squares: Bitboard, color: Color) -> Bitboard {
    let spread = |set: u64, bits: u32| set | if color == Color::White { set << bits } else { set >> bits };
    Bitboard([8, 16, 32].into_iter().fold(squares.forward(color).0, spread))
}

#[inline]
fn files_of(squares: Bitboard) -> Bitboard {
    squares | ahead_of(squares, Color::White) | ahead_of(squares, Color::Black)
}

impl Add for Weight {
    type Output = Weight;

    #[inline]
    fn add(self, other: Weight) -> Weight {
        Weight(self.0 + other.0, self.1 + other.1)
    }
}

impl AddAssign for Weight {
    #[inline]
    fn add_assign(&mut self, other: Weight) {
        *self = *self + other;
    }
}

impl Sub for Weight {
    type Output = Weight;

    #[inline]
    fn sub(self, other: Weight) -> Weight {
        Weight(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul<i32> for Weight {
    type Output = Weight;

    #[inline]
    fn mul(self, times: i32) -> Weight {
        Weight(self.0 * times, self.1 * times)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::random;
    use crate::frontier::Packed;

    #[test]
    fn colours_are_treated_alike() {
        for position in random::assorted(5).take(5000) {
            assert_eq!(evaluate(&position), evaluate(&Packed::from(&position).unpack()));
        }
        assert_eq!(evaluate(&Position::start()), TEMPO);
    }
}
