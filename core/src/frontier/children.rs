//! Making the moves of some positions, and merging the results.
//!
//! The table that finds a known child may forget one, which then appears twice. That costs a little
//! merging and never a count, and in return there is no probing and no branch to mispredict.

use std::hint::{black_box, select_unpredictable};

use bytemuck::{Pod, Zeroable, bytes_of};

use super::packed::Packed;
use crate::chess::MAX_MOVES;

/// For sizing the table: few parents share few children, and a large group shares many.
const BUCKETS_PER_PARENT: usize = 48;
const BUCKETS_PER_GROUPED_PARENT: usize = 16;
const FEW_PARENTS: usize = 512;

/// With its part of the table and what a caller keeps for it.
const BYTES_PER_CHILD: usize = 56;
const BYTES_PER_MOVE: usize = 16;

/// A slot holds the index of a child, and above it some more bits of its hash.
const INDEX_BITS: u32 = 24;
const MOST_CHILDREN: usize = (1 << INDEX_BITS) - Children::STEP * MAX_MOVES;

/// Makes legal moves.
pub trait ChildMaker {
    /// Adds every child of `parents` to `children`, in any order. The first parent has the index `first`.
    fn add_children(&mut self, parents: &[Packed], first: usize, children: &mut Children);
}

/// A position that lies within one cache line.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
struct Aligned(Packed);

#[derive(Default)]
pub struct Children {
    /// Those past `len` mean nothing.
    positions: Vec<Aligned>,
    len: usize,
    /// Two slots each, the newer one low. They are never cleared, since a slot is only a hint.
    buckets: Vec<u64>,
    buckets_in_use: usize,
    moves: Vec<(u32, u32)>,
    /// Scratch space for the children that are being added: each one, its bucket, and its tag and then its index.
    arrivals: Vec<Aligned>,
    homes: Vec<u32>,
    numbers: Vec<u32>,
}

impl Children {
    /// Parents whose moves are made between two looks at the memory.
    pub const STEP: usize = 256;

    /// Replaces the contents by the children of the first of `parents`, as many as `memory` allows.
    /// Says how many parents that was.
    pub fn make(&mut self, generator: &mut impl ChildMaker, parents: &[Packed], memory: usize) -> usize {
        self.reset(parents.len(), memory);
        let mut done = 0;
        for step in parents.chunks(Self::STEP) {
            generator.add_children(step, done, self);
            done += step.len();
            if self.is_full(memory) {
                break;
            }
        }
        done
    }

    /// Forgets all, and makes room for the children of so many `parents`.
    pub fn reset(&mut self, parents: usize, memory: usize) {
        let wanted = (parents.min(FEW_PARENTS) * BUCKETS_PER_PARENT).max(parents * BUCKETS_PER_GROUPED_PARENT);
        self.buckets_in_use = wanted.min(memory / BYTES_PER_CHILD).clamp(1, MOST_CHILDREN);
        self.buckets.resize(self.buckets.len().max(self.buckets_in_use), u64::MAX);
        self.len = 0;
        self.moves.clear();
    }

    /// Keeps the children, for later moves to find.
    pub fn forget_moves(&mut self) {
        self.moves.clear();
    }

    /// Until it is, it takes the children of [`Children::STEP`] more parents.
    pub fn is_full(&self, memory: usize) -> bool {
        self.len * BYTES_PER_CHILD + self.moves.len() * BYTES_PER_MOVE >= memory || self.len >= MOST_CHILDREN
    }

    /// Adds the children whose four bitboards are in `planes`. `parents` count from the index `first`.
    ///
    /// Each step has a loop of its own, so that it is vectorised or its cache misses overlap.
    #[inline(always)]
    pub fn add(&mut self, planes: [&[u64]; 4], parents: &[u64], first: usize) {
        let count = parents.len();
        if self.positions.len() <= self.len + count {
            self.positions.resize(self.len + count + 1, Aligned::default());
        }
        if self.arrivals.len() < count {
            self.arrivals.resize(count, Aligned::default());
            self.homes.resize(count, 0);
            self.numbers.resize(count, 0);
        }
        let (arrivals, homes, numbers) =
            (&mut self.arrivals[..count], &mut self.homes[..count], &mut self.numbers[..count]);
        let buckets = &mut self.buckets[..self.buckets_in_use];
        transpose(planes, arrivals);
        hash(planes, buckets.len() as u32, homes, numbers);
        black_box(homes.iter().fold(0, |all, &home| all | buckets[home as usize]));

        let mut next = self.len as u32;
        for (number, &home) in numbers.iter_mut().zip(&*homes) {
            let (bucket, tag) = (&mut buckets[home as usize], *number);
            // Another tag leaves an index that is too large.
            let hinted = (*bucket as u32 ^ tag).min((*bucket >> 32) as u32 ^ tag);
            let is_new = hinted >= next;
            *number = hinted.min(next);
            *bucket = select_unpredictable(is_new, *bucket << 32 | u64::from(tag | next), *bucket);
            next += u32::from(is_new);
        }

        let (positions, mut len) = (&mut self.positions[..], self.len);
        for (arrival, &number) in arrivals.iter().zip(&*numbers) {
            positions[len] = *arrival;
            len += usize::from(number as usize == len);
        }
        for (arrival, number) in arrivals.iter().zip(&mut *numbers) {
            // As bytes, they are compared in one instruction.
            if bytes_of(arrival) != bytes_of(&positions[*number as usize]) {
                std::hint::cold_path();
                (positions[len], *number) = (*arrival, len as u32);
                len += 1;
            }
        }
        self.len = len;
        self.moves.extend(parents.iter().zip(&*numbers).map(|(&parent, &child)| (first as u32 + parent as u32, child)));
    }

