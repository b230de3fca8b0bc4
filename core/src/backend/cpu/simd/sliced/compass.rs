//! The eight directions, for walking from square to square.

use crate::chess::{Bitboard, Square};

/// The straight ones come first, and each is next to its opposite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Direction(u8);

const STEPS: [(i8, i8); 8] = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (-1, 1), (1, -1)];

/// By square and direction, the ray to the edge; and by two squares, the direction from one to the other.
static TABLES: ([[u64; 8]; 64], [[u8; 64]; 64]) = {
    let (mut rays, mut toward) = ([[0; 8]; 64], [[0; 64]; 64]);
    let mut entry = 0;
    while entry < 64 * 8 {
        let (from, direction) = (entry / 8, entry % 8);
        let (files, ranks) = STEPS[direction];
        let (mut file, mut rank) = ((from % 8) as i8 + files, (from / 8) as i8 + ranks);
        while 0 <= file && file < 8 && 0 <= rank && rank < 8 {
            rays[from][direction] |= 1 << (8 * rank + file);
            toward[from][(8 * rank + file) as usize] = direction as u8;
            (file, rank) = (file + files, rank + ranks);
        }
        entry += 1;
    }
    (rays, toward)
};

impl Direction {
    pub const NORTH: Direction = Direction(0);
    pub const SOUTH: Direction = Direction(1);

    #[inline(always)]
    pub fn all() -> impl Iterator<Item = Direction> {
        (0..8).map(Direction)
    }

    /// For two squares on one line.
    #[inline(always)]
    pub fn toward(from: Square, to: Square) -> Direction {
        Direction(TABLES.1[from.index()][to.index()])
    }

    #[inline(always)]
    pub fn opposite(self) -> Direction {
        Direction(self.0 ^ 1)
    }

    #[inline(always)]
    pub fn is_diagonal(self) -> bool {
        self.0 & 4 != 0
    }

    /// Whether it leads to higher squares.
    #[inline(always)]
    pub fn rises(self) -> bool {
        self.0 & 1 == 0
    }

    #[inline(always)]
    pub fn ray(self, from: Square) -> Bitboard {
        Bitboard(TABLES.0[from.index()][usize::from(self.0 % 8)])
    }

    /// The next square, for one that is not at the edge.
    #[inline(always)]
    pub fn step(self, from: Square) -> Square {
        Square::new((from.index() as u8).wrapping_add_signed([8, -8, 1, -1, 9, -9, 7, -7][usize::from(self.0 % 8)]))
    }

    /// The one of `squares` that comes first on the way.
    #[inline(always)]
    pub fn first(self, squares: Bitboard) -> Option<Square> {
        if self.rises() { squares.lowest() } else { squares.highest() }
    }
}
