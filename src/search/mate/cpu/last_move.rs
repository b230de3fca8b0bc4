//! Mate in one, where most of the time goes. Few moves are made: a mating piece must land where
//! it checks and also guards every flight that no other piece could guard.

use super::moves::{any_of, attacks_of};
use super::node::{PackedBoard, THEM, US};
use crate::chess::{Bitboard, Move, MoveKind, MoveSet, Role, Square, attacks};

/// Where their king must stand for castling to check it.
pub const CASTLING_LINES: Bitboard = Bitboard(Bitboard::rank(0).0 | Bitboard::file(3).0 | Bitboard::file(5).0);

/// What our pieces attack if they look through each other and the enemy king. No ordinary move
/// lets a piece that stays attack more, for a captured blocker is replaced by its captor.
struct MatingNet {
    king: Square,
    blockers: Bitboard,
    guarded: Bitboard,
    guarded_twice: Bitboard,
}

impl MatingNet {
    #[inline(always)]
    fn around(node: &PackedBoard) -> MatingNet {
        let (king, ours) = (node.king(THEM), node.side(US));
        let blockers = node.side(THEM) ^ Bitboard::of(king);
        let ahead = node.ours(Role::Pawn).forward(US);
        // Calling every pawn's square twice guarded only lets more moves through to the full test.
        let mut net = MatingNet { king, blockers, guarded: ahead.sideways(), guarded_twice: ahead.sideways() };
        net.add(attacks::king(node.king(US)));
        for from in node.ours(Role::Knight) {
            net.add(attacks::knight(from));
        }
        for from in node.diagonal_sliders() & ours {
            net.add(attacks::bishop(from, blockers));
        }
        for from in node.straight_sliders() & ours {
            net.add(attacks::rook(from, blockers));
        }
        net
    }

    #[inline(always)]
    fn add(&mut self, attacked: Bitboard) {
        self.guarded_twice |= self.guarded & attacked;
        self.guarded |= attacked;
    }

    /// By role, the squares from which a piece would, on an empty board, guard all that is unguarded.
    #[inline(always)]
    fn mating_squares(&self, ours: Bitboard) -> [Bitboard; 6] {
        let unguarded = attacks::king(self.king) & !self.guarded;
        // The king would take a piece that landed beside it with no guard.
        let mut mating_squares = [!(ours | unguarded); 6];
        for flight in unguarded & !self.blockers {
            let (diagonals, straights) = (attacks::diagonals(flight), attacks::straights(flight));
            mating_squares[Role::Pawn.index()] &= attacks::pawn(THEM, flight);
            mating_squares[Role::Knight.index()] &= attacks::knight(flight);
            mating_squares[Role::Bishop.index()] &= diagonals;
            mating_squares[Role::Rook.index()] &= straights;
            mating_squares[Role::Queen.index()] &= diagonals | straights;
            mating_squares[Role::King.index()] &= attacks::king(flight);
        }
        mating_squares
    }

    /// Whether the move surely leaves the king a flight, such as one that the piece alone guarded.
    #[inline(always)]
    fn leaves_flight(&self, role: Role, from: Square, to: Square) -> bool {
        let by_others = self.guarded_twice | self.guarded & !attacks_of(role, from, self.blockers);
        let steps = attacks::king(self.king) & (!self.blockers | Bitboard::of(to));
        (steps & !by_others & !attacks_of(role, to, self.blockers)).any()
    }
}

impl PackedBoard {
    #[inline(never)]
    pub fn mates_in_one(&self) -> bool {
        let net = MatingNet::around(self);
        let mating_squares = net.mating_squares(self.side(US));
        let may_check_by_castling = || CASTLING_LINES.contains(net.king) && self.unblocked_castling_rooks().any();
        self.mates_directly(&net, &mating_squares)
            || (self.ours(Role::Pawn) & Bitboard::rank(6)).any() && self.mates_by_promotion(&net, &mating_squares)
            || net.guarded.contains(net.king) && self.mates_by_discovery(&net, &mating_squares)
            || (self.en_passant().any() || may_check_by_castling())
                && self.any_special_move(&mut |played| self.is_mating(played))
    }

