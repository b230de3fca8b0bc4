//! Half a position: the pieces of one player.

use crate::chess::{Bitboard, Color, attacks};
use crate::frontier::Packed;

/// The four bitboards of a [`Packed`] position, with the other player's squares cleared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Side(pub Packed);

/// The centre first: those pawns free other pieces, so fewer move orders cross a cut made on them.
const FILES_BY_INFLUENCE: [u8; 8] = [4, 3, 6, 1, 2, 5, 0, 7];

impl Side {
    /// The side that waits and the side to move.
    #[inline]
    pub fn both(position: &Packed) -> (Side, Side) {
        let within = |mask| Side(bytemuck::cast(Side(*position).words().map(|word| word & mask)));
        (within(!position.ours), within(position.ours))
    }

    #[inline]
    pub fn join(waiting: Side, moving: Side) -> Packed {
        let (waiting, moving) = (waiting.words(), moving.words());
        bytemuck::cast([0, 1, 2, 3].map(|index| waiting[index] | moving[index]))
    }

    /// An order in which sides that can still transpose lie close: by pawns, which never go back,
    /// and then by pieces. What still stands on a `home` square, or was taken there, counts last.
    pub fn order_key(self, home: u64) -> impl Ord {
        let advanced = FILES_BY_INFLUENCE.map(|file| self.pawns().0 & !home & Bitboard::file(file).0);
        (advanced, self.occupied().0 & !home, self)
    }

    /// Whether two sides from a file make a position that the backends may be given.
    #[inline]
    pub fn make_a_valid_position(waiting: Side, moving: Side) -> bool {
        let occupied = waiting.occupied() | moving.occupied();
        let Some(king) = waiting.kings().lowest() else { return false };
        let Packed { ours, diagonal, straight, special } = moving.0;
        let attackers = attacks::pawn(Color::Black, king) & moving.pawns()
            | attacks::knight(king) & Bitboard(diagonal & special & !straight)
            | attacks::king(king) & moving.kings()
            | attacks::bishop(king, occupied) & Bitboard(diagonal & !special)
            | attacks::rook(king, occupied) & Bitboard(straight) & !moving.kings();
        let target = Bitboard(ours) & !moving.occupied();
        let is_passed = (target & !Bitboard::rank(5)).is_empty()
            && ((target | target.forward(Color::White)) & occupied).is_empty()
            && (target.forward(Color::Black) & !waiting.pawns()).is_empty();
        (waiting.occupied() & moving.occupied() | attackers).is_empty() && is_passed && !target.has_several()
    }

    /// Whether this could be the side to move (white, in a packed position) or the other (black).
    pub fn is_valid_as(self, color: Color) -> bool {
        let Packed { ours, diagonal, straight, special } = self.0;
        let is_marked = if color == Color::White { self.occupied().0 & !ours == 0 } else { ours == 0 };
        let (king, rooks) = (self.kings(), Bitboard(straight & special & !diagonal));
        let queenside = Bitboard(king.0.wrapping_sub(1));
        let may_castle = ((rooks | king) & !Bitboard::rank(color.rank(0))).is_empty()
            && !(rooks & queenside).has_several()
            && !(rooks & !queenside).has_several();
        is_marked
            && king.len() == 1
            && (self.pawns() & Bitboard::BACK_RANKS).is_empty()
            && (rooks.is_empty() || may_castle)
    }

    /// Stores a mask of the bytes in which it differs from the side before, then those differences.
    pub fn put(self, bytes: &mut Vec<u8>, before: Side) {
        let (side, before) = (self.bytes(), before.bytes());
        let changed = (0..32).filter(|&index| side[index] != before[index]);
        bytes.extend(changed.clone().map(|index| 1u32 << index).sum::<u32>().to_le_bytes());
        bytes.extend(changed.map(|index| side[index] ^ before[index]));
    }

    pub fn take(stored: &mut &[u8], before: Side) -> Option<Side> {
        let mask = u32::from_le_bytes(stored.split_off(..4)?.try_into().ok()?);
        let mut bytes = before.bytes();
        for index in (0..32).filter(|index| mask >> index & 1 == 1) {
            bytes[index] ^= stored.split_off_first()?;
        }
        Some(Side(bytemuck::cast(bytemuck::cast::<_, [u64; 4]>(bytes).map(u64::from_le))))
    }

    fn bytes(self) -> [u8; 32] {
        bytemuck::cast(self.words().map(u64::to_le))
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
    fn pawns(self) -> Bitboard {
        Bitboard(self.0.special & !self.0.diagonal & !self.0.straight)
    }

    #[inline]
    fn kings(self) -> Bitboard {
        Bitboard(self.0.special & self.0.diagonal & self.0.straight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{CastlingMode, Setup, random};

    fn is_valid(waiting: Side, moving: Side) -> bool {
        waiting.is_valid_as(Color::Black)
            && moving.is_valid_as(Color::White)
            && Side::make_a_valid_position(waiting, moving)
    }

    #[test]
    fn every_position_is_two_valid_sides() {
        for position in random::assorted(5).take(20_000) {
            let packed = Packed::from(&position);
            let (waiting, moving) = Side::both(&packed);
            assert_eq!(Side::join(waiting, moving), packed);
            assert!(is_valid(waiting, moving), "{packed:?}");
        }
    }

    #[test]
    fn whatever_passes_with_a_bit_flipped_is_valid_by_the_rules() {
        let mut rng = random::Rng::new(6);
        let mut refused = 0;
        for position in random::assorted(7).take(20_000) {
            let mut words = Side((&position).into()).words();
            words[rng.below(4)] ^= 1 << rng.below(64);
            let (waiting, moving) = Side::both(&bytemuck::cast(words));
            if is_valid(waiting, moving) {
                let changed = Side::join(waiting, moving).unpack();
                assert_eq!(Setup::from(&changed).validate(CastlingMode::Chess960).unwrap().0, changed);
            } else {
                refused += 1;
            }
        }
        assert!((2_000..18_000).contains(&refused), "{refused}");
    }
}
