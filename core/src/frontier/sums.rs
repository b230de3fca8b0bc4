//! The paths to each child from several trees, summed over the moves that lead to it.

use std::ops::Range;

use super::children::Children;
use super::error::LevelError;
use super::weighted::{Paths, WeightedPositions};

const NO_MOVE: u32 = u32::MAX;
/// With no more trees than this, as in a divide, a parent's paths are a row with a place for each tree.
/// Adding rows takes no branch that depends on which trees a parent is in.
const ROW_TREES: usize = u64::BITS as usize;
const LANES: usize = 8;

#[derive(Default)]
pub struct PathSums {
    /// The moves to each child as a chain: its last move, and for each move its parent and the move before.
    last_move: Vec<u32>,
    moves: Vec<(u32, u32)>,
    first_parent: usize,
    trees: usize,
    rows: Vec<[u32; LANES]>,
    /// For each row, a bit for each tree that it has, and its sum up to a bound that no row can hold.
    summaries: Vec<(u64, u64)>,
    sum: WeightedPositions,
}

impl PathSums {
    /// `children` were made from those of `parents` that are in `range`.
    pub fn begin(&mut self, children: &Children, parents: &WeightedPositions, range: Range<usize>, trees: usize) {
        (self.first_parent, self.trees) = (range.start, trees);
        self.last_move.clear();
        self.last_move.resize(children.positions().len(), NO_MOVE);
        self.moves.clear();
        let link = |(index, &(parent, child))| (parent, std::mem::replace(&mut self.last_move[child as usize], index));
        self.moves.extend((0u32..).zip(children.moves()).map(link));
        if trees > ROW_TREES {
            return;
        }
        let width = trees.div_ceil(LANES);
        self.rows.clear();
        self.rows.resize(range.len() * width, [0; LANES]);
        self.summaries.clear();
        for (parent, row) in range.zip(self.rows.chunks_mut(width)) {
            let (mut present, mut sum) = (0, 0u128);
            for &Paths { tree, count } in parents.paths(parent) {
                row.as_flattened_mut()[tree as usize] = count as u32;
                (present, sum) = (present | 1 << tree, sum.saturating_add(count));
            }
            self.summaries.push((present, sum.min(1 << u32::BITS) as u64));
        }
    }

    /// Stores the paths to `child` as [`Paths::put`] does.
    #[inline(always)]
    pub fn put(&mut self, child: usize, parents: &WeightedPositions, bytes: &mut Vec<u8>) -> Result<(), LevelError> {
        let chain = std::iter::successors(self.moves.get(self.last_move[child] as usize), |&&(_, before)| {
            self.moves.get(before as usize)
        });
        let own_parents = chain.map(|&(parent, _)| parent as usize);
        if self.trees <= ROW_TREES {
            let (mut row, mut present, mut sum) = ([[0u32; LANES]; ROW_TREES / LANES], 0, 0);
            let width = self.trees.div_ceil(LANES);
            for parent in own_parents.clone() {
                for (sums, counts) in row.iter_mut().zip(&self.rows[parent * width..][..width]) {
                    *sums = std::array::from_fn(|lane| sums[lane].wrapping_add(counts[lane]));
                }
                (present, sum) = (present | self.summaries[parent].0, sum + self.summaries[parent].1);
            }
            if sum <= u32::MAX.into() {
                let trees = std::iter::successors(Some(present), |rest: &u64| Some(rest & rest.wrapping_sub(1)));
                let paths = |tree: u32| Paths { tree, count: row.as_flattened()[tree as usize].into() };
                Paths::put(trees.take_while(|&rest| rest != 0).map(u64::trailing_zeros).map(paths), self.trees, bytes);
                return Ok(());
            }
        }
        self.sum.clear();
        for parent in own_parents {
            parents.paths(self.first_parent + parent).iter().try_for_each(|&paths| self.sum.add_paths(paths))?;
        }
        Paths::put(self.sum.next_paths().iter().copied(), self.trees, bytes);
        Ok(())
    }
}
