//! The 32-byte position.

use bytemuck::{Pod, Zeroable};

use crate::chess::{Bitboard, Board, Color, Piece, Position, Role};

/// A position in four bitboards, seen from the side to move, whose pawns go up the board.
/// Colours and clocks are forgotten: they cannot change a count.
///
/// | Piece | `diagonal` | `straight` | `special` |
/// |---|---|---|---|
/// | bishop | 1 | 0 | 0 |
/// | rook | 0 | 1 | 0 |
/// | queen | 1 | 1 | 0 |
/// | pawn | 0 | 0 | 1 |
/// | knight | 1 | 0 | 1 |
/// | rook that may castle | 0 | 1 | 1 |
/// | king | 1 | 1 | 1 |
///
/// A bit of `ours` on an empty square is the en passant target. Generators may set it whenever
/// a pawn stands ready to capture, so whoever uses it must still check that the capture is legal.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
pub struct Packed {
    pub ours: u64,
    pub diagonal: u64,
    pub straight: u64,
    pub special: u64,
}

impl Packed {
    /// The position, with white to move. `self` must have come from a valid position.
    pub fn unpack(&self) -> Position {
        self.unpack_as(Color::White)
    }

    /// The position, with `turn` to move. `self` must have come from a valid position.
    pub fn unpack_as(&self, turn: Color) -> Position {
        let Packed { ours, diagonal, straight, special } = self.oriented(turn);
        let roles = [
            special & !diagonal & !straight,
            special & diagonal & !straight,
            diagonal & !straight & !special,
            straight & !diagonal,
            diagonal & straight & !special,
            diagonal & straight & special,
        ];
        let mut board = Board::default();
        for (role, squares) in Role::ALL.into_iter().zip(roles) {
            board.toggle(Bitboard(squares & ours), Piece { color: turn, role });
            board.toggle(Bitboard(squares & !ours), Piece { color: !turn, role });
        }
        let en_passant = (Bitboard(ours) & !board.occupied()).lowest();
        Position::from_valid_parts(board, turn, Bitboard(straight & special & !diagonal), en_passant)
    }

    /// Without an en passant mark that no pawn may use, so that equal positions are equal bits.
    #[inline]
    pub fn canonical(self) -> Packed {
        if self.ours & !self.occupied() == 0 { self } else { Packed::from(&self.unpack()) }
    }

    /// The same placement with the other side to move, which may be no valid position.
    #[inline]
    pub fn passed(self) -> Packed {
        Packed { ours: self.occupied() & !self.ours, ..self }.flipped()
    }

    /// With the ranks turned over.
    #[inline]
    pub fn flipped(self) -> Packed {
        self.oriented(Color::Black)
    }

    /// A hash of the pieces of the side that waits. A quiet move leaves those alone, so positions
    /// that share a child by quiet moves share this too.
    #[inline]
    pub fn group(&self) -> u64 {
        let them = !self.ours;
        let Packed { diagonal, straight, special, .. } = *self;
        Packed { ours: 0, diagonal: diagonal & them, straight: straight & them, special: special & them }.digest()
    }

    /// A hash for finding a position. It never stands in for comparing one.
    #[inline]
    pub fn digest(&self) -> u64 {
        let fold = |one: u64, other: u64| {
            let product = u128::from(one) * u128::from(other);
            product as u64 ^ (product >> 64) as u64
        };
        let halves = fold(self.ours ^ 0x243f_6a88_85a3_08d3, self.diagonal ^ 0x1319_8a2e_0370_7344)
            ^ fold(self.straight ^ 0xa409_3822_299f_31d0, self.special ^ 0x082e_fa98_ec4e_6c89);
        halves.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    #[inline]
    fn occupied(&self) -> u64 {
        self.diagonal | self.straight | self.special
    }

    /// Turns the ranks over when black is to move.
    #[inline]
    fn oriented(self, turn: Color) -> Packed {
        match turn {
            Color::White => self,
            Color::Black => bytemuck::cast(bytemuck::cast::<_, [u64; 4]>(self).map(u64::swap_bytes)),
        }
    }
}

impl From<&Position> for Packed {
    #[inline]
    fn from(position: &Position) -> Packed {
        let board = position.board();
        let kings = board.by_role(Role::King);
        let knights = board.by_role(Role::Knight);
        let en_passant = position.en_passant().map_or(Bitboard::EMPTY, Bitboard::of);
        let upright = Packed {
            ours: (board.by_color(position.turn()) | en_passant).0,
            diagonal: (board.diagonal_sliders() | knights | kings).0,
            straight: (board.straight_sliders() | kings).0,
            special: (board.by_role(Role::Pawn) | knights | kings | position.castling_rooks()).0,
        };
        upright.oriented(position.turn())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::random;

    #[test]
    fn packing_loses_only_the_clocks() {
        for position in random::assorted(3).take(20_000) {
            assert!(Packed::from(&position).unpack_as(position.turn()).repeats(&position));
        }
    }
}
