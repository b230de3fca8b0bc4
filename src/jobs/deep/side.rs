//! Sides as unit files hold them, and whether those that were read make positions.

use crate::chess::{Bitboard, Color, attacks};
use crate::frontier::{Packed, Side};

/// Stores a mask of the bytes in which `side` differs from the one before, then those differences.
pub fn put(bytes: &mut Vec<u8>, side: Side, before: Side) {
    let (side, before) = (bytes_of(side), bytes_of(before));
    let changed = (0..32).filter(|&index| side[index] != before[index]);
    bytes.extend(changed.clone().map(|index| 1u32 << index).sum::<u32>().to_le_bytes());
    bytes.extend(changed.map(|index| side[index] ^ before[index]));
}

pub fn take(stored: &mut &[u8], before: Side) -> Option<Side> {
    let mask = u32::from_le_bytes(stored.split_off(..4)?.try_into().ok()?);
    let mut bytes = bytes_of(before);
    for index in (0..32).filter(|index| mask >> index & 1 == 1) {
        bytes[index] ^= stored.split_off_first()?;
    }
    Some(Side(bytemuck::cast(bytemuck::cast::<_, [u64; 4]>(bytes).map(u64::from_le))))
}

fn bytes_of(side: Side) -> [u8; 32] {
    bytemuck::cast(side.words().map(u64::to_le))
}

/// Whether two sides from a file make a position that the backends may be given.
#[inline]
pub fn make_a_valid_position(waiting: Side, moving: Side) -> bool {
    let occupied = waiting.occupied() | moving.occupied();
    let Some(king) = kings(waiting).lowest() else { return false };
    let Packed { ours, diagonal, straight, special } = moving.0;
    let attackers = attacks::pawn(Color::Black, king) & moving.pawns()
        | attacks::knight(king) & Bitboard(diagonal & special & !straight)
        | attacks::king(king) & kings(moving)
        | attacks::bishop(king, occupied) & Bitboard(diagonal & !special)
        | attacks::rook(king, occupied) & Bitboard(straight) & !kings(moving);
    let target = Bitboard(ours) & !moving.occupied();
    let is_passed = (target & !Bitboard::rank(5)).is_empty()
        && ((target | target.forward(Color::White)) & occupied).is_empty()
        && (target.forward(Color::Black) & !waiting.pawns()).is_empty();
    (waiting.occupied() & moving.occupied() | attackers).is_empty() && is_passed && !target.has_several()
}

/// Whether `side` could be the side to move (white, in a packed position) or the other (black).
pub fn is_valid_as(side: Side, color: Color) -> bool {
    let Packed { ours, diagonal, straight, special } = side.0;
    let is_marked = if color == Color::White { side.occupied().0 & !ours == 0 } else { ours == 0 };
    let (king, rooks) = (kings(side), Bitboard(straight & special & !diagonal));
    let queenside = Bitboard(king.0.wrapping_sub(1));
    let may_castle = ((rooks | king) & !Bitboard::rank(color.rank(0))).is_empty()
        && !(rooks & queenside).has_several()
        && !(rooks & !queenside).has_several();
    is_marked && king.len() == 1 && (side.pawns() & Bitboard::BACK_RANKS).is_empty() && (rooks.is_empty() || may_castle)
}

#[inline]
fn kings(side: Side) -> Bitboard {
    Bitboard(side.0.special & side.0.diagonal & side.0.straight)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{CastlingMode, Setup, random};

    fn is_valid(waiting: Side, moving: Side) -> bool {
        is_valid_as(waiting, Color::Black)
            && is_valid_as(moving, Color::White)
            && make_a_valid_position(waiting, moving)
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
