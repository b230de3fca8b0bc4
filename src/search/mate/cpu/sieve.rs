//! Dismisses whole sets of tries at mate in two, without making them.
//!
//! A defence is played first, as if the attacker had passed. It also refutes each quiet try that leaves it legal and
//! prepares no mate. So the sieve lists the checks that could come second, and works out what the first move would
//! have to do for each: guard the flights, clear the way, or keep the checking piece from being taken.
//! Every doubt keeps a try, and so do all captures and promotions.

use super::last_move::CASTLING_LINES;
use super::moves::attacks_of;
use super::node::{PackedBoard, THEM, US, opposite};
use crate::chess::{Bitboard, Move, MoveKind, MoveSet, Role, Square, attacks};

type ByRole = [Bitboard; 6];

/// The attacker's moves that are still to be tried, but for castling and en passant. They may leave its king attacked.
pub struct Tries {
    /// By the square of a piece.
    targets: [Bitboard; 64],
    /// The pieces that have a target.
    movers: Bitboard,
    roles: [Role; 64],
    /// Scratch: what a piece attacks if it looks through its own side and the enemy king, and the targets it keeps.
    sight: [Bitboard; 64],
    kept: [Bitboard; 64],
}

impl Default for Tries {
    fn default() -> Tries {
        let none = [Bitboard::EMPTY; 64];
        Tries { targets: none, movers: Bitboard::EMPTY, roles: [Role::Pawn; 64], sight: none, kept: none }
    }
}

impl Tries {
    #[inline(always)]
    pub fn list(&mut self, node: &PackedBoard) {
        self.movers = Bitboard::EMPTY;
        let mut list = |role: Role| {
            for from in node.ours(role) {
                let targets = node.reach(role, from) & !node.side(US);
                (self.targets[from.index()], self.roles[from.index()]) = (targets, role);
                self.movers.0 |= u64::from(targets.any()) << from.index();
            }
        };
        list(Role::Pawn);
        list(Role::Knight);
        list(Role::Bishop);
        list(Role::Rook);
        list(Role::Queen);
        list(Role::King);
    }

    /// How many of them capture nothing.
    #[inline(always)]
    pub fn count_quiet(&self, node: &PackedBoard) -> u32 {
        self.movers.into_iter().map(|from| (self.targets[from.index()] & !node.occupied()).len()).sum()
    }

    /// Takes one out, which stands for four if it promotes.
    #[inline(always)]
    pub fn take(&mut self) -> Option<MoveSet> {
        let from = self.movers.lowest()?;
        let targets = &mut self.targets[from.index()];
        let one = Bitboard(targets.0 & targets.0.wrapping_neg());
        *targets ^= one;
        self.movers.0 ^= u64::from(targets.is_empty()) << from.index();
        Some(MoveSet { from, targets: one, role: self.roles[from.index()], kind: MoveKind::Plain })
    }

    /// Drops the tries that `defence` surely refutes. `passed` is the node with the defender to move.
    /// False if the defence is of no use for that.
    #[inline(never)]
    pub fn sift(&mut self, passed: &PackedBoard, defence: Move) -> bool {
        let (from, to) = (opposite(defence.from), opposite(defence.to));
        let path = attacks::between(from, to);
        // A double step could be taken en passant.
        if defence.role == Role::Pawn && path.any() {
            return false;
        }
        let Some(node) = passed.after_if_legal(defence) else { return false };
        let mut sieve = Sieve::new(&node, self);
        if sieve.may_castle_with_check() || !sieve.follow_officers(self) || !sieve.follow_pawns(self) {
            return false;
        }
        let anyone = sieve.anyone | node.side(THEM) | path | Bitboard::of(from);
        for from in self.movers & !(sieve.anywhere | Bitboard::of(to)) {
            let index = from.index();
            self.targets[index] &= anyone | sieve.by_role[self.roles[index].index()] | self.kept[index];
            self.movers.0 ^= u64::from(self.targets[index].is_empty()) << index;
        }
        true
    }
}

/// The position after the defence, and the first moves that could matter in it.
struct Sieve<'a> {
    node: &'a PackedBoard,
    king: Square,
    blockers: Bitboard,
    /// Where a piece would check, if ours were not in the way.
    checks: ByRole,
    guarded: Bitboard,
    guarded_twice: Bitboard,
    /// Where the second move must land, to answer a check that the defence gives.
    answers: Bitboard,
    /// Our sliders that share a line with the king, and our pieces that alone hide one from it.
    aimed: Bitboard,
    batteries: Bitboard,
    /// What is kept: these targets of each role, these of any piece, and any target of these pieces.
    by_role: ByRole,
    anyone: Bitboard,
    anywhere: Bitboard,
}

