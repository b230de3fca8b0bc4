//! Mate in one, where nearly all the time goes. Few moves are made: a mating piece must land
//! where it checks and also guards every flight that no other piece could guard.

use super::moves::any_of;
use super::node::{Node, THEM, US};
use crate::chess::{Bitboard, Move, MoveKind, MoveSet, Role, Square, attacks};

/// By role, the squares that a piece might mate from.
type Posts = [Bitboard; 6];

impl Node {
    #[inline(always)]
    pub fn mates_in_one(&self) -> bool {
        let king = self.king(THEM);
        let guardable = self.guardable(king);
        let unguardable = attacks::king(king) & !guardable;
        // The king would take a piece that landed beside it with no guard.
        let posts = posts_guarding(unguardable & !self.side(THEM), !(self.side(US) | unguardable));
        self.mates_directly(king, &posts)
            || (self.ours(Role::Pawn) & Bitboard::rank(6)).any() && self.mates_by_promotion(king, &posts)
            || guardable.contains(king) && self.mates_by_discovery(&posts)
            || self.may_have_rare_move() && self.any_rare_move(&mut |played| self.is_mating(played))
    }

    /// What our pieces attack, looking through each other and the enemy king. No ordinary move
    /// lets a piece that stays attack more: a captured blocker is replaced by its captor.
    #[inline(always)]
    fn guardable(&self, king: Square) -> Bitboard {
        let (ours, blockers) = (self.side(US), self.side(THEM) ^ Bitboard::of(king));
        let mut guardable = self.ours(Role::Pawn).forward(US).sideways() | attacks::king(self.king(US));
        for from in self.ours(Role::Knight) {
            guardable |= attacks::knight(from);
        }
        for from in self.diagonal_sliders() & ours {
            guardable |= attacks::bishop(from, blockers);
        }
        for from in self.straight_sliders() & ours {
            guardable |= attacks::rook(from, blockers);
        }
        guardable
    }

    #[inline(always)]
    fn mates_directly(&self, king: Square, posts: &Posts) -> bool {
        let diagonal = attacks::bishop(king, self.occupied());
        let straight = attacks::rook(king, self.occupied());
        let pawn_checks = attacks::pawn(THEM, king) & !Bitboard::BACK_RANKS;
        self.mates_from(Role::Queen, (diagonal | straight) & posts[Role::Queen.index()])
            || self.mates_from(Role::Rook, straight & posts[Role::Rook.index()])
            || self.mates_from(Role::Bishop, diagonal & posts[Role::Bishop.index()])
            || self.mates_from(Role::Knight, attacks::knight(king) & posts[Role::Knight.index()])
            || self.mates_from(Role::Pawn, pawn_checks & posts[Role::Pawn.index()])
    }

    #[inline(always)]
    fn mates_from(&self, role: Role, posts: Bitboard) -> bool {
        if posts.is_empty() {
            return false;
        }
        for from in self.ours(role) {
            for to in self.reach(role, from) & posts {
                if self.is_mating(Move { from, to, role, kind: MoveKind::Plain }) {
                    return true;
                }
            }
        }
        false
    }

    /// The new piece may check through the square that the pawn left, so blockers are ignored.
    #[inline(never)]
    fn mates_by_promotion(&self, king: Square, posts: &Posts) -> bool {
        let lines = attacks::diagonals(king) | attacks::straights(king);
        // Where a rook or a bishop mates, so does a queen.
        let checks = [(Role::Queen, lines), (Role::Knight, attacks::knight(king))];
        (self.ours(Role::Pawn) & Bitboard::rank(6)).into_iter().any(|from| {
            checks.into_iter().any(|(new, checks)| {
                let mut targets = (self.reach(Role::Pawn, from) & checks & posts[new.index()]).into_iter();
                targets.any(|to| self.is_mating(Move { from, to, role: Role::Pawn, kind: MoveKind::Promotion(new) }))
            })
        })
    }

    #[inline(never)]
    fn mates_by_discovery(&self, posts: &Posts) -> bool {
        let (shields, king) = (self.our_shields(THEM), self.king(THEM));
        let mates_with = |role: Role, from: Square| {
            let promotes = role == Role::Pawn && from.rank() == 6;
            let posts = if promotes { Bitboard::FULL } else { posts[role.index()] };
            let targets = self.reach(role, from) & posts & !attacks::line(king, from);
            any_of(MoveSet { from, targets, role, kind: MoveKind::Plain }, &mut |played| self.is_mating(played))
        };
        shields.any()
            && Role::ALL
                .into_iter()
                .any(|role| (shields & self.all(role)).into_iter().any(|from| mates_with(role, from)))
    }

    /// `played` may leave our own king attacked, and is then no mate.
    #[inline(never)]
    fn is_mating(&self, played: Move) -> bool {
        let child = self.after(played);
        !child.has_move() && child.checkers(US).any() && child.checkers(THEM).is_empty()
    }
}

/// The squares of `free` from which each role would attack all `flights` on an empty board.
#[inline(always)]
fn posts_guarding(flights: Bitboard, free: Bitboard) -> Posts {
    let mut posts = [free; 6];
    for flight in flights {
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
