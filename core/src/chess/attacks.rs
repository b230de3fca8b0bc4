//! The squares that each piece attacks.
//!
//! Sliders use kindergarten bitboards: a multiplication gathers one line's occupancy into six
//! bits. The tables are small enough to be built at compile time, so start-up costs nothing.

use super::{Bitboard, Color, Piece, Role, Square};

const FILE_A: u64 = Bitboard::file(0).0;
const FILE_B: u64 = Bitboard::file(1).0;
/// Multiplying file A by this diagonal puts ranks 2 to 7 in the top six bits.
const FILE_GATHER: u64 = 0x0004_0810_2040_8000;

type Step = (i8, i8);

const ALONG_RANK: [Step; 2] = [(1, 0), (-1, 0)];
const ALONG_FILE: [Step; 2] = [(0, 1), (0, -1)];
const RISING: [Step; 2] = [(1, 1), (-1, -1)];
const FALLING: [Step; 2] = [(1, -1), (-1, 1)];
const AXES: [[Step; 2]; 4] = [ALONG_RANK, ALONG_FILE, RISING, FALLING];

/// Walks each step from `square`, up to and including the first occupied square.
const fn walk(square: usize, steps: &[Step], occupied: u64) -> u64 {
    let mut reached = 0;
    let mut index = 0;
    while index < steps.len() {
        let (mut file, mut rank) = ((square % 8) as i8, (square / 8) as i8);
        loop {
            file += steps[index].0;
            rank += steps[index].1;
            if file < 0 || file > 7 || rank < 0 || rank > 7 {
                break;
            }
            reached |= 1 << (rank * 8 + file);
            if occupied >> (rank * 8 + file) & 1 != 0 {
                break;
            }
        }
        index += 1;
    }
    reached
}

const fn walk_from_each_square(steps: &[Step], occupied: u64) -> [u64; 64] {
    let mut table = [0; 64];
    let mut square = 0;
    while square < 64 {
        table[square] = walk(square, steps, occupied);
        square += 1;
    }
    table
}

static KNIGHT: [u64; 64] =
    walk_from_each_square(&[(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)], !0);
static KING: [u64; 64] = walk_from_each_square(AXES.as_flattened(), !0);
static PAWN: [[u64; 64]; 2] =
    [walk_from_each_square(&[(1, 1), (-1, 1)], !0), walk_from_each_square(&[(1, -1), (-1, -1)], !0)];
static AXIS: [[u64; 64]; 4] = [
    walk_from_each_square(&ALONG_RANK, 0),
    walk_from_each_square(&ALONG_FILE, 0),
    walk_from_each_square(&RISING, 0),
    walk_from_each_square(&FALLING, 0),
];

/// By file and the six inner squares' occupancy: the attacks along a rank, copied to every rank.
static ACROSS_FILES: [[u64; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut entry = 0;
    while entry < 512 {
        let (file, inner) = (entry / 64, entry % 64);
        table[file][inner] = walk(file, &ALONG_RANK, (inner as u64) << 1) * FILE_A;
        entry += 1;
    }
    table
};

/// By rank and gathered occupancy: the attacks along file A.
static UP_FILE_A: [[u64; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut entry = 0;
    while entry < 512 {
        let (rank, inner) = (entry / 64, entry as u64 % 64);
        let mut occupied = 0;
        let mut bit = 0;
        while bit < 6 {
            occupied |= (inner >> bit & 1) << (8 * bit + 8);
            bit += 1;
        }
        table[rank][gather_file_a(occupied)] = walk(rank * 8, &ALONG_FILE, occupied);
        entry += 1;
    }
    table
};

/// By two squares: the whole line through both, or nothing.
static LINE: [[u64; 64]; 64] = {
    let mut table = [[0; 64]; 64];
    let mut entry = 0;
    while entry < 64 * 4 {
        let (from, axis) = (entry / 4, entry % 4);
        let line = walk(from, &AXES[axis], 0);
        let mut others = line;
        while others != 0 {
            table[from][others.trailing_zeros() as usize] = line | 1 << from;
            others &= others - 1;
        }
        entry += 1;
    }
    table
};

#[inline]
const fn gather_file_a(occupied: u64) -> usize {
    ((occupied & FILE_A).wrapping_mul(FILE_GATHER) >> 58) as usize
}

/// Attacks along an axis that meets each file at most once.
#[inline]
fn across_files(axis: usize, square: Square, occupied: Bitboard) -> u64 {
    let line = AXIS[axis][square.index()];
    let inner = (line & occupied.0).wrapping_mul(FILE_B) >> 58;
    ACROSS_FILES[square.file() as usize][inner as usize] & line
}

#[inline]
pub fn pawn(color: Color, square: Square) -> Bitboard {
    Bitboard(PAWN[color.index()][square.index()])
}

#[inline]
pub fn knight(square: Square) -> Bitboard {
    Bitboard(KNIGHT[square.index()])
}

#[inline]
pub fn king(square: Square) -> Bitboard {
    Bitboard(KING[square.index()])
}

#[inline]
pub fn bishop(square: Square, occupied: Bitboard) -> Bitboard {
    Bitboard(across_files(2, square, occupied) | across_files(3, square, occupied))
}

#[inline]
pub fn rook(square: Square, occupied: Bitboard) -> Bitboard {
    let up_file_a = UP_FILE_A[square.index() / 8][gather_file_a(occupied.0 >> square.file())];
    Bitboard(across_files(0, square, occupied) | up_file_a << square.file())
}

/// What a bishop would attack on an empty board.
#[inline]
pub fn diagonals(square: Square) -> Bitboard {
    Bitboard(AXIS[2][square.index()] | AXIS[3][square.index()])
}

/// What a rook would attack on an empty board.
#[inline]
pub fn straights(square: Square) -> Bitboard {
    Bitboard(AXIS[0][square.index()] | AXIS[1][square.index()])
}

#[inline(always)]
pub fn of(piece: Piece, square: Square, occupied: Bitboard) -> Bitboard {
    match piece.role {
        Role::Pawn => pawn(piece.color, square),
        Role::Knight => knight(square),
        Role::Bishop => bishop(square, occupied),
        Role::Rook => rook(square, occupied),
        Role::Queen => bishop(square, occupied) | rook(square, occupied),
        Role::King => king(square),
    }
}

/// The rank, file or diagonal through both squares, edge to edge; empty if they share none.
#[inline]
pub const fn line(one: Square, other: Square) -> Bitboard {
    Bitboard(LINE[one.index()][other.index()])
}

/// The squares strictly between two that share a line.
#[inline]
pub const fn between(one: Square, other: Square) -> Bitboard {
    let from_lower_to_higher = (!0 << one.index()) ^ (!0 << other.index());
    let with_lower_end = line(one, other).0 & from_lower_to_higher;
    Bitboard(with_lower_end & with_lower_end.wrapping_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::random::Rng;

    #[test]
    fn slider_tables_match_walking_the_board() {
        let mut rng = Rng::new(1);
        for _ in 0..500 {
            let occupied = rng.next_u64() & rng.next_u64();
            for square in Square::all() {
                let walked = |axes: &[[Step; 2]]| walk(square.index(), axes.as_flattened(), occupied);
                assert_eq!(rook(square, Bitboard(occupied)).0, walked(&AXES[..2]));
                assert_eq!(bishop(square, Bitboard(occupied)).0, walked(&AXES[2..]));
            }
        }
    }
}