impl<'a> Sieve<'a> {
    #[inline(always)]
    fn new(node: &'a PackedBoard, tries: &mut Tries) -> Sieve<'a> {
        let (king, ours) = (node.king(THEM), node.side(US));
        let blockers = node.side(THEM) ^ Bitboard::of(king);
        let (diagonal, straight) = (attacks::bishop(king, blockers), attacks::rook(king, blockers));
        let checks = [
            attacks::pawn(THEM, king),
            attacks::knight(king),
            diagonal,
            straight,
            diagonal | straight,
            attacks::king(king),
        ];
        let mut guarded = node.ours(Role::Pawn).forward(US).sideways();
        let mut guarded_twice = guarded;
        let mut look = |role: Role| {
            for from in node.ours(role) {
                let sight = attacks_of(role, from, blockers);
                (tries.sight[from.index()], tries.kept[from.index()]) = (sight, Bitboard::EMPTY);
                guarded_twice |= guarded & sight;
                guarded |= sight;
            }
        };
        look(Role::Knight);
        look(Role::Bishop);
        look(Role::Rook);
        look(Role::Queen);
        look(Role::King);
        for from in node.ours(Role::Pawn) & tries.movers {
            tries.kept[from.index()] = Bitboard::EMPTY;
        }
        let aimed =
            node.diagonal_sliders() & attacks::diagonals(king) | node.straight_sliders() & attacks::straights(king);
        let mut sieve = Sieve {
            node,
            king,
            blockers,
            checks,
            guarded,
            guarded_twice,
            answers: Bitboard::FULL,
            aimed: aimed & ours,
            batteries: Bitboard::EMPTY,
            // A check may make the defence illegal, and a check through a piece of ours builds a battery.
            by_role: checks,
            anyone: Bitboard::EMPTY,
            anywhere: Bitboard::EMPTY,
        };
        for slider in sieve.aimed & (diagonal | straight) {
            let front = attacks::between(king, slider) & ours;
            sieve.anywhere |= front;
            if !front.has_several() {
                sieve.batteries |= front;
            }
        }
        if let Some(checker) = node.checkers(US).lowest() {
            sieve.answers = attacks::between(node.king(US), checker) | Bitboard::of(checker);
            sieve.anyone = sieve.answers;
            sieve.anywhere |= node.ours(Role::King);
        }
        sieve
    }

    #[inline(always)]
    fn may_castle_with_check(&self) -> bool {
        self.node.our_castling_rooks().any() && CASTLING_LINES.contains(self.king)
    }

    /// Takes each piece but the pawns as the one that moves second. False if any first move might do.
    #[inline(always)]
    fn follow_officers(&mut self, tries: &mut Tries) -> bool {
        self.follow(Role::Queen, tries)
            && self.follow(Role::Rook, tries)
            && self.follow(Role::Bishop, tries)
            && self.follow(Role::Knight, tries)
            && ((self.batteries & self.node.ours(Role::King)).is_empty() || self.follow(Role::King, tries))
    }

    #[inline(always)]
    fn follow(&mut self, role: Role, tries: &mut Tries) -> bool {
        let answers = if role == Role::King { Bitboard::FULL } else { self.answers };
        for from in self.node.ours(role) {
            let sight = tries.sight[from.index()];
            let by_others = self.guarded_twice | self.guarded & !sight;
            let checks = if self.batteries.contains(from) { Bitboard::FULL } else { self.checks[role.index()] };
            for to in sight & checks & answers {
                if !self.prepare(from, to, self.flights_after(role, to, by_others), tries) {
                    return false;
                }
            }
            // The same piece may make both moves.
            let mut mating_squares = checks & answers & !self.node.side(US);
            for flight in attacks::king(self.king) & !(self.blockers | by_others) {
                mating_squares &= SEEN_FROM[flight.index()][role.index()];
            }
            for to in mating_squares {
                let is_clear = (attacks::between(to, self.king) & self.node.side(US) & !Bitboard::of(from)).is_empty();
                let approaches = attacks_of(role, to, self.blockers);
                if is_clear
                    && (approaches & tries.targets[from.index()] & !tries.kept[from.index()]).any()
                    && self.flights_after(role, to, by_others).is_empty()
                    && self.shelters(to) == Bitboard::FULL
                {
                    tries.kept[from.index()] |= approaches;
                }
            }
        }
        true
    }

    #[inline(always)]
    fn follow_pawns(&mut self, tries: &mut Tries) -> bool {
        let behind = self.checks[Role::Pawn.index()].forward(THEM);
        let before_check = behind | behind.sideways() | behind.forward(THEM) & Bitboard::rank(1);
        // A pawn that checks guards no flight.
        if (attacks::king(self.king) & !(self.blockers | self.guarded)).is_empty() {
            self.by_role[Role::Pawn.index()] |= before_check;
        }
        self.by_role[Role::Pawn.index()] |= Bitboard::rank(6) | Bitboard::rank(7);
        for from in self.node.ours(Role::Pawn) & (before_check | self.batteries | Bitboard::rank(6)) {
            let step = Bitboard::of(from).forward(US) & !self.blockers;
            let steps = step | (step & Bitboard::rank(2)).forward(US) & !self.blockers;
            let reach = (steps | attacks::pawn(US, from) & self.blockers) & self.answers;
            // Where a rook or a bishop mates, so does a queen.
            let roles: &[Role] = if from.rank() == 6 { &[Role::Queen, Role::Knight] } else { &[Role::Pawn] };
            for &role in roles {
                let checks = if self.batteries.contains(from) { Bitboard::FULL } else { self.checks[role.index()] };
                for to in reach & checks {
                    if !self.prepare(from, to, self.flights_after(role, to, self.guarded), tries) {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Where the king could surely go after a piece has landed on `to`, were it not for the first move.
    #[inline(always)]
    fn flights_after(&self, role: Role, to: Square, by_others: Bitboard) -> Bitboard {
        attacks::king(self.king)
            & (!self.blockers | Bitboard::of(to))
            & !by_others
            & !attacks_of(role, to, self.blockers)
    }

    /// Keeps the first moves of other pieces that could make a mate of this check. False if it needs none.
    #[inline(always)]
    fn prepare(&mut self, from: Square, to: Square, flights: Bitboard, tries: &mut Tries) -> bool {
        let mut posts = [Bitboard::FULL; 6];
        for flight in flights {
            for (posts, seen_from) in posts.iter_mut().zip(SEEN_FROM[flight.index()]) {
                *posts &= seen_from;
            }
        }
        let is_direct = !self.batteries.contains(from);
        let line = if is_direct { attacks::between(to, self.king) } else { Bitboard::EMPTY };
        let others = self.node.side(US) ^ Bitboard::of(from);
        let in_the_way = (attacks::between(from, to) | Bitboard::of(to) | line) & others;
        if in_the_way.has_several() {
            return true;
        }
        let shelters = if is_direct { self.shelters(to) } else { Bitboard::FULL };
        if let Some(piece) = in_the_way.lowest() {
            // Then that piece is the one to move first.
            tries.kept[piece.index()] |= posts[tries.roles[piece.index()].index()] & shelters;
            return true;
        }
        for (kept, posts) in self.by_role.iter_mut().zip(posts) {
            *kept |= posts & shelters;
        }
        flights.any() || shelters != Bitboard::FULL
    }

    /// Where the first move must land so that a piece that checks from `square` cannot be taken, the king aside.
    #[inline(always)]
    fn shelters(&self, square: Square) -> Bitboard {
        let mut shelters = Bitboard::FULL;
        for taker in self.node.attackers(square, THEM, self.node.occupied()) & self.blockers {
            let may_be_pinned = self.checks[Role::Queen.index()].contains(taker);
            let pins = if may_be_pinned { attacks::line(self.king, taker) } else { Bitboard::EMPTY };
            if (pins & self.aimed).is_empty() {
                shelters &= attacks::between(taker, square) | pins;
            }
        }
        shelters
    }
}

/// By square and role: where a piece of ours attacks that square from, on an empty board.
static SEEN_FROM: [ByRole; 64] = {
    let mut table = [[Bitboard::EMPTY; 6]; 64];
    let mut pair = 0;
    while pair < 64 * 64 {
        let (square, post) = (pair / 64, pair % 64);
        let (files, ranks) = ((square % 8_usize).abs_diff(post % 8), (square / 8).abs_diff(post / 8));
        let (diagonal, straight) = (files == ranks && files > 0, (files == 0) != (ranks == 0));
        let is_near = files <= 1 && ranks <= 1;
        let sees = [
            diagonal && is_near && post < square,
            files * ranks == 2,
            diagonal,
            straight,
            diagonal || straight,
            (diagonal || straight) && is_near,
        ];
        let mut role = 0;
        while role < 6 {
            table[square][role].0 |= (sees[role] as u64) << post;
            role += 1;
        }
        pair += 1;
    }
    table
};
