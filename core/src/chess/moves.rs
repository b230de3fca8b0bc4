//! Moves, singly and in sets.

use arrayvec::ArrayVec;

use super::{Bitboard, Role, Square, Wing};

/// Room for the moves of any placement: `n` pieces have at most 27 moves each, the other squares
/// are each reached at most 16 ways (so 643 at worst), and promotions add at most 66.
pub const MAX_MOVES: usize = 720;

pub type MoveList = ArrayVec<Move, MAX_MOVES>;

/// What a move does besides taking a piece from one square to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MoveKind {
    Plain,
    Promotion(Role),
    EnPassant,
    Castle,
}

/// A move. Castling is king-takes-rook, which is unambiguous in Chess960 too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    pub from: Square,
    pub to: Square,
    pub role: Role,
    pub kind: MoveKind,
}

impl Move {
    #[inline]
    pub fn promotion(self) -> Option<Role> {
        match self.kind {
            MoveKind::Promotion(role) => Some(role),
            _ => None,
        }
    }

    /// The side castled to, if this is castling.
    #[inline]
    pub fn wing(self) -> Option<Wing> {
        (self.kind == MoveKind::Castle).then(|| Wing::of(self.from, self.to))
    }
}

/// Moves of one piece. A plain pawn move to a back rank stands for its four promotions.
#[derive(Clone, Copy, Debug)]
pub struct MoveSet {
    pub from: Square,
    pub targets: Bitboard,
    pub role: Role,
    pub kind: MoveKind,
}

impl MoveSet {
    #[inline]
    fn promotes(self) -> bool {
        self.role == Role::Pawn && (self.targets & Bitboard::BACK_RANKS).any()
    }

    #[inline]
    pub fn count(self) -> u32 {
        self.targets.len() * if self.promotes() { 4 } else { 1 }
    }

    #[inline]
    pub fn append_to(self, moves: &mut MoveList) {
        let MoveSet { from, role, kind, .. } = self;
        for to in self.targets {
            if self.promotes() {
                moves.extend(Role::PROMOTIONS.map(|new| Move { from, to, role, kind: MoveKind::Promotion(new) }));
            } else {
                moves.push(Move { from, to, role, kind });
            }
        }
    }
}
