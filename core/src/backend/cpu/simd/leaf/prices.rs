//! How a move changes the number of their moves, the king's apart, if it gives no check and
//! changes no pin.
//!
//! Each square has a price: the moves that they lose when a piece of ours comes to stand on it,
//! and regain when one leaves. A move changes their count by the price of its origin less that of
//! its destination, unless one piece of theirs has to do with both squares.

use super::hazards::Hazards;
use super::numbers::Numbers;
use crate::backend::cpu::simd::boards::Boards;
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::cpu::simd::legality::PawnMoves;
use crate::backend::cpu::simd::rays::{
    EAST, NORTH, NORTH_EAST, NORTH_WEST, axis_index, knight_jumps, ray, sideways, step,
};
use crate::chess::Bitboard;

pub const MAX_PRICE: u64 = 31;

pub struct Prices<L> {
    /// Their moves after a null move, without the king's.
    pub replies: L,
    /// The prices, each raised by 7 so that none is negative.
    pub prices: Numbers<L, 5>,
    /// The squares whose price does not fit.
    pub unpriced: L,
    /// What their sliders attack, for each axis and direction.
    pub rays: [[L; 2]; 4],
    pawns: L,
    /// Where their pawns' single and double pushes end.
    pushes: (L, L),
    /// Where those double pushes end that no pin or piece in between prevents.
    open_double_pushes: L,
    /// What their pawns attack, pins considered, in each of the two directions.
    pawn_attacks: [L; 2],
    /// The part of the prices that is for sliders on the square's file.
    lost_on_file: Numbers<L, 3>,
}

/// What one kind of piece of theirs adds to the prices.
struct Terms<L> {
    /// The moves that a blocker cuts off, or all those of a piece that is taken.
    lost: Numbers<L, 4>,
    /// The pieces that could take back.
    defenders: Numbers<L, 3>,
    lost_on_second_axis: Numbers<L, 3>,
}

impl<L: Lanes> Prices<L> {
    #[inline(always)]
    pub fn of(boards: &Boards<L>, hazards: &Hazards<L>) -> Prices<L> {
        let them = boards.them();
        let none = them.constant(0);
        let mut rays = [[none; 2]; 4];
        let mut straight =
            Terms { lost: Numbers([none; 4]), defenders: Numbers([none; 3]), lost_on_second_axis: Numbers([none; 3]) };
        let mut diagonal = Terms { ..straight };
        let sliders = boards.straight_sliders() & them;
        if sliders.any() {
            straight = slider_terms(boards, hazards, sliders, [EAST, NORTH], &mut rays);
        }
        let sliders = boards.diagonal_sliders() & them;
        if sliders.any() {
            diagonal = slider_terms(boards, hazards, sliders, [NORTH_WEST, NORTH_EAST], &mut rays);
        }

        let pawns = boards.pawns() & them;
        let promoters = pawns & Bitboard::rank(1).0;
        let steps = PawnTerms::of(boards, hazards, pawns ^ promoters);
        let mut lost: Numbers<L, 5> = straight.lost.plus_with_carry(diagonal.lost, steps.blocks_single);
        lost = lost.beside(steps.moves);
        let mut gained: Numbers<L, 5> = straight.defenders.plus(diagonal.defenders);

        let knights = boards.knights() & them & hazards.unpinned();
        if knights.any() {
            lost = lost.beside(Numbers::of_eight(knight_jumps(!them)).within(knights));
            gained = gained.plus(Numbers::of_eight(knight_jumps(knights)));
        }
        gained = gained.within(them).plus_with_carry(Numbers([steps.attacks[0]]), steps.attacks[1]);

        if promoters.any() {
            // Each of their moves counts four times.
            let PawnTerms { moves: Numbers([ones, twos, _]), blocks_single, attacks: [west, east], .. } =
                PawnTerms::of(boards, hazards, promoters);
            lost = lost.plus(Numbers([none, none, ones | blocks_single, twos]));
            gained = gained.plus(Numbers([none, none, west ^ east, west & east]));
        }

        let Numbers([ones, twos, fours, eights, sixteens]) = gained;
        let Numbers([a, b, c, d, e, overflow]) =
            lost.plus_with_carry(Numbers([!ones, !twos, !fours]), steps.blocks_double);
        Prices {
            replies: lost.sum_over(them),
            prices: Numbers([a, b, c, d, e]),
            unpriced: overflow | eights | sixteens,
            rays,
            pawns,
            pushes: (pawns.shift(-NORTH), (pawns & Bitboard::rank(6).0).shift(-2 * NORTH)),
            open_double_pushes: steps.blocks_double & Bitboard::rank(4).0,
            pawn_attacks: steps.attacks,
            lost_on_file: straight.lost_on_second_axis,
        }
    }

