//! Turning a piece of one level into nodes of the next.

use super::simd::{Block, FILL, Kernels};
use crate::backend::Stop;
use crate::frontier::{Distinct, LevelEntry, Packed};

/// Sums the weights of equal positions of the same tree.
#[derive(Default)]
pub struct Merger {
    distinct: Distinct<(Packed, u32)>,
    order: Vec<u64>,
    sorted: Vec<LevelEntry>,
}

impl Merger {
    /// Merges the equal ones among `nodes`, and puts those of one [`Packed::group`] side by side.
    pub fn merge_and_group(&mut self, nodes: &mut Vec<LevelEntry>) -> Result<(), Stop> {
        self.merge(nodes)?;
        self.order.clear();
        self.order.extend((0..).zip(&*nodes).map(|(index, node)| { node.position }.group() >> 32 << 32 | index));
        self.order.sort_unstable();
        self.sorted.clear();
        self.sorted.extend(self.order.iter().map(|&entry| nodes[entry as u32 as usize]));
        std::mem::swap(nodes, &mut self.sorted);
        Ok(())
    }

    fn merge(&mut self, nodes: &mut Vec<LevelEntry>) -> Result<(), Stop> {
        self.distinct.reset(nodes.len());
        let mut kept = 0;
        for index in 0..nodes.len() {
            let node = nodes[index];
            let first = self.distinct.number((node.position, node.tree));
            if first == kept {
                nodes[kept] = node;
                kept += 1;
            } else {
                nodes[first].weight = { nodes[first].weight }.checked_add(node.weight).ok_or(Stop::Overflow)?;
            }
        }
        nodes.truncate(kept);
        Ok(())
    }
}

/// Calls `visit` with blocks that together hold every child of `parents`, and with the number to
/// add to their parent indices. `spare` lends the blocks.
pub fn for_each_block_of_children(
    kernels: &dyn Kernels,
    mut parents: impl ExactSizeIterator<Item = Packed>,
    spare: &mut Vec<Block>,
    mut visit: impl FnMut(&Block, usize) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (mut block, mut children) = (spare.pop().unwrap_or_default(), spare.pop().unwrap_or_default());
    for first in (0..parents.len()).step_by(FILL) {
        block.fill(parents.by_ref());
        let mut next = 0;
        while next < block.len() {
            next = kernels.expand(&block, next, &mut children);
            visit(&children, first)?;
        }
    }
    spare.extend([children, block]);
    Ok(())
}

/// Collects children across pieces until there are enough for a run.
#[derive(Default)]
pub struct Expander {
    pub merger: Merger,
    /// Children that are not merged yet.
    fresh: Vec<LevelEntry>,
    /// Children that wait to be stored.
    pub pending: Vec<LevelEntry>,
}

impl Expander {
    #[inline]
    pub fn take(&mut self, children: &Block, parents: &[LevelEntry]) {
        self.fresh.extend(children.iter().map(|(position, parent)| LevelEntry { position, ..parents[parent] }));
    }

    /// Drops what an interrupted run has left.
    pub fn clear(&mut self) {
        self.fresh.clear();
        self.pending.clear();
    }

    pub fn fresh_count(&self) -> usize {
        self.fresh.len()
    }

    /// Moves the fresh children to the pending ones.
    pub fn settle(&mut self, merge: bool) -> Result<(), Stop> {
        if merge {
            self.merger.merge(&mut self.fresh)?;
        }
        self.pending.append(&mut self.fresh);
        Ok(())
    }
}
