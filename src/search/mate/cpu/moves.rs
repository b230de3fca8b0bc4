//! The legal moves of a node, offered one at a time to a search that mostly stops at the first.

use super::node::{PackedBoard, THEM, US};
use crate::chess::{Bitboard, Color, Move, MoveKind, MoveSet, Piece, Role, Square, Wing, attacks};

impl PackedBoard {
    /// Where a piece of ours on `from` could go, were our king's safety and pieces no matter.
    #[inline(always)]
    pub fn reach(&self, role: Role, from: Square) -> Bitboard {
        if role != Role::Pawn {
            return attacks_of(role, from, self.occupied());
        }
        let step = Bitboard::of(from).forward(US) & !self.occupied();
        step | (step & Bitboard::rank(2)).forward(US) & !self.occupied() | attacks::pawn(US, from) & self.side(THEM)
    }

    /// The node after a move that was legal elsewhere, if it is legal here.
    #[inline(always)]
    pub fn after_if_legal(&self, played: Move) -> Option<PackedBoard> {
        let is_possible = matches!(played.kind, MoveKind::Plain | MoveKind::Promotion(_))
            && self.ours(played.role).contains(played.from)
            && (self.reach(played.role, played.from) & !self.side(US)).contains(played.to);
        if !is_possible {
            return None;
        }
        let child = self.after(played);
        child.checkers(THEM).is_empty().then_some(child)
    }

    /// Whether `accept` takes one of the legal moves.
    #[inline(always)]
    pub fn any_move(&self, mut accept: impl FnMut(Move) -> bool) -> bool {
        self.any_set(|set| any_of(set, &mut accept))
    }

    #[inline(always)]
    pub fn count_moves(&self) -> u32 {
        let mut count = 0;
        self.any_set(|set| {
            count += set.count();
            false
        });
        count
    }

    pub fn has_move(&self) -> bool {
        self.any_set(|set| set.targets.any())
    }

    /// The squares that the king of `color` could step to.
    #[inline(always)]
    pub fn flights(&self, color: Color) -> Bitboard {
        let (king, enemies) = (self.king(color), self.side(!color));
        let see_through_king = self.occupied() ^ Bitboard::of(king);
        let pawn_attacks = (self.all(Role::Pawn) & enemies).forward(!color).sideways();
        let mut flights = attacks::king(king) & !(self.side(color) | pawn_attacks | attacks::king(self.king(!color)));
        for from in self.all(Role::Knight) & enemies {
            flights &= !attacks::knight(from);
        }
        for from in self.diagonal_sliders() & enemies {
            flights &= !attacks::bishop(from, see_through_king);
        }
        for from in self.straight_sliders() & enemies {
            flights &= !attacks::rook(from, see_through_king);
        }
        flights
    }

    /// Offers the legal moves piece by piece, the king's first. A set may be empty.
    #[inline(always)]
    pub fn any_set(&self, mut accept: impl FnMut(MoveSet) -> bool) -> bool {
        let king = self.king(US);
        let plain = |role, from, targets| MoveSet { from, targets, role, kind: MoveKind::Plain };
        if accept(plain(Role::King, king, self.flights(US))) {
            return true;
        }
        let checkers = self.checkers(US);
        if !checkers.has_several() {
            let allowed =
                checkers.lowest().map_or(!self.side(US), |checker| checkers | attacks::between(king, checker));
            let pinned = self.our_blockers(US);
            for role in [Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::Pawn] {
                for from in self.ours(role) {
                    let unpinned = if pinned.contains(from) { attacks::line(king, from) } else { Bitboard::FULL };
                    if accept(plain(role, from, self.reach(role, from) & allowed & unpinned)) {
                        return true;
                    }
                }
            }
        }
        (self.en_passant() | self.unblocked_castling_rooks()).any()
            && self.any_special_move(&mut |Move { from, to, role, kind }| {
                accept(MoveSet { from, targets: Bitboard::of(to), role, kind })
            })
    }

    /// Our rooks with the right to castle and nothing between them and the king.
    #[inline(always)]
    pub fn unblocked_castling_rooks(&self) -> Bitboard {
        let rooks = self.our_castling_rooks();
        if rooks.is_empty() { rooks } else { rooks & attacks::rook(self.king(US), self.occupied()) }
    }

    /// Whether `accept` takes a legal capture en passant or a legal castling move.
    #[inline(never)]
    pub fn any_special_move(&self, accept: &mut dyn FnMut(Move) -> bool) -> bool {
        let king = self.king(US);
        let captures = self.en_passant().into_iter().flat_map(|to| {
            let capturers = attacks::pawn(THEM, to) & self.ours(Role::Pawn);
            capturers.into_iter().map(move |from| Move { from, to, role: Role::Pawn, kind: MoveKind::EnPassant })
        });
        let rooks = self.our_castling_rooks().into_iter().filter(|&rook| self.has_way_to_castle(king, rook));
        let castlings = rooks.map(|to| Move { from: king, to, role: Role::King, kind: MoveKind::Castle });
        captures.chain(castlings).any(|played| self.after(played).checkers(THEM).is_empty() && accept(played))
    }

    /// All but the safety of the king's last square.
    fn has_way_to_castle(&self, king: Square, rook: Square) -> bool {
        let (king_to, rook_to) = Wing::of(king, rook).destinations(0);
        let crossed = attacks::between(king, king_to) | Bitboard::of(king);
        let needed = crossed | attacks::between(rook, rook_to) | Bitboard::of(king_to) | Bitboard::of(rook_to);
        (needed & self.occupied() & !Bitboard::of(king) & !Bitboard::of(rook)).is_empty()
            && crossed.into_iter().all(|square| self.attackers(square, THEM, self.occupied()).is_empty())
    }
}

/// Whether `accept` takes a move of the set.
#[inline(always)]
pub fn any_of(set: MoveSet, accept: &mut impl FnMut(Move) -> bool) -> bool {
    let MoveSet { from, targets, role, kind } = set;
    if role == Role::Pawn && from.rank() == 6 {
        let promotes = |to| Role::PROMOTIONS.map(|new| Move { from, to, role, kind: MoveKind::Promotion(new) });
        return targets.into_iter().flat_map(promotes).any(accept);
    }
    targets.into_iter().any(|to| accept(Move { from, to, role, kind }))
}

/// What a piece of ours attacks.
#[inline(always)]
pub fn attacks_of(role: Role, from: Square, occupied: Bitboard) -> Bitboard {
    attacks::of(Piece { color: US, role }, from, occupied)
}