    #[inline(always)]
    fn mates_directly(&self, net: &MatingNet, mating_squares: &[Bitboard; 6]) -> bool {
        let diagonal = attacks::bishop(net.king, self.occupied());
        let straight = attacks::rook(net.king, self.occupied());
        let pawn_checks = attacks::pawn(THEM, net.king) & !Bitboard::BACK_RANKS;
        self.mates_from(net, Role::Queen, (diagonal | straight) & mating_squares[Role::Queen.index()])
            || self.mates_from(net, Role::Rook, straight & mating_squares[Role::Rook.index()])
            || self.mates_from(net, Role::Bishop, diagonal & mating_squares[Role::Bishop.index()])
            || self.mates_from(net, Role::Knight, attacks::knight(net.king) & mating_squares[Role::Knight.index()])
            || self.mates_from(net, Role::Pawn, pawn_checks & mating_squares[Role::Pawn.index()])
    }

    /// It may miss a mate by double check, which is also a discovery.
    #[inline(always)]
    fn mates_from(&self, net: &MatingNet, role: Role, mating_squares: Bitboard) -> bool {
        if mating_squares.is_empty() {
            return false;
        }
        for from in self.ours(role) {
            for to in self.reach(role, from) & mating_squares {
                let is_answered = net.leaves_flight(role, from, to) || self.is_surely_taken(to, net.king);
                if !is_answered && self.is_mating(Move { from, to, role, kind: MoveKind::Plain }) {
                    return true;
                }
            }
        }
        false
    }

    /// Whether one of their pieces that cannot be pinned to `king` attacks `square`.
    #[inline(always)]
    fn is_surely_taken(&self, square: Square, king: Square) -> bool {
        let in_line = attacks::diagonals(king) | attacks::straights(king) | Bitboard::of(king);
        (self.attackers(square, THEM, self.occupied()) & !in_line).any()
    }

    /// The new piece may check through the square that the pawn left, so blockers are ignored.
    #[inline(never)]
    fn mates_by_promotion(&self, net: &MatingNet, mating_squares: &[Bitboard; 6]) -> bool {
        let mates_as = |new: Role, from: Square| {
            let checks = attacks_of(new, net.king, Bitboard::EMPTY);
            let mut targets = (self.reach(Role::Pawn, from) & checks & mating_squares[new.index()]).into_iter();
            targets.any(|to| self.is_mating(Move { from, to, role: Role::Pawn, kind: MoveKind::Promotion(new) }))
        };
        // Where a rook or a bishop mates, so does a queen.
        let mut pawns = (self.ours(Role::Pawn) & Bitboard::rank(6)).into_iter();
        pawns.any(|from| mates_as(Role::Queen, from) || mates_as(Role::Knight, from))
    }

    #[inline(never)]
    fn mates_by_discovery(&self, net: &MatingNet, mating_squares: &[Bitboard; 6]) -> bool {
        let mates_with = |role: Role, from: Square| {
            let promotes = role == Role::Pawn && from.rank() == 6;
            let mating_squares = if promotes { Bitboard::FULL } else { mating_squares[role.index()] };
            let targets = self.reach(role, from) & mating_squares & !attacks::line(net.king, from);
            any_of(MoveSet { from, targets, role, kind: MoveKind::Plain }, &mut |played| {
                (promotes || !net.leaves_flight(role, from, played.to)) && self.is_mating(played)
            })
        };
        let mut blockers = self.our_blockers(THEM).into_iter();
        blockers.any(|from| Role::ALL.into_iter().any(|role| self.all(role).contains(from) && mates_with(role, from)))
    }

    /// `played` may leave our own king attacked, and is then no mate.
    #[inline(never)]
    fn is_mating(&self, played: Move) -> bool {
        let child = self.after(played);
        child.checkers(THEM).is_empty() && !child.has_move() && child.checkers(US).any()
    }
}
