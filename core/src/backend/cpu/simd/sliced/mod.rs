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
mod sum;
#[cfg(test)]
mod tests;
mod zone;

use std::ops::RangeInclusive;

use super::kinds::KindCounts;
use super::lanes::Lanes;
use crate::backend::cpu::totals::PlyCounts;
use crate::frontier::Family;
use leaf::Sliced;
use plane::Plane;

/// Counts for each member of a family, at the member's place in a list. It holds one thread's scratch space.
pub trait SlicedLeaf: Send {
    /// Of a family. A smaller one is faster with a position in each lane, and a larger one does not fit.
    fn sizes(&self) -> RangeInclusive<usize>;
    fn count(&mut self, family: Family, counts: &mut [PlyCounts]);
    fn kinds(&mut self, family: Family, kinds: &mut [KindCounts]);
}

/// Wide planes spread the cost of the scalar work over more positions, and narrow ones waste fewer bits.
/// Each is made when it is first needed.
pub struct Widths<L: Lanes> {
    token: L::Token,
    narrow: Option<Box<Sliced<L, 1>>>,
    middle: Option<Box<Sliced<L, 2>>>,
    wide: Option<Box<Sliced<L, 4>>>,
}

impl<L: Lanes> Widths<L> {
    pub fn new(token: L::Token) -> Widths<L> {
        Widths { token, narrow: None, middle: None, wide: None }
    }
}

macro_rules! by_width {
    ($widths:ident, $method:ident, $family:ident, $results:ident) => {
        let token = $widths.token;
        if $family.members.len() <= Plane::<L, 1>::POSITIONS {
            $widths.narrow.get_or_insert_with(|| Box::new(Sliced::new(token))).$method(&$family, $results);
        } else if $family.members.len() <= Plane::<L, 2>::POSITIONS {
            $widths.middle.get_or_insert_with(|| Box::new(Sliced::new(token))).$method(&$family, $results);
        } else {
            $widths.wide.get_or_insert_with(|| Box::new(Sliced::new(token))).$method(&$family, $results);
        }
    };
}

impl<L: Lanes> SlicedLeaf for Widths<L> {
    fn sizes(&self) -> RangeInclusive<usize> {
        8 + 8 * L::LEN..=Plane::<L, 4>::POSITIONS
    }

    fn count(&mut self, family: Family, counts: &mut [PlyCounts]) {
        by_width!(self, count, family, counts);
    }

    fn kinds(&mut self, family: Family, kinds: &mut [KindCounts]) {
        by_width!(self, kinds, family, kinds);
    }
}
