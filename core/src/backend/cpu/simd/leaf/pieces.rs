//! Summing the moves of a knight or a slider.

use super::hazards::SliderSquares;
use super::king_zone;
use super::sums::{Leaf, Sums};
use crate::backend::cpu::simd::generate::SetKind;
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::cpu::simd::make::MoveMaker;
use crate::backend::cpu::simd::rays::{EAST, NORTH, NORTH_EAST, NORTH_WEST, axis_index, knight_attacks, ray};

/// The rays of one slider.
struct Slides<L> {
    attacks: L,
    /// Those that a pin leaves it.
    targets: L,
    /// Those that lead to the zone.
    shields: L,
    /// Those from which it still pins the piece that it pins now.
    keeps_pin: L,
}

impl<L: Lanes> Leaf<L> {
    #[inline(always)]
    pub(super) fn knight(&self, from: L, within: L, sums: &mut Sums<L>, maker: &mut MoveMaker<L>) {
        let hazards = &self.hazards;
        let attacks = knight_attacks(from);
        let targets = attacks & self.legality.allowed & within;
        let risky = self.checks_and_pins(from, knight_attacks(hazards.king)) | hazards.all_shields.once;
        let (summed, moves) = self.price(from, targets, risky, sums);

        let neighbours = self.king_neighbours() & !hazards.attacks.twice;
        if ((from | summed) & (knight_attacks(hazards.zone | hazards.castling_paths) | neighbours)).any() {
            let [kingside, queenside] = hazards.wings;
            let gained = self.freed(attacks, moves) + (summed & neighbours).count();
            let taken = king_zone::taken_by_knight(self.free_without(attacks), summed);
            sums.change =
                sums.change + gained - taken - self.castles_prevented(summed, kingside.knight, queenside.knight);
        }
        sums.make(SetKind::Piece, from, targets ^ summed, maker);
    }

    #[inline(always)]
    fn castles_prevented(&self, targets: L, kingside: L, queenside: L) -> L {
        if self.hazards.castles.any() {
            (targets & kingside).count() + (targets & queenside).count()
        } else {
            targets.constant(0)
        }
    }

    /// `straight` and `diagonal` say how it moves.
    #[inline(always)]
    pub(super) fn slider(
        &self,
        from: L,
        straight: bool,
        diagonal: bool,
        within: L,
        sums: &mut Sums<L>,
        maker: &mut MoveMaker<L>,
    ) {
        let Leaf { boards, legality, hazards, prices } = self;
        let none = from.constant(0);
        let mut slides = Slides { attacks: none, targets: none, shields: none, keeps_pin: none };
        let mut squares = SliderSquares { checks_or_pins: none, attacks_zone: none };
        let mut risky = self.king_neighbours();
        if straight {
            self.slide(from, EAST, &mut slides);
            self.slide(from, NORTH, &mut slides);
            squares = hazards.straight;
            risky = risky | prices.tied_by_pushes(from);
        }
        if diagonal {
            self.slide(from, NORTH_WEST, &mut slides);
            self.slide(from, NORTH_EAST, &mut slides);
            squares.checks_or_pins = squares.checks_or_pins | hazards.diagonal.checks_or_pins;
            squares.attacks_zone = squares.attacks_zone | hazards.diagonal.attacks_zone;
            risky = risky | prices.tied_by_captures(from);
        }
        let targets = slides.targets & legality.allowed & within;
        risky = risky | self.checks_and_pins(from, squares.checks_or_pins) & !slides.keeps_pin;
        risky = risky | hazards.all_shields.without(slides.shields);
        let (summed, moves) = self.price(from, targets, risky, sums);

        if straight {
            sums.change = sums.change + prices.correction_along(boards, from, summed, EAST);
            sums.change = sums.change + prices.correction_along(boards, from, summed, NORTH);
        }
        if diagonal {
            sums.change = sums.change + prices.correction_along(boards, from, summed, NORTH_WEST);
            sums.change = sums.change + prices.correction_along(boards, from, summed, NORTH_EAST);
        }
        if ((from | summed) & squares.attacks_zone).any() {
            let (free, open) = (self.free_without(slides.attacks), !boards.occupied() | from);
            let ([kingside, queenside], mut paths) = (hazards.wings, [none; 2]);
            let mut change = self.freed(slides.attacks, moves);
            if straight {
                change = change - king_zone::taken_along_ranks_and_files(free, open, summed);
                paths = [kingside.straight, queenside.straight];
            }
            if diagonal {
                change = change - king_zone::taken_along_diagonals(free, open, summed);
                paths = [paths[0] | kingside.diagonal, paths[1] | queenside.diagonal];
            }
            sums.change = sums.change + change - self.castles_prevented(summed, paths[0], paths[1]);
        }
        sums.make(SetKind::Piece, from, targets ^ summed, maker);
    }

    #[inline(always)]
    fn slide(&self, from: L, axis: i32, slides: &mut Slides<L>) {
        let empty = !self.boards.occupied();
        let (up, down) = (ray(from, empty, axis), ray(from, empty, -axis));
        let [shields_up, shields_down] = self.hazards.shields[axis_index(axis)];
        slides.attacks = slides.attacks | up | down;
        slides.targets = slides.targets | (up | down).only_if(self.legality.free_along(from, axis));
        let pinned = (up | down) & self.hazards.pinned[axis_index(axis)];
        slides.keeps_pin = slides.keeps_pin | ((up | down) ^ pinned).only_if(pinned);
        slides.shields = slides.shields | up & shields_up | down & shields_down;
    }
}
