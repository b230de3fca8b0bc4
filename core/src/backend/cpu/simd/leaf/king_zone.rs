//! How many steps a piece takes from their king, summed over a set of its destinations.
//!
//! `free` holds the king's neighbours that no other piece attacks. No destination gives check.

use super::numbers::{Numbers, Overlap};
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::cpu::simd::rays::{EAST, NORTH, NORTH_EAST, NORTH_WEST, knight_jumps, ray, step};

/// A knight attacks two of them at most.
#[inline(always)]
pub fn taken_by_knight<L: Lanes>(free: L, targets: L) -> L {
    let mut attacks = Overlap::of(free.constant(0));
    for &jump in &knight_jumps(free) {
        attacks.add(jump);
    }
    (targets & attacks.once).count() + (targets & attacks.twice).count()
}

/// A king attacks three of them at most.
#[inline(always)]
pub fn taken_by_king<L: Lanes>(free: L, targets: L) -> L {
    let Numbers([ones, twos]) = Numbers::of_three(free, step(free, EAST), step(free, -EAST));
    let two_rows: Numbers<L, 2> = Numbers([ones, twos]).plus(Numbers([ones.shift(NORTH), twos.shift(NORTH)]));
    let three_rows: Numbers<L, 2> = two_rows.plus(Numbers([ones.shift(-NORTH), twos.shift(-NORTH)]));
    three_rows.sum_over(targets)
}

/// `open` holds the empty squares and the slider's origin.
#[inline(always)]
pub fn taken_along_ranks_and_files<L: Lanes>(free: L, open: L, targets: L) -> L {
    taken_along::<L, 3>(free, open, targets, EAST, NORTH)
}

#[inline(always)]
pub fn taken_along_diagonals<L: Lanes>(free: L, open: L, targets: L) -> L {
    taken_along::<L, 2>(free, open, targets, NORTH_WEST, NORTH_EAST)
}

/// Rays from the squares of one line run together, so each further square of a line, of which there
/// are `MOST`, takes a round of its own. A destination between two of them would give check.
#[inline(always)]
fn taken_along<L: Lanes, const MOST: usize>(free: L, open: L, targets: L, one: i32, other: i32) -> L {
    let (mut taken, mut sources) = (free.constant(0), [free; 4]);
    for round in 1..=MOST {
        let [a, b, c, d] = sources;
        let [a, b, c, d] = [ray(a, open, one), ray(b, open, -one), ray(c, open, other), ray(d, open, -other)];
        taken = taken + (targets & (a | b)).count() + (targets & (c | d)).count();
        let passed = free & open;
        sources = [a & passed, b & passed, c & passed, d & passed];
        if round == MOST || !((a | b | c | d) & passed).any() {
            break;
        }
    }
    taken
}
