//! The positions of one ply, in a few bytes each.
//!
//! A position is stored as the numbers of its two sides. Sides are numbered by comparing them
//! whole, so equal numbers are equal positions. The positions with one waiting side are a *group*:
//! a quiet move leaves that side alone, so they are the ones that share children. A position may
//! be in several runs; its copies meet when its group is read.

use std::sync::Arc;

use super::disk::ScratchFile;
use super::run::{Run, Runs};
use super::side::{Side, SideOrder, ranks};

/// What the positions of a level are.
#[derive(Clone, Copy, Debug)]
pub struct LevelKind {
    /// How many trees share the level.
    pub trees: usize,
    /// Whether equal positions become one.
    pub merge: bool,
    pub order: SideOrder,
}

impl LevelKind {
    pub fn one_ply_down(self) -> LevelKind {
        LevelKind { order: self.order.flipped(), ..self }
    }
}

pub struct SideTable {
    pub(super) by_rank: Vec<Side>,
    /// The place in that order of each side's number.
    pub(super) ranks: Vec<u32>,
}

impl SideTable {
    pub(super) fn new(sides: &[Side], order: SideOrder) -> SideTable {
        let sorted = order.sort(sides);
        SideTable { by_rank: sorted.iter().map(|&number| sides[number as usize]).collect(), ranks: ranks(&sorted) }
    }

    /// Of sides that keep the order that they have.
    pub fn in_order(sides: Vec<Side>) -> SideTable {
        SideTable { ranks: (0..sides.len() as u32).collect(), by_rank: sides }
    }

    #[inline]
    pub fn by_rank(&self) -> &[Side] {
        &self.by_rank
    }
}

pub struct Level {
    pub(super) kind: LevelKind,
    pub(super) waiting: SideTable,
    pub(super) moving: Arc<SideTable>,
    pub(super) runs: Vec<Run>,
    pub(super) file: Option<ScratchFile>,
    pub(super) size: u64,
    pub(super) memory: usize,
}

impl Level {
    pub fn kind(&self) -> LevelKind {
        self.kind
    }

    /// By rank.
    #[inline]
    pub fn sides_to_move(&self) -> &[Side] {
        &self.moving.by_rank
    }

    /// Its entries: the distinct positions, and those copies of them that have not met yet.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The bytes of memory that keeping and reading it takes.
    pub fn memory(&self) -> usize {
        self.memory
    }

    /// The bytes that it has on disk.
    pub fn disk(&self) -> u64 {
        self.file.as_ref().map_or(0, ScratchFile::len)
    }

    pub(super) fn runs(&self) -> Runs<'_> {
        Runs { runs: &self.runs, ranks: &self.waiting.ranks, file: self.file.as_ref() }
    }
}
