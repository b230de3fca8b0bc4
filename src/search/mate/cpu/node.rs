//! A packed position as the prover reads it, and playing a move in it.

use crate::chess::{Bitboard, Color, Move, MoveKind, Position, Role, Square, Wing, attacks};
use crate::frontier::Packed;

/// The side to move always goes up the board.
pub const US: Color = Color::White;
pub const THEM: Color = Color::Black;

/// A packed position. Its sets of pieces hold both sides, and cost an instruction or two each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PackedBoard(pub Packed);

impl From<&Position> for PackedBoard {
    fn from(position: &Position) -> PackedBoard {
        PackedBoard(Packed::from(position))
    }
}

impl PackedBoard {
    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        Bitboard(self.0.diagonal | self.0.straight | self.0.special)
    }

    #[inline(always)]
    pub fn side(&self, color: Color) -> Bitboard {
        self.occupied() & Bitboard(if color == US { self.0.ours } else { !self.0.ours })
    }

    #[inline(always)]
    pub fn all(&self, role: Role) -> Bitboard {
        let Packed { diagonal, straight, special, .. } = self.0;
        Bitboard(match role {
            Role::Pawn => special & !(diagonal | straight),
            Role::Knight => special & diagonal & !straight,
            Role::Bishop => diagonal & !(straight | special),
            Role::Rook => straight & !diagonal,
            Role::Queen => diagonal & straight & !special,
            Role::King => diagonal & straight & special,
        })
    }

    #[inline(always)]
    pub fn ours(&self, role: Role) -> Bitboard {
        self.all(role) & Bitboard(self.0.ours)
    }

    #[inline(always)]
    pub fn diagonal_sliders(&self) -> Bitboard {
        Bitboard(self.0.diagonal & !self.0.special)
    }

    #[inline(always)]
    pub fn straight_sliders(&self) -> Bitboard {
        Bitboard(self.0.straight & !(self.0.diagonal & self.0.special))
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        Square::new((self.all(Role::King) & self.side(color)).0.trailing_zeros() as u8)
    }

    #[inline(always)]
    pub fn our_castling_rooks(&self) -> Bitboard {
        self.ours(Role::Rook) & Bitboard(self.0.special)
    }

    /// The en passant target, where a capture may yet be illegal.
    #[inline(always)]
    pub fn en_passant(&self) -> Bitboard {
        Bitboard(self.0.ours) & !self.occupied()
    }

    #[inline(always)]
    pub fn attackers(&self, square: Square, color: Color, occupied: Bitboard) -> Bitboard {
        let leapers = attacks::pawn(!color, square) & self.all(Role::Pawn)
            | attacks::knight(square) & self.all(Role::Knight)
            | attacks::king(square) & self.all(Role::King);
        let sliders = attacks::bishop(square, occupied) & self.diagonal_sliders()
            | attacks::rook(square, occupied) & self.straight_sliders();
        (leapers | sliders) & self.side(color)
    }

    /// The pieces that attack the king of `color`.
    #[inline(always)]
    pub fn checkers(&self, color: Color) -> Bitboard {
        self.attackers(self.king(color), !color, self.occupied())
    }

    /// Our pieces that stand alone between the king of `color` and a slider of the other side.
    #[inline(always)]
    pub fn our_blockers(&self, color: Color) -> Bitboard {
        let king = self.king(color);
        let snipers =
            self.diagonal_sliders() & attacks::diagonals(king) | self.straight_sliders() & attacks::straights(king);
        let in_the_way =
            (snipers & self.side(!color)).into_iter().map(|from| attacks::between(king, from) & self.occupied());
        in_the_way.filter(|pieces| !pieces.has_several()).fold(Bitboard::EMPTY, |all, one| all | one) & self.side(US)
    }

    /// The node after a move that is legal, or would be but for the safety of our king.
    #[inline(always)]
    pub fn after(&self, played: Move) -> PackedBoard {
        let (from, to) = (Bitboard::of(played.from), Bitboard::of(played.to));
        let mut next = Packed { ours: self.side(THEM).0, ..self.0 };
        if played.role == Role::King {
            next.special ^= self.our_castling_rooks().0;
        }
        clear(&mut next, from | to);
        match played.kind {
            MoveKind::Plain => put(&mut next, to, played.role),
            MoveKind::Promotion(role) => put(&mut next, to, role),
            MoveKind::EnPassant => {
                clear(&mut next, to.forward(THEM));
                put(&mut next, to, Role::Pawn);
            }
            MoveKind::Castle => {
                let (king, rook) = Wing::of(played.from, played.to).destinations(0);
                put(&mut next, Bitboard::of(king), Role::King);
                put(&mut next, Bitboard::of(rook), Role::Rook);
            }
        }
        let is_double_push = played.role == Role::Pawn && from.0 << 16 == to.0;
        if is_double_push && (to.sideways() & self.all(Role::Pawn) & self.side(THEM)).any() {
            next.ours |= from.forward(US).0;
        }
        turned(next)
    }

    /// The node with the other side to move. Our king must not be in check.
    #[inline(always)]
    pub fn after_pass(&self) -> PackedBoard {
        turned(Packed { ours: self.side(THEM).0, ..self.0 })
    }
}

/// A square as the other side sees it.
#[inline(always)]
pub fn opposite(square: Square) -> Square {
    Square::new(square.index() as u8 ^ 56)
}

#[inline(always)]
fn turned(Packed { ours, diagonal, straight, special }: Packed) -> PackedBoard {
    PackedBoard(Packed {
        ours: ours.swap_bytes(),
        diagonal: diagonal.swap_bytes(),
        straight: straight.swap_bytes(),
        special: special.swap_bytes(),
    })
}

#[inline(always)]
fn clear(packed: &mut Packed, squares: Bitboard) {
    packed.ours &= !squares.0;
    packed.diagonal &= !squares.0;
    packed.straight &= !squares.0;
    packed.special &= !squares.0;
}

#[inline(always)]
fn put(packed: &mut Packed, square: Bitboard, role: Role) {
    let only_if = |applies: bool| square.0 * u64::from(applies);
    packed.diagonal |= only_if(matches!(role, Role::Knight | Role::Bishop | Role::Queen | Role::King));
    packed.straight |= only_if(matches!(role, Role::Rook | Role::Queen | Role::King));
    packed.special |= only_if(matches!(role, Role::Pawn | Role::Knight | Role::King));
}
