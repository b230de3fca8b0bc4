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
pub struct Widths<L: Lanes>(Width<L, 1>, Width<L, 2>, Width<L, 4>);

/// Each part is made when it is first needed.
struct Width<L: Lanes, const N: usize> {
    token: L::Token,
    leaf: Option<Box<Sliced<L, N>>>,
    replies: Option<Box<ReplyKinds<L, N>>>,
}

impl<L: Lanes, const N: usize> Width<L, N> {
    fn new(token: L::Token) -> Self {
        Width { token, leaf: None, replies: None }
    }

    fn holds(&self, family: &Family) -> bool {
        family.members.len() <= Plane::<L, N>::POSITIONS
    }

    fn count(&mut self, family: &Family, counts: &mut [PlyCounts]) {
        self.leaf.get_or_insert_with(|| Box::new(Sliced::new(self.token))).count(family, counts);
    }

    fn kinds(&mut self, family: &Family, kinds: &mut [TwoPlyKinds], open: &mut Vec<OpenChild>) {
        let replies = self.replies.get_or_insert_with(|| Box::new(ReplyKinds::new(Plane::empty(self.token))));
        self.leaf.get_or_insert_with(|| Box::new(Sliced::new(self.token))).kinds(replies, family, kinds, open);
    }
}

impl<L: Lanes> Widths<L> {
    pub fn new(token: L::Token) -> Widths<L> {
        Widths(Width::new(token), Width::new(token), Width::new(token))
    }
}

impl<L: Lanes> SlicedLeaf for Widths<L> {
    fn most(&self) -> usize {
        Plane::<L, 4>::POSITIONS
    }

    fn lanes(&self) -> usize {
        L::LEN
    }

    fn count(&mut self, family: Family, counts: &mut [PlyCounts]) {
        match self {
            Widths(narrow, ..) if narrow.holds(&family) => narrow.count(&family, counts),
            Widths(_, middle, _) if middle.holds(&family) => middle.count(&family, counts),
            Widths(.., wide) => wide.count(&family, counts),
        }
    }

    fn kinds(&mut self, family: Family, kinds: &mut [TwoPlyKinds], open: &mut Vec<OpenChild>) {
        match self {
            Widths(narrow, ..) if narrow.holds(&family) => narrow.kinds(&family, kinds, open),
            Widths(_, middle, _) if middle.holds(&family) => middle.kinds(&family, kinds, open),
            Widths(.., wide) => wide.kinds(&family, kinds, open),
        }
    }
}
