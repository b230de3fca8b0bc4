//! Where the pieces stand.

use super::{Bitboard, Color, Piece, Role, Square, attacks};

/// A placement of pieces, legal or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board {
    by_color: [Bitboard; 2],
    by_role: [Bitboard; 6],
}

impl Board {
    #[inline]
    pub fn occupied(&self) -> Bitboard {
        self.by_color[0] | self.by_color[1]
    }

    #[inline]
    pub fn by_color(&self, color: Color) -> Bitboard {
        self.by_color[color.index()]
    }

    #[inline]
    pub fn by_role(&self, role: Role) -> Bitboard {
        self.by_role[role.index()]
    }

    #[inline]
    pub fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.by_color(color) & self.by_role(role)
    }

    /// Bishops and queens of both colours.
    #[inline]
    pub fn diagonal_sliders(&self) -> Bitboard {
        self.by_role(Role::Bishop) | self.by_role(Role::Queen)
    }

    /// Rooks and queens of both colours.
    #[inline]
    pub fn straight_sliders(&self) -> Bitboard {
        self.by_role(Role::Rook) | self.by_role(Role::Queen)
    }

    #[inline]
    pub fn role_at(&self, square: Square) -> Option<Role> {
        if !self.occupied().contains(square) {
            return None;
        }
        Role::ALL.into_iter().find(|&role| self.by_role(role).contains(square))
    }

    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = if self.by_color(Color::White).contains(square) { Color::White } else { Color::Black };
        self.role_at(square).map(|role| Piece { color, role })
    }

    /// Puts `piece` on `square`, in place of whatever stood there.
    #[inline]
    pub fn put(&mut self, square: Square, piece: Piece) {
        self.clear(square);
        self.toggle(Bitboard::of(square), piece);
    }

    #[inline]
    pub fn clear(&mut self, square: Square) {
        for set in self.by_color.iter_mut().chain(&mut self.by_role) {
            *set &= !Bitboard::of(square);
        }
    }

    /// Adds `piece` to those of `squares` that are empty and takes it from those that hold it.
    /// None may hold another piece.
    #[inline]
    pub fn toggle(&mut self, squares: Bitboard, piece: Piece) {
        self.by_color[piece.color.index()] ^= squares;
        self.by_role[piece.role.index()] ^= squares;
    }

    /// The pieces of `color` that attack `square` when `occupied` blocks sliders.
    #[inline]
    pub fn attackers(&self, square: Square, color: Color, occupied: Bitboard) -> Bitboard {
        self.by_color(color)
            & (attacks::pawn(!color, square) & self.by_role(Role::Pawn)
                | attacks::knight(square) & self.by_role(Role::Knight)
                | attacks::king(square) & self.by_role(Role::King)
                | attacks::bishop(square, occupied) & self.diagonal_sliders()
                | attacks::rook(square, occupied) & self.straight_sliders())
    }

    /// The pieces, of either colour, that stand alone between `square` and a slider of `color`.
    #[inline]
    pub fn shields(&self, square: Square, color: Color) -> Bitboard {
        let aimed =
            attacks::diagonals(square) & self.diagonal_sliders() | attacks::straights(square) & self.straight_sliders();
        let mut shields = Bitboard::EMPTY;
        for slider in aimed & self.by_color(color) {
            let blockers = attacks::between(square, slider) & self.occupied();
            if !blockers.has_several() {
                shields |= blockers;
            }
        }
        shields
    }
}
