//! Mate in one, where most of the time goes. Few moves are made: a mating piece must land where
//! it checks and also guards every flight that no other piece could guard.

use super::moves::{any_of, attacks_of};
use super::node::{Node, THEM, US};
use crate::chess::{Bitboard, Move, MoveKind, MoveSet, Role, Square, attacks};

/// Where their king must stand for castling to check it.
const CASTLING_LINES: Bitboard = Bitboard(Bitboard::rank(0).0 | Bitboard::file(3).0 | Bitboard::file(5).0);

/// What our pieces attack if they look through each other and the enemy king. No ordinary move
/// lets a piece that stays attack more, for a captured blocker is replaced by its captor.
struct Net {
    king: Square,
    blockers: Bitboard,
    guarded: Bitboard,
    guarded_twice: Bitboard,
}

impl Net {
    #[inline(always)]
    fn round(node: &Node) -> Net {
        let (king, ours) = (node.king(THEM), node.side(US));
        let blockers = node.side(THEM) ^ Bitboard::of(king);
        let ahead = node.ours(Role::Pawn).forward(US);
        // Calling every pawn's square twice guarded only lets more moves through to the full test.
        let mut net = Net { king, blockers, guarded: ahead.sideways(), guarded_twice: ahead.sideways() };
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
    fn posts(&self, ours: Bitboard) -> [Bitboard; 6] {
        let unguarded = attacks::king(self.king) & !self.guarded;
        // The king would take a piece that landed beside it with no guard.
        let mut posts = [!(ours | unguarded); 6];
        for flight in unguarded & !self.blockers {
            let (diagonals, straights) = (attacks::diagonals(flight), attacks::straights(flight));
            posts[Role::Pawn.index()] &= attacks::pawn(THEM, flight);
            posts[Role::Knight.index()] &= attacks::knight(flight);
            posts[Role::Bishop.index()] &= diagonals;
            posts[Role::Rook.index()] &= straights;
            posts[Role::Queen.index()] &= diagonals | straights;
            posts[Role::King.index()] &= attacks::king(flight);
        }
        posts
    }

    /// Whether the move surely leaves the king a flight, such as one that the piece alone guarded.
    #[inline(always)]
    fn is_torn_by(&self, role: Role, from: Square, to: Square) -> bool {
        let by_others = self.guarded_twice | self.guarded & !attacks_of(role, from, self.blockers);
        let steps = attacks::king(self.king) & (!self.blockers | Bitboard::of(to));
        (steps & !by_others & !attacks_of(role, to, self.blockers)).any()
    }
}

impl Node {
    #[inline(never)]
    pub fn mates_in_one(&self) -> bool {
        let net = Net::round(self);
        let posts = net.posts(self.side(US));
        let may_check_by_castling = || CASTLING_LINES.contains(net.king) && self.rooks_in_sight().any();
        self.mates_directly(&net, &posts)
            || (self.ours(Role::Pawn) & Bitboard::rank(6)).any() && self.mates_by_promotion(&net, &posts)
            || net.guarded.contains(net.king) && self.mates_by_discovery(&net, &posts)
            || (self.en_passant().any() || may_check_by_castling())
                && self.any_rare_move(&mut |played| self.is_mating(played))
    }

    #[inline(always)]
    fn mates_directly(&self, net: &Net, posts: &[Bitboard; 6]) -> bool {
        let diagonal = attacks::bishop(net.king, self.occupied());
        let straight = attacks::rook(net.king, self.occupied());
        let pawn_checks = attacks::pawn(THEM, net.king) & !Bitboard::BACK_RANKS;
        self.mates_from(net, Role::Queen, (diagonal | straight) & posts[Role::Queen.index()])
            || self.mates_from(net, Role::Rook, straight & posts[Role::Rook.index()])
            || self.mates_from(net, Role::Bishop, diagonal & posts[Role::Bishop.index()])
            || self.mates_from(net, Role::Knight, attacks::knight(net.king) & posts[Role::Knight.index()])
            || self.mates_from(net, Role::Pawn, pawn_checks & posts[Role::Pawn.index()])
    }

    /// It may miss a mate by double check, which is also a discovery.
    #[inline(always)]
    fn mates_from(&self, net: &Net, role: Role, posts: Bitboard) -> bool {
        if posts.is_empty() {
            return false;
        }
        for from in self.ours(role) {
            for to in self.reach(role, from) & posts {
                let is_answered = net.is_torn_by(role, from, to) || self.is_surely_taken(to, net.king);
                if !is_answered && self.is_mating(Move { from, to, role, kind: MoveKind::Plain }) {
                    return true;
                }
            }
        }
        false
    }

    /// Whether one of their pieces that cannot be pinned to `king` attacks `post`.
    #[inline(always)]
    fn is_surely_taken(&self, post: Square, king: Square) -> bool {
        let in_line = attacks::diagonals(king) | attacks::straights(king) | Bitboard::of(king);
        (self.attackers(post, THEM, self.occupied()) & !in_line).any()
    }

    /// The new piece may check through the square that the pawn left, so blockers are ignored.
    #[inline(never)]
    fn mates_by_promotion(&self, net: &Net, posts: &[Bitboard; 6]) -> bool {
        let mates_as = |new: Role, from: Square| {
            let checks = attacks_of(new, net.king, Bitboard::EMPTY);
            let mut targets = (self.reach(Role::Pawn, from) & checks & posts[new.index()]).into_iter();
            targets.any(|to| self.is_mating(Move { from, to, role: Role::Pawn, kind: MoveKind::Promotion(new) }))
        };
        // Where a rook or a bishop mates, so does a queen.
        let mut pawns = (self.ours(Role::Pawn) & Bitboard::rank(6)).into_iter();
        pawns.any(|from| mates_as(Role::Queen, from) || mates_as(Role::Knight, from))
    }

    #[inline(never)]
    fn mates_by_discovery(&self, net: &Net, posts: &[Bitboard; 6]) -> bool {
        let mates_with = |role: Role, from: Square| {
            let promotes = role == Role::Pawn && from.rank() == 6;
            let posts = if promotes { Bitboard::FULL } else { posts[role.index()] };
            let targets = self.reach(role, from) & posts & !attacks::line(net.king, from);
            any_of(MoveSet { from, targets, role, kind: MoveKind::Plain }, &mut |played| {
                (promotes || !net.is_torn_by(role, from, played.to)) && self.is_mating(played)
            })
        };
        let mut shields = self.our_shields(THEM).into_iter();
        shields.any(|from| Role::ALL.into_iter().any(|role| self.all(role).contains(from) && mates_with(role, from)))
    }

    /// `played` may leave our own king attacked, and is then no mate.
    #[inline(never)]
    fn is_mating(&self, played: Move) -> bool {
        let child = self.after(played);
        child.checkers(THEM).is_empty() && !child.has_move() && child.checkers(US).any()
    }
}
