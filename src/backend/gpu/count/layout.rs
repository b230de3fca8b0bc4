//! The structs and constants that the host shares with `shaders/frontier`, which explains them.

use bytemuck::{Pod, Zeroable};

use crate::backend::device::Label;
use crate::frontier::Packed;

/// A power of two that no position has more moves than.
pub const MOST_MOVES: u32 = 1024;
pub const MAX_SHARDS: usize = 1 << (32 - SLOT_BITS);
pub const SAMPLES: usize = 32;
pub const BLOCKS: usize = 2048;
pub const SLOT_BITS: u32 = 26;
pub const BUNDLE: u32 = 32;
pub const BUNDLE_WORDS: u32 = 8;

pub const CONSTANTS: [(&str, u32); 10] = [
    ("MOST_MOVES", MOST_MOVES),
    ("MAX_SHARDS", MAX_SHARDS as u32),
    ("SAMPLES", SAMPLES as u32),
    ("BLOCKS", BLOCKS as u32),
    ("SLOT_BITS", SLOT_BITS),
    ("BUNDLE", BUNDLE),
    ("BUNDLE_WORDS", BUNDLE_WORDS),
    ("LIMB_BITS", Label::LIMB_BITS),
    ("LIMBS", Label::LIMBS),
    ("TOTAL_WORDS", (size_of::<Total>() / 4) as u32),
];

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Params {
    pub first: u32,
    pub end: u32,
    pub run: u32,
    pub shuffle: u32,
    pub two: u32,
    pub first_total: u32,
    pub rows: u32,
    pub stripes: u32,
    pub base: u32,
    pub capacity: u32,
    pub shard: u32,
    pub shards: u32,
    pub slot_mask: u32,
    pub block_shift: u32,
    pub sample_stride: u32,
    pub sample_lane: u32,
    pub chunk: u32,
    pub keeps_counts: u32,
    pub children_are_last: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Sample {
    /// All zeros where nothing was written.
    pub position: Packed,
    pub counts: [u32; 16],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Report {
    pub finished: u32,
    pub written: u32,
    pub kept: [u32; MAX_SHARDS],
    pub padding: [u32; 2],
    pub samples: [Sample; SAMPLES],
    pub blocks: [u32; BLOCKS],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Total {
    limbs: [u32; Label::LIMBS as usize],
    overflowed: u32,
}

impl Total {
    /// Modulo 2^128.
    pub fn wrapped(&self) -> u128 {
        self.limbs.iter().rev().fold(0, |value, &limb| value << 32 | u128::from(limb))
    }

    /// The sum of a tree's stripes; none if it passes 2^128.
    pub fn sum(stripes: &[Total]) -> Option<u128> {
        stripes
            .iter()
            .try_fold(0, |sum: u128, total| sum.checked_add(total.wrapped()).filter(|_| total.overflowed == 0))
    }
}