    /// What their sliders attack along `axis`.
    #[inline(always)]
    pub fn along(&self, axis: i32) -> L {
        let [up, down] = self.rays[axis_index(axis)];
        up | down
    }

    /// The squares on the file of `from` that have to do with the same pawn's pushes.
    #[inline(always)]
    pub fn tied_by_pushes(&self, from: L) -> L {
        let (single, double) = self.pushes;
        let blocker = from & (single | double);
        blocker.shift(NORTH) | blocker.shift(2 * NORTH) | blocker.shift(-NORTH) & double
    }

    /// Their pawns that attack `from`: both squares' prices hold that capture.
    #[inline(always)]
    pub fn tied_by_captures(&self, from: L) -> L {
        sideways(from).shift(NORTH) & self.pawns
    }

    /// What the prices miss of our pawns' `moves`, modulo 2^64. No capture is along a slider's ray.
    #[inline(always)]
    pub fn correction_for_pawns(&self, moves: &PawnMoves<L>) -> L {
        let (from_single, from_double) = (moves.single.shift(-NORTH), moves.double.shift(-2 * NORTH));
        // A double push may be taken en passant. Where pawn takes pawn, the prices of both squares
        // hold the capture the other way round. Each set has squares of its own, to share a count.
        let (passed, [west, east]) = (moves.double.shift(-NORTH), self.pawn_attacks);
        let one_way = (passed & west).shift(-2 * NORTH) | moves.north_west & self.pawns;
        let other_way = (passed & east).shift(-2 * NORTH) | moves.north_east & self.pawns;
        // A pawn that steps up to one of theirs does not give it back its double push.
        let mut correction = one_way.count() + other_way.count() - (from_single & self.open_double_pushes).count();

        if ((from_single | from_double) & self.along(NORTH)).any() {
            // As for a slider that stays on the line.
            let [from_behind, _] = self.rays[axis_index(NORTH)];
            let opened = self.lost_on_file.sum_over(from_single | from_double)
                + self.lost_on_file.sum_over(from_single & from_double);
            correction =
                correction + (from_single & from_behind).count() + (from_double & from_behind).count().shift(1)
                    - opened;
        }
        correction
    }

    /// What the prices miss of a slider's moves to `targets` along an axis on which a slider of
    /// theirs attacks it, modulo 2^64.
    #[inline(always)]
    pub fn correction_along(&self, boards: &Boards<L>, from: L, targets: L, axis: i32) -> L {
        let [up, down] = self.rays[axis_index(axis)];
        if !(from & (up | down)).any() {
            return from.constant(0);
        }
        let empty = !boards.occupied();
        let (above, below) = (ray(from, empty, axis), ray(from, empty, -axis));
        let moves = (targets & (above | below)).count();
        // The origin's price opens the whole line behind it, but the mover stays on that line: it
        // opens only the squares that it retreats over.
        let (above, below) = (above.only_if(from & up), below.only_if(from & down));
        let opened = ((above | below) & !boards.them()).count();
        distances(from, above, below, axis).sum_over(targets) - moves.times(opened)
    }
}

/// The distance from `from` of each square of its rays `above` and `below`.
#[inline(always)]
fn distances<L: Lanes>(from: L, above: L, below: L, axis: i32) -> Numbers<L, 3> {
    distances_toward(from, axis).within(above).beside(distances_toward(from, -axis).within(below))
}