    /// Each child, and few of them twice.
    #[inline]
    pub fn positions(&self) -> &[Packed] {
        bytemuck::cast_slice(&self.positions[..self.len])
    }

    /// For each move, the indices of its parent and of its child.
    #[inline]
    pub fn moves(&self) -> &[(u32, u32)] {
        &self.moves
    }
}

#[inline(always)]
fn transpose([ours, diagonal, straight, special]: [&[u64]; 4], positions: &mut [Aligned]) {
    let planes = ours.iter().zip(diagonal).zip(straight.iter().zip(special));
    for (position, ((&ours, &diagonal), (&straight, &special))) in positions.iter_mut().zip(planes) {
        position.0 = Packed { ours, diagonal, straight, special };
    }
}

/// The bucket and the tag of each position. Every kind of vector can multiply halves of words.
#[inline(always)]
fn hash([ours, diagonal, straight, special]: [&[u64]; 4], buckets: u32, homes: &mut [u32], tags: &mut [u32]) {
    let halves = |word: u64| (word & 0xffff_ffff) * (word >> 32);
    let planes = ours.iter().zip(diagonal).zip(straight.iter().zip(special));
    for ((home, tag), ((ours, diagonal), (straight, special))) in homes.iter_mut().zip(tags).zip(planes) {
        let sum = (halves(ours ^ 0xa43f_6a88_85a3_08d3).wrapping_add(halves(diagonal ^ 0x9319_8a2e_c370_7345)))
            ^ halves(straight ^ 0xb409_3823_e99f_31d1).wrapping_add(halves(special ^ 0xc82e_fa99_ec4e_6c89));
        let mixed = ((sum ^ sum >> 32) & 0xffff_ffff) * 0x9e37_79b9;
        *home = (((mixed & 0xffff_ffff) * u64::from(buckets)) >> 32) as u32;
        *tag = (((sum >> 32) * 0x85eb_ca6b) as u32) >> INDEX_BITS << INDEX_BITS;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::chess::Position;

    fn children_of(parent: &Packed) -> Vec<Packed> {
        let position = parent.unpack();
        position.legal_moves().iter().map(|&played| Packed::from(&position.after(played))).collect()
    }

    struct Plain;

    impl ChildMaker for Plain {
        fn add_children(&mut self, parents: &[Packed], first: usize, children: &mut Children) {
            for (index, made) in (0..).zip(parents.iter().map(children_of)) {
                let plane = |word: fn(&Packed) -> u64| made.iter().map(word).collect::<Vec<_>>();
                let planes =
                    [plane(|it| it.ours), plane(|it| it.diagonal), plane(|it| it.straight), plane(|it| it.special)];
                children.add(planes.each_ref().map(Vec::as_slice), &vec![index; made.len()], first);
            }
        }
    }

    #[test]
    fn every_move_leads_to_its_own_child_and_few_children_are_kept_twice() {
        let mut level = BTreeSet::from([Packed::from(&Position::start())]);
        for _ in 0..3 {
            level = level.iter().flat_map(children_of).collect();
        }
        let parents = Vec::from_iter(level);
        let distinct = parents.iter().flat_map(children_of).collect::<BTreeSet<_>>().len();
        // The second pass has one bucket, and the third the stale hints of the others.
        let mut children = Children::default();
        for memory in [usize::MAX, 0, usize::MAX] {
            let made = children.make(&mut Plain, &parents, memory);
            let found = children.moves().iter().map(|&(parent, child)| (parent, children.positions()[child as usize]));
            let with_parent = |(index, parent)| children_of(parent).into_iter().map(move |child| (index, child));
            assert!(found.eq((0..).zip(&parents[..made]).flat_map(with_parent)));
            if memory > 0 {
                assert_eq!(made, parents.len());
                assert!(children.positions().len() < distinct + distinct / 20, "{} of {distinct}", children.len);
            }
        }
    }
}
