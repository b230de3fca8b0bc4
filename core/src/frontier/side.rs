//! Half a position: the pieces of one player. Millions of positions share a few thousand sides.

use super::distinct::Key;
use super::packed::Packed;
use crate::chess::Bitboard;

/// The four bitboards of a [`Packed`] position, with the other player's squares cleared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side(pub Packed);

impl Side {
    /// The side that waits and the side to move.
    #[inline]
    pub fn both(position: &Packed) -> (Side, Side) {
        let Packed { ours, diagonal, straight, special } = *position;
        let within = |mask: u64| {
            Side(Packed {
                ours: ours & mask,
                diagonal: diagonal & mask,
                straight: straight & mask,
                special: special & mask,
            })
        };
        (within(!ours), within(ours))
    }

    #[inline]
    pub fn join(Side(waiting): Side, Side(moving): Side) -> Packed {
        Packed {
            ours: waiting.ours | moving.ours,
            diagonal: waiting.diagonal | moving.diagonal,
            straight: waiting.straight | moving.straight,
            special: waiting.special | moving.special,
        }
    }

    #[inline]
    pub fn words(self) -> [u64; 4] {
        bytemuck::cast(self.0)
    }

    #[inline]
    pub fn occupied(self) -> Bitboard {
        Bitboard(self.0.diagonal | self.0.straight | self.0.special)
    }

    #[inline]
    pub fn pawns(self) -> Bitboard {
        Bitboard(self.0.special & !self.0.diagonal & !self.0.straight)
    }
}

impl Key for Side {
    #[inline]
    fn digest(&self) -> u64 {
        self.0.digest()
    }
}

/// The centre first: those pawns free other pieces, so fewer move orders cross a cut made on them.
const FILES_BY_INFLUENCE: [u8; 8] = [4, 3, 6, 1, 2, 5, 0, 7];

/// An order in which sides that can still transpose lie close: by pawns, which never go back, and
/// then by pieces. What still stands where it stood at the root, or was taken there, counts last.
///
/// Work units are stored in this order, so a change to it would keep `split` from restoring them.
#[derive(Clone, Copy, Debug, Default)]
pub struct SideOrder {
    home: u64,
}

impl SideOrder {
    pub fn from_root(root: &Packed) -> SideOrder {
        SideOrder { home: Side(*root).occupied().0 }
    }

    /// The order for the next ply, which sees the board from the other end.
    pub fn flipped(self) -> SideOrder {
        SideOrder { home: self.home.swap_bytes() }
    }

    /// The indices of `sides`, from the first in this order to the last.
    pub fn sort(self, sides: &[Side]) -> Vec<u32> {
        let mut keyed: Vec<_> = (0u32..).zip(sides).map(|(index, side)| (self.key(side), index)).collect();
        keyed.sort_unstable_by(|one, other| {
            one.0.cmp(&other.0).then_with(|| sides[one.1 as usize].cmp(&sides[other.1 as usize]))
        });
        keyed.iter().map(|&(_, index)| index).collect()
    }

    fn key(self, side: &Side) -> (u64, u64) {
        let advanced = side.pawns().0 & !self.home;
        // The product gathers a file's eight squares in its top byte, the first rank lowest.
        let ranks_on = |file: u8| (advanced >> file & Bitboard::file(0).0).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        (FILES_BY_INFLUENCE.iter().fold(0, |key, &file| key << 8 | ranks_on(file)), side.occupied().0 & !self.home)
    }
}

/// Some of a level's sides, by their numbers or ranks.
#[derive(Default)]
pub struct SideSet(Vec<u64>);

impl SideSet {
    /// Says whether it was new.
    #[inline]
    pub fn insert(&mut self, side: u32) -> bool {
        let (word, bit) = (side as usize / 64, 1 << (side % 64));
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        let is_new = self.0[word] & bit == 0;
        self.0[word] |= bit;
        is_new
    }

    #[inline]
    pub(super) fn remove(&mut self, side: u32) {
        self.0[side as usize / 64] &= !(1 << (side % 64));
    }

    /// The lowest first.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let words = (0u32..).step_by(64).zip(&self.0).filter(|&(_, &word)| word != 0);
        words.flat_map(|(first, word)| (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| first + bit))
    }

    /// Gives the place of a member among those of [`SideSet::iter`].
    pub fn places(&self) -> impl Fn(u32) -> u32 {
        let before: Vec<u32> =
            self.0.iter().scan(0, |sum, word| Some(std::mem::replace(sum, *sum + word.count_ones()))).collect();
        move |side| before[side as usize / 64] + (self.0[side as usize / 64] & !(u64::MAX << (side % 64))).count_ones()
    }
}

/// The place of each index in `sorted`.
pub(super) fn ranks(sorted: &[u32]) -> Vec<u32> {
    let mut ranks = vec![0; sorted.len()];
    (0..).zip(sorted).for_each(|(rank, &index)| ranks[index as usize] = rank);
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{Position, random};

    #[test]
    fn sides_are_ordered_by_pawns_file_by_file_and_then_by_pieces() {
        let order = SideOrder::from_root(&(&Position::start()).into());
        let both = |position: Position| <[Side; 2]>::from(Side::both(&(&position).into()));
        let mut sides: Vec<Side> = random::assorted(5).take(5000).flat_map(both).collect();
        let sorted: Vec<Side> = order.sort(&sides).iter().map(|&index| sides[index as usize]).collect();
        sides.sort_by_key(|&side| {
            let advanced = FILES_BY_INFLUENCE.map(|file| side.pawns().0 & !order.home & Bitboard::file(file).0);
            (advanced, side.occupied().0 & !order.home, side)
        });
        assert_eq!(sorted, sides);
    }
}
