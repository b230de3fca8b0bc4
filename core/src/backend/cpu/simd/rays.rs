//! Attacks of whole sets of pieces, with shifts alone.

use super::lanes::Lanes;
use crate::chess::Bitboard;

const NOT_FILE_A: u64 = !Bitboard::file(0).0;
const NOT_FILE_H: u64 = !Bitboard::file(7).0;
const NOT_FILES_AB: u64 = NOT_FILE_A & !Bitboard::file(1).0;
const NOT_FILES_GH: u64 = NOT_FILE_H & !Bitboard::file(6).0;

// A direction is the change in a square's number. An axis is named by its positive direction.
pub const EAST: i32 = 1;
pub const NORTH_WEST: i32 = 7;
pub const NORTH: i32 = 8;
pub const NORTH_EAST: i32 = 9;

/// A place for each axis in an array of four.
#[inline(always)]
pub const fn axis_index(axis: i32) -> usize {
    match axis {
        EAST => 0,
        NORTH => 1,
        NORTH_WEST => 2,
        _ => 3,
    }
}

/// The squares that a step can land on without having wrapped round the board.
#[inline(always)]
const fn wrap_mask(direction: i32) -> u64 {
    match direction {
        1 | 9 | -7 => NOT_FILE_A,
        -1 | -9 | 7 => NOT_FILE_H,
        _ => !0,
    }
}

#[inline(always)]
pub fn step<L: Lanes>(squares: L, direction: i32) -> L {
    squares.shift(direction) & wrap_mask(direction)
}

/// The squares that `sliders` attack in one direction: through `open` squares, and the first
/// square that is not open. Rays in one direction never overlap, so each bit is one move.
#[inline(always)]
pub fn ray<L: Lanes>(sliders: L, open: L, direction: i32) -> L {
    let open = open & wrap_mask(direction);
    if direction == EAST {
        // A carry runs through the open squares and stops on the blocker.
        let open = open & !sliders;
        return ((open + step(sliders, EAST)) ^ open) & NOT_FILE_A;
    }
    let open_for_two = open & open.shift(direction);
    let open_for_four = open_for_two & open_for_two.shift(2 * direction);
    let mut reached = sliders | open & sliders.shift(direction);
    reached = reached | open_for_two & reached.shift(2 * direction);
    reached = reached | open_for_four & reached.shift(4 * direction);
    step(reached, direction)
}

/// The rays from one square in each lane. A subtraction finds the lowest blocker, so those that go
/// down the board are found on the flipped one.
#[derive(Clone, Copy)]
pub struct RaysFrom<L> {
    square: L,
    index: L,
    occupied: L,
}

impl<L: Lanes> RaysFrom<L> {
    #[inline(always)]
    pub fn new(square: L, occupied: L) -> RaysFrom<L> {
        RaysFrom { square, index: square.minus_one().count(), occupied }
    }

    /// The ray up to the first piece, and that up to the second.
    #[inline(always)]
    pub fn toward(&self, direction: i32) -> (L, L) {
        if direction.abs() == EAST {
            let first = ray(self.square, !self.occupied, direction);
            (first, ray(self.square | first, !self.occupied, direction))
        } else if direction > 0 {
            rays_up(self.index, self.occupied, direction)
        } else {
            let (first, second) =
                rays_up(self.index ^ self.index.constant(56), self.occupied.flip(), direction + 2 * NORTH);
            (first.flip(), second.flip())
        }
    }
}

#[inline(always)]
fn rays_up<L: Lanes>(index: L, occupied: L, direction: i32) -> (L, L) {
    let from_a1 = match direction {
        NORTH_WEST => 0x0002_0408_1020_4080,
        NORTH => 0x0101_0101_0101_0100,
        _ => 0x8040_2010_0804_0200,
    };
    let (line, wrapped) = (index.constant(from_a1).shift_each(index), index.constant(!wrap_mask(direction)));
    let blockers = line & (occupied | wrapped);
    let later = blockers & (blockers.minus_one() | wrapped);
    (line & !wrapped & (blockers ^ blockers.minus_one()), line & !wrapped & (later ^ later.minus_one()))
}

/// The rays both ways along an axis.
#[inline(always)]
pub fn rays<L: Lanes>(sliders: L, open: L, axis: i32) -> L {
    ray(sliders, open, axis) | ray(sliders, open, -axis)
}

#[inline(always)]
pub fn sideways<L: Lanes>(squares: L) -> L {
    step(squares, EAST) | step(squares, -EAST)
}

/// `squares` and their neighbours.
#[inline(always)]
pub fn around<L: Lanes>(squares: L) -> L {
    let row = squares | sideways(squares);
    row | row.shift(NORTH) | row.shift(-NORTH)
}

#[inline(always)]
pub fn knight_attacks<L: Lanes>(knights: L) -> L {
    let one_file = sideways(knights);
    let two_files = knights.shift(2) & NOT_FILES_AB | knights.shift(-2) & NOT_FILES_GH;
    one_file.shift(2 * NORTH) | one_file.shift(-2 * NORTH) | two_files.shift(NORTH) | two_files.shift(-NORTH)
}

/// The same for each jump apart, so that each bit is one move.
#[inline(always)]
pub fn knight_jumps<L: Lanes>(knights: L) -> [L; 8] {
    let (east, west) = (step(knights, EAST), step(knights, -EAST));
    let (far_east, far_west) = (knights.shift(2) & NOT_FILES_AB, knights.shift(-2) & NOT_FILES_GH);
    [
        east.shift(2 * NORTH),
        east.shift(-2 * NORTH),
        west.shift(2 * NORTH),
        west.shift(-2 * NORTH),
        far_east.shift(NORTH),
        far_east.shift(-NORTH),
        far_west.shift(NORTH),
        far_west.shift(-NORTH),
    ]
}

/// The squares from one single square to another on its rank, both included.
#[inline(always)]
pub fn span<L: Lanes>(one: L, other: L) -> L {
    (one.minus_one() ^ other.minus_one()) | one | other
}
