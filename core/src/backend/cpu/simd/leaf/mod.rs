//! The last two plies, with few moves made.
//!
//! Their replies are counted once, after a null move. What most moves change of that count follows
//! from the [`prices`] of two squares and from the mover's attacks on the [`king_zone`], so whole
//! sets of moves are summed with population counts. Only the [`hazards`] are made, with promotions
//! and captures en passant. The boards are the parents' own: we move up, and they reply.

mod hazards;
mod king;
mod king_zone;
mod numbers;
mod pawns;
mod pieces;
mod prices;
mod sums;
#[cfg(test)]
mod tests;

use super::lanes::Lanes;
use super::make::MoveMaker;
use super::rays::{NORTH, sideways};
use numbers::Numbers;
use prices::MAX_PRICE;
pub use sums::Leaf;
use sums::Sums;

impl<L: Lanes> Leaf<L> {
    /// The number of moves of `movers` to `within`, and of the replies to those that it does not hand
    /// to `maker`. Castling goes to the rook's square.
    #[inline(always)]
    pub fn count(&self, movers: L, within: L, maker: &mut MoveMaker<L>) -> (L, L) {
        let Leaf { boards, legality, hazards, prices } = self;
        let (movers, none) = (movers & boards.us(), movers.constant(0));
        let mut sums = Sums { made: none, summed: none, change: none, squares: Numbers([none; 3]) };

        if (boards.pawns() & movers).any() {
            self.pawns(movers, within, &mut sums, maker);
        }
        let mut knights = boards.knights() & legality.unpinned & movers;
        while knights.any() {
            self.knight(knights.pop(), within, &mut sums, maker);
        }
        // A slider that is shut in takes no turn.
        let (beside, open) = (sideways(!boards.us()), !boards.us());
        let straight = boards.straight_sliders() & movers;
        let diagonal = boards.diagonal_sliders() & movers;
        let rooks = straight & !diagonal & (beside | open.shift(NORTH) | open.shift(-NORTH));
        let bishops = diagonal & !straight & (beside.shift(NORTH) | beside.shift(-NORTH));
        // Kind by kind, so that all lanes need the same axes.
        for (mut sliders, straight, diagonal) in
            [(rooks, true, false), (bishops, false, true), (straight & diagonal, true, true)]
        {
            while sliders.any() {
                self.slider(sliders.pop(), straight, diagonal, within, &mut sums, maker);
            }
        }
        self.king(within.only_if(legality.king & movers), &mut sums, maker);

        // Origins add their price and destinations take theirs away, as a complement.
        let mut signed = prices.prices;
        for digit in &mut signed.0 {
            *digit = *digit ^ !boards.us();
        }
        let Numbers([ones, twos, fours]) = sums.squares;
        let mut priced = signed.sum_over(ones) + signed.sum_over(twos).shift(1);
        if fours.any() {
            priced = priced + signed.sum_over(fours).shift(2);
        }
        let after_null_move = prices.replies + hazards.castles + (hazards.zone & !hazards.attacks.once).count();
        let replies = sums.summed.times(after_null_move) + sums.change + priced;
        (sums.made + sums.summed, replies - sums.summed.times(none.constant(MAX_PRICE)))
    }
}
