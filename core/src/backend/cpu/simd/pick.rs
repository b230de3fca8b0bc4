//! Making one move of each position, chosen by its place in the list, without making the others.

use super::boards::Boards;
use super::count::count_legal_moves;
use super::generate::{SetKind, for_each_move_set};
use super::lanes::Lanes;
use super::legality::Legality;
use super::make::{LAST_RANK, MoveMaker};

const SIGN: u64 = 1 << 63;

/// Makes the move that lies `fraction` / 2^64 of the way through each lane's list, and returns the
/// lengths of the lists.
#[inline(always)]
pub fn make_one<L: Lanes>(boards: &Boards<L>, fraction: L, maker: &mut MoveMaker<L>) -> L {
    let legality = Legality::of(boards);
    let moves = count_legal_moves(boards, &legality);
    // In two pieces of 22 bits, whose products fit.
    let (high, low) = (fraction.shift(-42), fraction.shift(-20) & 0x3f_ffff);
    let mut ahead = (high.times(moves) + low.times(moves).shift(-22)).shift(-22);

    // Each set replaces the chosen one, until the chosen move has been passed.
    let none = moves.constant(0);
    let [mut kind, mut from, mut targets, mut promotions, mut place] = [none; 5];
    for_each_move_set(
        boards,
        &legality,
        #[inline(always)]
        |set_kind, set_from, set_targets| {
            let is_pawn_step =
                matches!(set_kind, SetKind::SinglePush | SetKind::NorthWestCapture | SetKind::NorthEastCapture);
            let set_promotions = if is_pawn_step { set_targets & LAST_RANK } else { none };
            let passed = ahead & SIGN;
            kind = passed.choose(kind, none.constant(1 << set_kind as u32));
            from = passed.choose(from, set_from);
            targets = passed.choose(targets, set_targets);
            promotions = passed.choose(promotions, set_promotions);
            place = passed.choose(place, ahead);
            ahead = ahead - (set_targets ^ set_promotions).count() - set_promotions.count().shift(2);
        },
    );

    // Promotions are the highest targets, and take four places each.
    let plain = (targets ^ promotions).count();
    let (is_plain, beyond) = ((place - plain) & SIGN, place - plain);
    let to = nth_square(targets, is_plain.choose(place, plain + beyond.shift(-2)));
    maker.promote_only_to(beyond & 3);
    for &one in &SetKind::ALL {
        maker.make(one, from, to.only_if(kind & 1 << one as u32));
    }
    moves
}

/// The one of `squares` that has `place` others below it.
#[inline(always)]
fn nth_square<L: Lanes>(mut squares: L, mut place: L) -> L {
    while place.only_if(squares).any() {
        squares = place.choose(squares & squares.minus_one(), squares);
        place = place.minus_one().only_if(place);
    }
    squares.pop()
}
