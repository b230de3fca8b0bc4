//! The attack tables of `shaders/leaf/tables.wgsl`.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

use crate::chess::{Bitboard, Square, attacks};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Tables {
    pub diagonals: [[u64; 2]; 64],
    pub up_file: [u64; 512],
    pub across: [u32; 512],
}

impl Tables {
    pub fn build() -> Tables {
        Tables {
            diagonals: from_fn(|index| [1, -1].map(|slope| diagonal(Square::new(index as u8), slope))),
            up_file: from_fn(|entry| {
                let reach = along_rank(entry);
                (0..8).fold(0, |file, rank| file | u64::from(reach >> rank & 1) << (8 * rank))
            }),
            across: from_fn(|entry| u32::from_ne_bytes([along_rank(entry); 4])),
        }
    }
}

/// `entry` is a file, then the occupancy of files B to G in six bits.
fn along_rank(entry: usize) -> u8 {
    attacks::rook(Square::at((entry / 64) as u8, 0), Bitboard((entry as u64 % 64) << 1)).0 as u8
}

fn diagonal(square: Square, slope: i8) -> u64 {
    let intercept = |square: Square| square.rank() as i8 - slope * square.file() as i8;
    let squares = attacks::diagonals(square).into_iter().filter(|&other| intercept(other) == intercept(square));
    squares.fold(0, |line, other| line | Bitboard::of(other).0)
}
