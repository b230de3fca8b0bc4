//! The last plies of positions that are not stored, by whichever kernel suits them, and their cross-check.

use std::ops::AddAssign;
use std::sync::Arc;

use super::simd::{Block, FILL, Kernels, KindCounts, Open, OpenChild, SlicedLeaf, TwoPlies, TwoPlyKinds};
use super::totals::PlyCounts;
use crate::backend::{Audit, Stop};
use crate::chess::random::Rng;
use crate::frontier::{Families, Family, Packed, Side};

/// One parent in so many offers the cross-check all its plies, which also checks the merging.
const DEEP_SAMPLE_ODDS: usize = 4096;
/// Those take the reference milliseconds, so a short run cannot afford them.
const DEEP_SAMPLE_AFTER_SECONDS: f64 = 0.02;

pub struct Leaf {
    pub kernels: Arc<dyn Kernels>,
    pub rng: Rng,
    sliced: Box<dyn SlicedLeaf>,
    /// The members of small families, until there are enough; and the moves that the kernels make.
    gathered: Option<Block>,
    made: Option<Block>,
    /// Parents that are a group by themselves.
    alone: Option<Block>,
    counts: TwoPlies,
    kinds: Vec<KindCounts>,
    /// For statistics: children whose moves are still to be sorted, and a block for them.
    open: Vec<OpenChild>,
    grandchildren: Option<Block>,
}

/// What a child adds to its parent.
pub trait ChildCounts: Copy + Default + AddAssign {
    /// The planes of all widths, for each position of the widest.
    const BYTES_PER_MEMBER: usize;

    /// The members from which a family is faster with a position in each bit than in each of so many `lanes`.
    fn least(lanes: usize) -> usize;
    fn of_family(leaf: &mut Leaf, family: Family, tallies: &mut [Self], audit: &Audit) -> Result<(), Stop>;
    /// The parents that `block` names are places in `tallies`.
    fn of_block(leaf: &mut Leaf, block: &Block, tallies: &mut [Self], audit: &Audit) -> Result<(), Stop>;
    fn check(self, child: &Packed, audit: &Audit) -> Result<(), Stop>;
}

/// For the children of a group, and for its parents.
#[derive(Default)]
pub struct GroupCounts<T> {
    children: Vec<T>,
    parents: Vec<T>,
}

impl Leaf {
    pub fn new(kernels: Arc<dyn Kernels>, seed: u64) -> Leaf {
        let (sliced, counts) = (kernels.sliced_leaf(), TwoPlies::default());
        Leaf {
            kernels,
            rng: Rng::new(seed),
            sliced,
            gathered: None,
            made: None,
            alone: None,
            counts,
            kinds: Vec::new(),
            open: Vec::new(),
            grandchildren: None,
        }
    }

    /// The moves and the replies of each position.
    pub fn count(&mut self, parents: &Block, audit: &Audit) -> Result<&TwoPlies, Stop> {
        self.kernels.two_plies(parents, self.made.get_or_insert_default(), &mut self.counts);
        if let Some(index) = self.sample(parents.len(), audit) {
            audit.check(&parents.position(index), 2, self.counts.replies[index].into())?;
        }
        Ok(&self.counts)
    }

    /// The kinds of the moves of each position.
    pub fn kinds(&mut self, parents: &Block, audit: &Audit) -> Result<&[KindCounts], Stop> {
        self.kernels.kinds(parents, self.made.get_or_insert_default(), &mut self.kinds);
        if let Some(index) = self.sample(parents.len(), audit) {
            audit.check_stats(&parents.position(index), &self.kinds[index].stats())?;
        }
        Ok(&self.kinds)
    }

