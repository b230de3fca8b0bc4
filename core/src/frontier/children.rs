//! Making the moves of some positions, and numbering the distinct results.

use super::distinct::Distinct;
use super::packed::Packed;

/// Parents whose moves are made between two looks at the memory.
const STEP: usize = 256;
/// Guesses, for sizing the table: few parents share few children, and a large group shares many.
const CHILDREN_PER_PARENT: usize = 32;
const CHILDREN_PER_GROUPED_PARENT: usize = 10;
const FEW_PARENTS: usize = 512;

/// With its slots in the table and what a caller keeps for it.
const BYTES_PER_CHILD: usize = 64;
const BYTES_PER_MOVE: usize = 12;

/// Makes legal moves.
pub trait Generator {
    /// Adds every child of `parents` to `children`, in any order. The first parent has the index `first`.
    fn add_children(&mut self, parents: &[Packed], first: usize, children: &mut Children);
}

#[derive(Default)]
pub struct Children {
    distinct: Distinct<Packed>,
    moves: Vec<(u32, u32)>,
}

impl Children {
    /// Replaces the contents by the children of the first of `parents`, as many as `memory` allows.
    /// Says how many parents that was.
    pub fn make(&mut self, generator: &mut impl Generator, parents: &[Packed], memory: usize) -> usize {
        let expected =
            (parents.len().min(FEW_PARENTS) * CHILDREN_PER_PARENT).max(parents.len() * CHILDREN_PER_GROUPED_PARENT);
        self.distinct.reset(expected.min(memory / BYTES_PER_CHILD));
        self.moves.clear();
        let mut done = 0;
        for step in parents.chunks(STEP) {
            generator.add_children(step, done, self);
            done += step.len();
            if self.positions().len() * BYTES_PER_CHILD + self.moves.len() * BYTES_PER_MOVE >= memory {
                break;
            }
        }
        done
    }

    /// Adds the children that `child` gives for 0 to `count`, and the indices of their `parents`.
    #[inline]
    pub fn add(&mut self, count: usize, child: impl Fn(usize) -> Packed, parents: impl Iterator<Item = usize>) {
        let first = self.moves.len();
        self.moves.extend(parents.map(|parent| (parent as u32, 0)));
        let moves = &mut self.moves[first..][..count];
        self.distinct.number_all(count, child, |index, number| moves[index].1 = number);
    }

    /// Each child once.
    #[inline]
    pub fn positions(&self) -> &[Packed] {
        self.distinct.keys()
    }

    /// For each move, the indices of its parent and of its child.
    #[inline]
    pub fn moves(&self) -> &[(u32, u32)] {
        &self.moves
    }
}
