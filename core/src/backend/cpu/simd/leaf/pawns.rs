//! Summing the moves of all pawns at once.

use super::hazards::pawn_attackers;
use super::numbers::Numbers;
use super::sums::{Leaf, Sums};
use crate::backend::cpu::simd::count::count_pawn_moves;
use crate::backend::cpu::simd::generate::SetKind;
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::cpu::simd::legality::PawnMoves;
use crate::backend::cpu::simd::make::{LAST_RANK, MoveMaker};
use crate::backend::cpu::simd::rays::{NORTH, NORTH_EAST, NORTH_WEST, step};

impl<L: Lanes> Leaf<L> {
    /// The pawns come first, so they set `sums` and need not add to it.
    #[inline(always)]
    pub(super) fn pawns(&self, movers: L, within: L, sums: &mut Sums<L>, maker: &mut MoveMaker<L>) {
        let Leaf { boards, legality, hazards, prices } = self;
        let all = legality.pawn_moves(boards);
        let moves = PawnMoves {
            single: all.single & within & movers.shift(NORTH),
            double: all.double & within & movers.shift(2 * NORTH),
            north_west: all.north_west & within & movers.shift(NORTH_WEST),
            north_east: all.north_east & within & movers.shift(NORTH_EAST),
        };
        let risky = hazards.destinations
            | hazards.pin_lines
            | hazards.all_shields.once
            | self.king_neighbours()
            | pawn_attackers(hazards.king | hazards.castling_paths);
        let (origins, destinations) = (!(hazards.origins | hazards.line_origins), !risky & !LAST_RANK);
        let single = moves.single & destinations & origins.shift(NORTH);
        let double = moves.double & destinations & origins.shift(2 * NORTH);
        let north_west = moves.north_west & destinations & (origins & !prices.along(NORTH_WEST)).shift(NORTH_WEST);
        let north_east = moves.north_east & destinations & (origins & !prices.along(NORTH_EAST)).shift(NORTH_EAST);

        // Each kind of move as its origins and destinations together.
        let ends = [
            single | single.shift(-NORTH),
            double | double.shift(-2 * NORTH),
            north_west | north_west.shift(-NORTH_WEST),
            north_east | north_east.shift(-NORTH_EAST),
        ];
        sums.squares = Numbers::of_four(ends);
        sums.summed = (single | double | north_west).count() + north_east.count();
        sums.change = prices.correction_for_pawns(&PawnMoves { single, double, north_west, north_east });

        if ((ends[0] | ends[1] | ends[2] | ends[3]) & pawn_attackers(hazards.zone)).any() {
            // A pawn frees the squares that it alone attacked, and takes the free ones that it comes to attack.
            let us = boards.us();
            let (free, held) = (self.free_without(us.constant(0)), hazards.zone & !hazards.attacks.twice);
            let (west, east) = (step(held, -NORTH_WEST) & us, step(held, -NORTH_EAST) & us);
            let freed = Numbers([west ^ east, west & east]);
            let (west, east) = (step(free, -NORTH_WEST) & !us, step(free, -NORTH_EAST) & !us);
            let taken = Numbers([west ^ east, west & east]);
            let Numbers([ones, twos, fours]) = sums.squares;
            sums.change = sums.change + freed.sum_over(ones) - taken.sum_over(ones);
            if ((twos | fours) & pawn_attackers(hazards.zone)).any() {
                sums.change = sums.change + (freed.sum_over(twos) - taken.sum_over(twos)).shift(1);
                sums.change = sums.change + freed.sum_over(fours).shift(2);
            }
        }

        let made = PawnMoves {
            single: moves.single ^ single,
            double: moves.double ^ double,
            north_west: moves.north_west ^ north_west,
            north_east: moves.north_east ^ north_east,
        };
        let none = movers.constant(0);
        if (made.single | made.double | made.north_west | made.north_east).any() {
            sums.made = count_pawn_moves(&made);
            maker.make(SetKind::SinglePush, none, made.single);
            maker.make(SetKind::NorthWestCapture, none, made.north_west);
            maker.make(SetKind::NorthEastCapture, none, made.north_east);
            maker.make(SetKind::DoublePush, none, made.double);
        }
        if (boards.en_passant() & within).any() {
            let capturers = legality.en_passant_capturers(boards) & movers;
            sums.make(SetKind::EnPassant, boards.en_passant(), capturers, maker);
        }
    }
}
