//! The last plies of positions that are not stored, by whichever kernel suits them, and their cross-check.

use std::ops::AddAssign;
use std::sync::Arc;

use super::simd::{Block, FILL, Kernels, KindCounts, SlicedLeaf, TwoPlies};
use super::totals::PlyCounts;
use crate::backend::{Audit, Stop};
use crate::chess::random::Rng;
use crate::frontier::{Families, Family, Packed};

/// One parent in so many offers the cross-check all its plies, which also checks the merging.
const DEEP_SAMPLE_ODDS: usize = 4096;
/// Those take the reference milliseconds, so a short run cannot afford them.
const DEEP_SAMPLE_AFTER_SECONDS: f64 = 0.02;

/// The planes of all widths, for each position of the widest.
const SLICED_BYTES_PER_MEMBER: usize = 512;

pub struct Leaf {
    pub kernels: Arc<dyn Kernels>,
    pub rng: Rng,
    sliced: Box<dyn SlicedLeaf>,
    /// The members of small families, until there are enough; and the moves that the kernels make.
    gathered: Option<Block>,
    made: Option<Block>,
    counts: TwoPlies,
    kinds: Vec<KindCounts>,
}

/// What a child adds to its parent.
pub trait Tally: Copy + Default + AddAssign {
    fn of_family(leaf: &mut dyn SlicedLeaf, family: Family, tallies: &mut [Self]);
    /// The parents that `block` names are places in `tallies`.
    fn of_block(leaf: &mut Leaf, block: &Block, tallies: &mut [Self], audit: &Audit) -> Result<(), Stop>;
    fn check(self, child: &Packed, audit: &Audit) -> Result<(), Stop>;
}

/// For the children of a group, and for its parents.
#[derive(Default)]
pub struct Tallies<T> {
    children: Vec<T>,
    parents: Vec<T>,
}

impl Leaf {
    pub fn new(kernels: Arc<dyn Kernels>, seed: u64) -> Leaf {
        let (sliced, counts) = (kernels.sliced_leaf(), TwoPlies::default());
        Leaf { kernels, rng: Rng::new(seed), sliced, gathered: None, made: None, counts, kinds: Vec::new() }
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
            self.kinds[index].check(&parents.position(index), audit)?;
        }
        Ok(&self.kinds)
    }

    /// The sums over the children of the first of `parents`: those of one group, as far as the memory allows.
    /// Each distinct child is counted once.
    pub fn below_group<'a, T: Tally>(
        &mut self,
        parents: &[Packed],
        (families, memory): (&mut Families, usize),
        Tallies { children, parents: sums }: &'a mut Tallies<T>,
        audit: &Audit,
    ) -> Result<&'a [T], Stop> {
        let sizes = self.sliced.sizes();
        let most = (memory / 4 / SLICED_BYTES_PER_MEMBER).clamp(2 * sizes.start(), *sizes.end());
        families.make(parents, memory.saturating_sub(most * SLICED_BYTES_PER_MEMBER));
        children.clear();
        children.resize(families.children(), T::default());
        let mut block = self.gathered.take().unwrap_or_default();
        block.clear();
        families.for_each(most, |family| {
            if sizes.contains(&family.members.len()) {
                T::of_family(&mut *self.sliced, family, children);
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

    /// Whether one of so many `parents` should have all its plies checked.
    pub fn is_deep_sample_due(&mut self, parents: usize, audit: &Audit) -> bool {
        self.rng.below(DEEP_SAMPLE_ODDS) < parents && audit.seconds() > DEEP_SAMPLE_AFTER_SECONDS && audit.is_due()
    }

    fn sample(&mut self, positions: usize, audit: &Audit) -> Option<usize> {
        (positions > 0 && audit.is_due()).then(|| self.rng.below(positions))
    }
}

impl Tally for PlyCounts {
    fn of_family(leaf: &mut dyn SlicedLeaf, family: Family, tallies: &mut [PlyCounts]) {
        leaf.count(family, tallies);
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

impl Tally for KindCounts {
    fn of_family(leaf: &mut dyn SlicedLeaf, family: Family, tallies: &mut [KindCounts]) {
        leaf.kinds(family, tallies);
    }

    fn of_block(leaf: &mut Leaf, block: &Block, tallies: &mut [KindCounts], audit: &Audit) -> Result<(), Stop> {
        for (&place, &kinds) in block.parents().iter().zip(leaf.kinds(block, audit)?) {
            tallies[place as usize] = kinds;
        }
        Ok(())
    }

    fn check(self, child: &Packed, audit: &Audit) -> Result<(), Stop> {
        audit.check_stats(child, &self.stats())
    }
}