#[inline(always)]
fn distances_toward<L: Lanes>(from: L, direction: i32) -> Numbers<L, 3> {
    let (zero_one, zero_two) = (from | from.shift(direction), from | from.shift(2 * direction));
    Numbers([
        (zero_two | zero_two.shift(4 * direction)).shift(direction),
        (zero_one | zero_one.shift(4 * direction)).shift(2 * direction),
        (zero_one | zero_one.shift(2 * direction)).shift(4 * direction),
    ])
}

#[inline(always)]
fn slider_terms<L: Lanes>(
    boards: &Boards<L>,
    hazards: &Hazards<L>,
    sliders: L,
    [one, other]: [i32; 2],
    rays: &mut [[L; 2]; 4],
) -> Terms<L> {
    let (lost_on_one, [a, b]) = axis_terms(boards, hazards.free_along(sliders, one), one);
    let (lost_on_other, [c, d]) = axis_terms(boards, hazards.free_along(sliders, other), other);
    (rays[axis_index(one)], rays[axis_index(other)]) = ([a, b], [c, d]);
    Terms {
        lost: lost_on_one.plus(lost_on_other),
        defenders: Numbers::of_four([a, b, c, d]),
        lost_on_second_axis: lost_on_other,
    }
}

/// The moves that are lost along `axis`, which has seven other squares at most, and the two rays.
#[inline(always)]
fn axis_terms<L: Lanes>(boards: &Boards<L>, sliders: L, axis: i32) -> (Numbers<L, 3>, [L; 2]) {
    let (empty, open) = (!boards.occupied(), !boards.them());
    let (up, down) = (ray(sliders, empty, axis), ray(sliders, empty, -axis));
    let lost_above = run_lengths(empty, open, axis).within(sliders | up & open);
    (lost_above.plus(run_lengths(empty, open, -axis).within(sliders | down & open)), [up, down])
}

/// On each square, the moves that a slider would have from there in one direction.
#[inline(always)]
fn run_lengths<L: Lanes>(empty: L, open: L, direction: i32) -> Numbers<L, 3> {
    let back = -direction;
    // The squares that have so many empty ones ahead, and those that have at least so many moves.
    let (one_empty, one) = (step(empty, back), step(open, back));
    let (two_empty, two) = (one_empty & one_empty.shift(back), one_empty & one.shift(back));
    let (four_empty, four) = (two_empty & two_empty.shift(2 * back), two_empty & two.shift(2 * back));
    let one_or_three = (one ^ two) | two_empty & (one ^ two).shift(2 * back);
    Numbers([
        one_or_three | four_empty & one_or_three.shift(4 * back),
        (two ^ four) | four_empty & (two ^ four).shift(4 * back),
        four,
    ])
}

struct PawnTerms<L> {
    /// On each pawn, its moves.
    moves: Numbers<L, 3>,
    /// Where a piece of ours stops a single push, and where a double one.
    blocks_single: L,
    blocks_double: L,
    attacks: [L; 2],
}

impl<L: Lanes> PawnTerms<L> {
    #[inline(always)]
    fn of(boards: &Boards<L>, hazards: &Hazards<L>, pawns: L) -> PawnTerms<L> {
        let (us, empty, open) = (boards.us(), !boards.occupied(), !boards.them());
        let ahead = hazards.free_along(pawns, NORTH).shift(-NORTH) & open;
        let halfway = ahead & Bitboard::rank(5).0;
        let two_ahead = (halfway & empty).shift(-NORTH) & open;
        let west = step(hazards.free_along(pawns, NORTH_EAST), -NORTH_EAST);
        let east = step(hazards.free_along(pawns, NORTH_WEST), -NORTH_WEST);
        PawnTerms {
            moves: Numbers::of_four([
                (ahead & empty).shift(NORTH),
                (west & us).shift(NORTH_EAST),
                (east & us).shift(NORTH_WEST),
                (two_ahead & empty).shift(2 * NORTH),
            ]),
            blocks_single: ahead,
            blocks_double: halfway & empty.shift(NORTH) | two_ahead,
            attacks: [west, east],
        }
    }
}
