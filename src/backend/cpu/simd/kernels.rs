//! The loops over blocks, for any width of vector.

use super::block::{Block, FILL};
use super::boards::Boards;
use super::calm::Calm;
use super::count::count_moves;
use super::expand::expand;
use super::lanes::{Lanes, MAX_LANES};
use super::{Kernels, TwoPlies};

const LANE_NUMBERS: [u64; MAX_LANES] = [0, 1, 2, 3, 4, 5, 6, 7];

/// The kernels compiled for one kind of vector.
pub struct Compiled<L: Lanes>(pub L::Token);

impl<L: Lanes> Kernels for Compiled<L>
where
    L::Token: Send + Sync,
{
    fn expand(&self, parents: &Block, mut next: usize, children: &mut Block) -> usize {
        let token = self.0;
        children.clear();
        L::enter(
            token,
            #[inline(always)]
            || {
                while next < parents.len() && children.len() < FILL {
                    let (boards, index) = load_parents::<L>(token, parents, next);
                    expand(&boards, index, &Calm::nowhere(token), children);
                    next += L::LEN;
                }
                next
            },
        )
    }

    fn two_plies(&self, parents: &Block, children: &mut Block, counts: &mut TwoPlies) {
        counts.moves.resize(parents.len() + MAX_LANES, 0);
        counts.replies.resize(parents.len() + MAX_LANES, 0);
        let mut next = 0;
        while next < parents.len() {
            next = self.expand_restless(parents, next, children, counts);
            self.add_replies(children, &mut counts.replies);
        }
        counts.moves.truncate(parents.len());
        counts.replies.truncate(parents.len());
    }
}

impl<L: Lanes> Compiled<L> {
    /// Like [`Kernels::expand`], but calm moves go straight into `counts`.
    fn expand_restless(&self, parents: &Block, mut next: usize, children: &mut Block, counts: &mut TwoPlies) -> usize {
        let token = self.0;
        children.clear();
        L::enter(
            token,
            #[inline(always)]
            || {
                while next < parents.len() && children.len() < FILL {
                    let (boards, index) = load_parents::<L>(token, parents, next);
                    let (made, skipped) = expand(&boards, index, &Calm::of(&boards), children);
                    let replies = if skipped.any() { count_moves(&boards.passed()).times(skipped) } else { skipped };
                    (made + skipped).store(&mut counts.moves[next..next + L::LEN]);
                    replies.store(&mut counts.replies[next..next + L::LEN]);
                    next += L::LEN;
                }
                next
            },
        )
    }

    /// Adds the moves of each child to its parent's replies.
    fn add_replies(&self, children: &Block, replies: &mut [u64]) {
        let token = self.0;
        L::enter(
            token,
            #[inline(always)]
            || {
                let mut moves = [0; FILL];
                for (first, parents) in (0..).step_by(FILL).zip(children.parents().chunks(FILL)) {
                    for (lanes, offset) in moves.chunks_exact_mut(L::LEN).zip((0..parents.len()).step_by(L::LEN)) {
                        count_moves(&children.load::<L>(token, first + offset)).store(lanes);
                    }
                    for (&parent, moves) in parents.iter().zip(&moves) {
                        replies[parent as usize] += moves;
                    }
                }
            },
        );
    }
}

/// A vector of parents with their indices. Lanes past the end get no pieces, and so no moves.
#[inline(always)]
fn load_parents<L: Lanes>(token: L::Token, parents: &Block, start: usize) -> (Boards<L>, L) {
    let index = L::load(token, &LANE_NUMBERS[..L::LEN]) + L::splat(token, start as u64);
    let is_inside = (index - L::splat(token, parents.len() as u64)) & 1 << 63;
    (parents.load::<L>(token, start).without(index.constant(!0).unless(is_inside)), index)
}
