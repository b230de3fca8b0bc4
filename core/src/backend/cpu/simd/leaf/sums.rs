//! What the moves of all kinds of piece are summed from, and into.

use super::hazards::Hazards;
use super::numbers::Numbers;
use super::prices::Prices;
use crate::backend::cpu::simd::boards::Boards;
use crate::backend::cpu::simd::generate::SetKind;
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::cpu::simd::legality::Legality;
use crate::backend::cpu::simd::make::MoveMaker;
use crate::backend::cpu::simd::rays::around;

/// What is worked out once for a vector of parents.
pub struct Leaf<L> {
    pub(super) boards: Boards<L>,
    pub(super) legality: Legality<L>,
    pub(super) hazards: Hazards<L>,
    pub(super) prices: Prices<L>,
}

/// Sums over the moves so far, modulo 2^64.
pub struct Sums<L> {
    /// How many moves are made, and how many are not.
    pub made: L,
    pub summed: L,
    /// What the summed moves change of the replies, but for the prices on `squares`.
    pub change: L,
    /// How many summed moves end on each square; where pawns and castling pieces stand, how many start there.
    /// A move that would be the eighth is made.
    pub squares: Numbers<L, 3>,
}

impl<L: Lanes> Sums<L> {
    /// For any moves but promotions.
    #[inline(always)]
    pub fn make(&mut self, kind: SetKind, from: L, targets: L, maker: &mut MoveMaker<L>) {
        if targets.any() {
            self.made = self.made + targets.count();
            maker.make(kind, from, targets);
        }
    }
}

impl<L: Lanes> Leaf<L> {
    #[inline(always)]
    pub fn of(boards: &Boards<L>) -> Leaf<L> {
        let mut hazards = Hazards::of(boards);
        let prices = Prices::of(boards, &hazards);
        hazards.origins = hazards.origins | prices.unpriced;
        hazards.destinations = hazards.destinations | prices.unpriced;
        Leaf { boards: *boards, legality: Legality::of(boards), hazards, prices }
    }

    /// Their pieces beside their king. Taking one gives the king another square.
    #[inline(always)]
    pub(super) fn king_neighbours(&self) -> L {
        around(self.hazards.king) & self.boards.them()
    }

    /// The squares of the zone that no piece attacks but one with these `attacks`.
    #[inline(always)]
    pub(super) fn free_without(&self, attacks: L) -> L {
        self.hazards.zone & !self.hazards.attacks.without(attacks)
    }

    /// What their king gains when a piece with these `attacks` leaves, for each of its `moves`.
    #[inline(always)]
    pub(super) fn freed(&self, attacks: L, moves: L) -> L {
        (self.hazards.zone & attacks & !self.hazards.attacks.twice).count().times(moves)
    }

    /// Where a move from `from` may change a check or a pin, for a piece that gives one from `checks`.
    #[inline(always)]
    pub(super) fn checks_and_pins(&self, from: L, checks: L) -> L {
        (from & self.hazards.line_origins).choose(from.constant(!0), self.hazards.pin_lines | checks)
    }

    /// Prices the moves from `from` to `targets` that are no hazard and not `risky`. Returns them
    /// and their number.
    #[inline(always)]
    pub(super) fn price(&self, from: L, targets: L, risky: L, sums: &mut Sums<L>) -> (L, L) {
        let Numbers([ones, twos, fours]) = sums.squares;
        let risky = risky | self.hazards.destinations | ones & twos & fours;
        let summed = (targets & !risky).unless(from & self.hazards.origins);
        let moves = summed.count();
        sums.summed = sums.summed + moves;
        sums.change = sums.change + moves.times(self.prices.prices.on(from));
        sums.squares = sums.squares.plus(Numbers([summed]));
        (summed, moves)
    }
}
