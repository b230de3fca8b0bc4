//! Summing the king's steps and castling.

use super::king_zone;
use super::numbers::Numbers;
use super::prices::MAX_PRICE;
use super::sums::{Leaf, Sums};
use crate::backend::cpu::simd::boards::Castling;
use crate::backend::cpu::simd::generate::SetKind;
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::cpu::simd::make::MoveMaker;
use crate::backend::cpu::simd::rays::{EAST, around};

const FIRST_THREE_RANKS: u64 = 0xff_ffff;

impl<L: Lanes> Leaf<L> {
    #[inline(always)]
    pub(super) fn king(&self, within: L, sums: &mut Sums<L>, maker: &mut MoveMaker<L>) {
        let Leaf { boards, legality, hazards, prices } = self;
        let (from, targets) = (legality.king, legality.king_steps(boards) & within);
        // In check, it has to do with the checker at both ends only if it takes it.
        let checkers = boards.them().only_if(from & legality.attacked);
        let risky = self.checks_and_pins(from, checkers) | prices.tied_by_pushes(from) | hazards.all_shields.once;
        let risky = risky | around(hazards.castling_paths);
        let (summed, moves) = self.price(from, targets, risky, sums);
        if ((from | summed) & around(hazards.zone)).any() {
            let attacks = around(from) ^ from;
            let taken = king_zone::taken_by_king(self.free_without(attacks), summed);
            sums.change = sums.change + self.freed(attacks, moves) - taken;
        }

        sums.make(SetKind::King, from, targets ^ summed, maker);
        let rooks = boards.castling_rooks() & boards.ours & within;
        if rooks.any() {
            let [kingside, queenside] = Castling::wings(from, rooks, 0);
            let (kingside, queenside) = (self.castle(&kingside, sums), self.castle(&queenside, sums));
            sums.make(SetKind::Kingside, from, kingside, maker);
            sums.make(SetKind::Queenside, from, queenside, maker);
        }
    }

    /// Far from their king, castling is the sum of two moves. Returns the rook where it must be made.
    #[inline(always)]
    fn castle(&self, castling: &Castling<L>, sums: &mut Sums<L>) -> L {
        let Leaf { boards, legality, hazards, prices } = self;
        let (king, rook) = (legality.king, legality.castling_rook(boards, castling));
        if !rook.any() {
            return rook;
        }
        let (origins, destinations) = (king | rook, castling.king_to | castling.rook_to);
        let Numbers([ones, twos, fours]) = sums.squares;
        let risky = origins & (hazards.origins | hazards.line_origins)
            | destinations
                & (origins | hazards.destinations | hazards.pin_lines | hazards.all_shields.once | ones & twos & fours)
            | (rook | castling.rook_to) & (hazards.straight.attacks_zone | hazards.straight.checks_or_pins)
            | (origins | destinations) & prices.along(EAST)
            | hazards.king & FIRST_THREE_RANKS;
        let ends = (origins | destinations).only_if(rook).unless(risky);
        let summed = rook.constant(1).only_if(ends);
        sums.summed = sums.summed + summed;
        sums.squares = sums.squares.plus(Numbers([ends]));
        // Each move is allowed for one complement, and this has two.
        sums.change = sums.change - rook.constant(MAX_PRICE).only_if(ends);
        rook.unless(ends)
    }
}
