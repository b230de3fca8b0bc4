//! Positions stored plane by plane, so that vectors load them directly.

use super::boards::Boards;
use super::lanes::{Lanes, MAX_LANES};
use crate::chess::MAX_MOVES;
use crate::frontier::Packed;

/// A block takes more children until it holds this many: small enough for the first-level cache.
pub const FILL: usize = 256;

/// Room for one more vector of parents after [`FILL`], and for the idle lanes of a last store.
/// An odd number of cache lines keeps the planes out of each other's cache sets.
const CAPACITY: usize = (FILL + MAX_LANES * (MAX_MOVES + 1)) | 8;

#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Planes {
    ours: [u64; CAPACITY],
    diagonal: [u64; CAPACITY],
    straight: [u64; CAPACITY],
    special: [u64; CAPACITY],
    parent: [u64; CAPACITY],
}

/// A short list of positions, each with the index of its parent in another list.
pub struct Block {
    planes: Box<Planes>,
    len: usize,
}

impl Default for Block {
    fn default() -> Block {
        Block { planes: bytemuck::zeroed_box(), len: 0 }
    }
}

impl Block {
    /// The memory that a block takes.
    pub const BYTES: usize = size_of::<Planes>();

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Replaces the contents by `positions`, of which there are [`FILL`] at most.
    #[inline]
    pub fn fill(&mut self, positions: impl Iterator<Item = Packed>) {
        self.len = 0;
        for (index, position) in (0..FILL).zip(positions) {
            self.planes.ours[index] = position.ours;
            self.planes.diagonal[index] = position.diagonal;
            self.planes.straight[index] = position.straight;
            self.planes.special[index] = position.special;
            self.len = index + 1;
        }
    }

    /// Adds a position to fewer than [`FILL`].
    #[inline]
    pub fn push(&mut self, position: Packed, parent: u32) {
        let (Planes { ours, diagonal, straight, special, parent: parents }, index) = (&mut *self.planes, self.len);
        Packed { ours: ours[index], diagonal: diagonal[index], straight: straight[index], special: special[index] } =
            position;
        parents[index] = parent.into();
        self.len += 1;
    }

    #[inline]
    pub fn position(&self, index: usize) -> Packed {
        let Planes { ours, diagonal, straight, special, .. } = &*self.planes;
        Packed { ours: ours[index], diagonal: diagonal[index], straight: straight[index], special: special[index] }
    }

    /// The four bitboards of all positions, in the order of [`Packed`].
    #[inline]
    pub fn planes(&self) -> [&[u64]; 4] {
        let Planes { ours, diagonal, straight, special, .. } = &*self.planes;
        [ours, diagonal, straight, special].map(|plane| &plane[..self.len])
    }

    #[inline]
    pub fn parents(&self) -> &[u64] {
        &self.planes.parent[..self.len]
    }

    /// Makes each position its own parent.
    pub fn number_in_order(&mut self) {
        self.planes.parent[..self.len].iter_mut().zip(0..).for_each(|(parent, index)| *parent = index);
    }

    /// Each position with its parent's index.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Packed, usize)> {
        (0..self.len.min(CAPACITY)).map(|index| (self.position(index), self.planes.parent[index] as usize))
    }

    /// The positions from `start` on. Lanes past the end hold leftovers, whose results mean nothing.
    #[inline(always)]
    pub(super) fn load<L: Lanes>(&self, token: L::Token, start: usize) -> Boards<L> {
        let lanes = start..start + L::LEN;
        Boards {
            ours: L::load(token, &self.planes.ours[lanes.clone()]),
            diagonal: L::load(token, &self.planes.diagonal[lanes.clone()]),
            straight: L::load(token, &self.planes.straight[lanes.clone()]),
            special: L::load(token, &self.planes.special[lanes]),
        }
    }

    /// Appends the lanes in which `live` is not empty.
    #[inline(always)]
    pub(super) fn append<L: Lanes>(&mut self, boards: &Boards<L>, parent: L, live: L) {
        let start = self.len;
        assert!(start <= CAPACITY - MAX_LANES);
        let lanes = start..start + L::LEN;
        boards.ours.compress(live).store(&mut self.planes.ours[lanes.clone()]);
        boards.diagonal.compress(live).store(&mut self.planes.diagonal[lanes.clone()]);
        boards.straight.compress(live).store(&mut self.planes.straight[lanes.clone()]);
        boards.special.compress(live).store(&mut self.planes.special[lanes.clone()]);
        parent.compress(live).store(&mut self.planes.parent[lanes]);
        self.len = start + live.live_lanes();
    }
}