    /// The sums over the children of the first of `parents`: those of one group, as far as the memory allows, or of
    /// several groups of one. Each distinct child of a group is counted once.
    pub fn below_group<'a, T: ChildCounts>(
        &mut self,
        parents: &[Packed],
        (families, memory): (&mut Families, usize),
        GroupCounts { children, parents: sums }: &'a mut GroupCounts<T>,
        audit: &Audit,
    ) -> Result<&'a [T], Stop> {
        let is_alone = |&index: &usize| {
            parents.get(index + 1).is_none_or(|next| Side::both(next).0 != Side::both(&parents[index]).0)
        };
        let alone = (0..parents.len().min(FILL)).take_while(is_alone).count();
        if alone > 0 {
            self.below_each(&parents[..alone], children, sums, audit)?;
            return Ok(sums);
        }
        let least = T::least(self.sliced.lanes());
        let most = (memory / 4 / T::BYTES_PER_MEMBER).clamp(2 * least, self.sliced.most());
        families.make(parents, memory.saturating_sub(most * T::BYTES_PER_MEMBER), size_of::<T>());
        children.clear();
        children.resize(families.children(), T::default());
        let mut block = self.gathered.take().unwrap_or_default();
        block.clear();
        families.for_each(most, |family| {
            if family.members.len() >= least {
                T::of_family(self, family, children, audit)?;
                return match self.sample(family.members.len(), audit) {
                    Some(index) => children[family.members[index] as usize].check(&family.position(index), audit),
                    None => Ok(()),
                };
            }
            for (index, &member) in family.members.iter().enumerate() {
                block.push(family.position(index), member);
                if block.len() == FILL {
                    T::of_block(self, &block, children, audit)?;
                    block.clear();
                }
            }
            Ok(())
        })?;
        T::of_block(self, &block, children, audit)?;
        self.gathered = Some(block);
        families.sum_by_parent(children, sums);
        Ok(sums)
    }

    /// For parents that share no children, which are made sooner than their sides are numbered.
    fn below_each<T: ChildCounts>(
        &mut self,
        parents: &[Packed],
        children: &mut Vec<T>,
        sums: &mut Vec<T>,
        audit: &Audit,
    ) -> Result<(), Stop> {
        let (mut block, mut made) = (self.alone.take().unwrap_or_default(), self.gathered.take().unwrap_or_default());
        block.fill(parents.iter().copied());
        sums.clear();
        sums.resize(parents.len(), T::default());
        let (mut next, mut origins) = (0, Vec::new());
        while next < block.len() {
            next = self.kernels.expand(&block, next, &mut made);
            made.parents().clone_into(&mut origins);
            made.number_in_order();
            children.clear();
            children.resize(made.len(), T::default());
            T::of_block(self, &made, children, audit)?;
            origins.iter().zip(&*children).for_each(|(&parent, &child)| sums[parent as usize] += child);
        }
        (self.alone, self.gathered) = (Some(block), Some(made));
        Ok(())
    }

    /// Whether one of so many `parents` should have all its plies checked.
    pub fn is_deep_sample_due(&mut self, parents: usize, audit: &Audit) -> bool {
        self.rng.below(DEEP_SAMPLE_ODDS) < parents && audit.seconds() > DEEP_SAMPLE_AFTER_SECONDS && audit.is_due()
    }

    fn sample(&mut self, positions: usize, audit: &Audit) -> Option<usize> {
        (positions > 0 && audit.is_due()).then(|| self.rng.below(positions))
    }
}

impl ChildCounts for PlyCounts {
    const BYTES_PER_MEMBER: usize = 512;

    fn least(lanes: usize) -> usize {
        // Only AVX-512 counts the bits of its lanes in one instruction.
        if lanes == 8 { 128 } else { 8 * (1 + lanes) }
    }

    fn of_family(leaf: &mut Leaf, family: Family, tallies: &mut [PlyCounts], _: &Audit) -> Result<(), Stop> {
        leaf.sliced.count(family, tallies);
        Ok(())
    }

    fn of_block(leaf: &mut Leaf, block: &Block, tallies: &mut [PlyCounts], audit: &Audit) -> Result<(), Stop> {
        let TwoPlies { moves, replies } = leaf.count(block, audit)?;
        for (&place, (&moves, &replies)) in block.parents().iter().zip(moves.iter().zip(replies)) {
            tallies[place as usize] = PlyCounts::through_child(moves, replies);
        }
        Ok(())
    }

    fn check(self, child: &Packed, audit: &Audit) -> Result<(), Stop> {
        audit.check(child, 2, self.by_ply()[3].into())
    }
}

impl ChildCounts for TwoPlyKinds {
    const BYTES_PER_MEMBER: usize = 1536;

    fn least(lanes: usize) -> usize {
        3 * (1 + lanes)
    }

    fn of_family(leaf: &mut Leaf, family: Family, tallies: &mut [TwoPlyKinds], audit: &Audit) -> Result<(), Stop> {
        let (mut open, mut block) = (std::mem::take(&mut leaf.open), leaf.grandchildren.take().unwrap_or_default());
        open.clear();
        leaf.sliced.kinds(family, tallies, &mut open);
        for children in open.chunks(FILL) {
            block.fill(children.iter().map(|child| child.position));
            for (child, &kinds) in children.iter().zip(leaf.kinds(&block, audit)?) {
                tallies[child.member as usize].add_replies(kinds, child.question);
            }
        }
        (leaf.open, leaf.grandchildren) = (open, Some(block));
        Ok(())
    }

    fn of_block(leaf: &mut Leaf, block: &Block, tallies: &mut [TwoPlyKinds], audit: &Audit) -> Result<(), Stop> {
        for (&place, &kinds) in block.parents().iter().zip(leaf.kinds(block, audit)?) {
            tallies[place as usize].moves = kinds;
        }
        let (mut children, mut next) = (leaf.grandchildren.take().unwrap_or_default(), 0);
        while next < block.len() {
            next = leaf.kernels.expand(block, next, &mut children);
            for (&parent, &kinds) in children.parents().iter().zip(leaf.kinds(&children, audit)?) {
                tallies[block.parents()[parent as usize] as usize].add_replies(kinds, Open::All);
            }
        }
        leaf.grandchildren = Some(children);
        Ok(())
    }

    fn check(self, child: &Packed, audit: &Audit) -> Result<(), Stop> {
        audit.check_stats(child, &self.moves.stats())?;
        audit.check_stats_at(child, 2, &self.stats_of_replies())
    }
}
