//! The last plies of a family, with a position in each *bit* of a vector.
//!
//! The positions of a family share the side to move and the square of the other king. So the mover's
//! men and moves are plain scalars, the other side is one plane for each square and kind, and only
//! AND, OR and XOR are needed. No move is made. The replies are counted once, as if the mover had
//! passed, and each move adds and takes away the few planes that it changes.

mod compass;
mod kinds;
mod leaf;
mod lines;
mod mobility;
mod opponents;
mod plane;
mod plays;
mod replies;
mod sum;
mod targets;
#[cfg(test)]
mod tests;
mod zone;

use super::kinds::{OpenChild, TwoPlyKinds};
use super::lanes::Lanes;
use crate::backend::cpu::totals::PlyCounts;
use crate::frontier::Family;
use leaf::Sliced;
use plane::Plane;
use replies::ReplyKinds;

/// Counts for each member of a family, at the member's place in a list. It holds one thread's scratch space.
pub trait SlicedLeaf: Send {
    /// The most members of a family that it takes.
    fn most(&self) -> usize;
    /// Of a vector with a position in each lane, which is faster for small families.
    fn lanes(&self) -> usize;
    fn count(&mut self, family: Family, counts: &mut [PlyCounts]);
    /// What it adds to `open` is still to be added to the kinds.
    fn kinds(&mut self, family: Family, kinds: &mut [TwoPlyKinds], open: &mut Vec<OpenChild>);
}

/// Wide planes spread the cost of the scalar work over more positions, and narrow ones waste fewer bits.
pub struct Widths([Box<dyn SlicedLeaf>; 3]);

impl Widths {
    pub fn new<L: Lanes>(token: L::Token) -> Widths {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if const { L::LEN == 8 } {
            // Most families would leave even one vector of AVX-512 half empty.
            let half =
                fearless_simd::Level::new().as_avx2().map(Width::<super::lanes::Vector<fearless_simd::Avx2>, 1>::boxed);
            let narrow = half.unwrap_or_else(|| Width::<L, 1>::boxed(token));
            return Widths([narrow, Width::<L, 1>::boxed(token), Width::<L, 2>::boxed(token)]);
        }
        Widths([Width::<L, 1>::boxed(token), Width::<L, 2>::boxed(token), Width::<L, 4>::boxed(token)])
    }

    fn narrowest(&mut self, family: &Family) -> &mut dyn SlicedLeaf {
        let too_narrow = self.0[..2].iter().filter(|width| width.most() < family.members.len()).count();
        &mut *self.0[too_narrow]
    }
}

impl SlicedLeaf for Widths {
    fn most(&self) -> usize {
        self.0[2].most()
    }

    fn lanes(&self) -> usize {
        self.0[2].lanes()
    }

    fn count(&mut self, family: Family, counts: &mut [PlyCounts]) {
        self.narrowest(&family).count(family, counts);
    }

    fn kinds(&mut self, family: Family, kinds: &mut [TwoPlyKinds], open: &mut Vec<OpenChild>) {
        self.narrowest(&family).kinds(family, kinds, open);
    }
}

/// Planes of `N` vectors. Each part is made when it is first needed.
struct Width<L: Lanes, const N: usize> {
    token: L::Token,
    leaf: Option<Box<Sliced<L, N>>>,
    replies: Option<Box<ReplyKinds<L, N>>>,
}

impl<L: Lanes, const N: usize> Width<L, N> {
    fn boxed(token: L::Token) -> Box<dyn SlicedLeaf> {
        Box::new(Self { token, leaf: None, replies: None })
    }
}

impl<L: Lanes, const N: usize> SlicedLeaf for Width<L, N> {
    fn most(&self) -> usize {
        Plane::<L, N>::POSITIONS
    }

    fn lanes(&self) -> usize {
        L::LEN
    }

    fn count(&mut self, family: Family, counts: &mut [PlyCounts]) {
        self.leaf.get_or_insert_with(|| Box::new(Sliced::new(self.token))).count(&family, counts);
    }

    fn kinds(&mut self, family: Family, kinds: &mut [TwoPlyKinds], open: &mut Vec<OpenChild>) {
        let replies = self.replies.get_or_insert_with(|| Box::new(ReplyKinds::new(Plane::empty(self.token))));
        self.leaf.get_or_insert_with(|| Box::new(Sliced::new(self.token))).kinds(replies, &family, kinds, open);
    }
}
