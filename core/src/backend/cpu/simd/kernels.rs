//! The loops over blocks, for any width of vector.

use super::block::{Block, FILL};
use super::boards::Boards;
use super::count::{count_moves, other_moves};
use super::expand::{Sorting, expand};
use super::harmless::NullMove;
use super::lanes::{Lanes, MAX_LANES};
use super::legality::Legality;

const LANE_NUMBERS: [u64; MAX_LANES] = [0, 1, 2, 3, 4, 5, 6, 7];

/// The moves and the replies of each position of a block.
#[derive(Default)]
pub struct TwoPlies {
    pub moves: Vec<u64>,
    pub replies: Vec<u64>,
}

pub trait Kernels: Send + Sync {
    /// Fills `children` with those of the parents from `next` on, and returns where to go on.
    fn expand(&self, parents: &Block, next: usize, children: &mut Block) -> usize;

    /// Counts the last two plies below each parent. `children` is scratch space.
    fn two_plies(&self, parents: &Block, children: &mut [Block; 2], counts: &mut TwoPlies);
}

/// The kernels compiled for one kind of vector.
pub struct LaneKernels<L: Lanes>(pub L::Token);

impl<L: Lanes> Kernels for LaneKernels<L>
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
                    expand(&boards, index, children, None);
                    next += L::LEN;
                }
                next
            },
        )
    }

    fn two_plies(&self, parents: &Block, children: &mut [Block; 2], counts: &mut TwoPlies) {
        counts.moves.resize(parents.len() + MAX_LANES, 0);
        counts.replies.resize(parents.len() + MAX_LANES, 0);
        let mut next = 0;
        while next < parents.len() {
            next = self.expand_sorted(parents, next, children, counts);
            let [harmless, others] = children;
            self.add_replies(
                harmless,
                &mut counts.replies,
                #[inline(always)]
                |boards| other_moves(boards, &Legality::without_check_or_pin(boards)),
            );
            self.add_replies(
                others,
                &mut counts.replies,
                #[inline(always)]
                |boards| count_moves(boards),
            );
        }
        counts.moves.truncate(parents.len());
        counts.replies.truncate(parents.len());
    }
}

impl<L: Lanes> LaneKernels<L> {
    /// Like [`Kernels::expand`], with harmless children apart. The replies that are known without
    /// looking at a child go into `counts`.
    fn expand_sorted(
        &self,
        parents: &Block,
        mut next: usize,
        children: &mut [Block; 2],
        counts: &mut TwoPlies,
    ) -> usize {
        let token = self.0;
        let [harmless, others] = children;
        harmless.clear();
        others.clear();
        L::enter(
            token,
            #[inline(always)]
            || {
                std::hint::black_box(&Aligned(next));
                while next < parents.len() && harmless.len() + others.len() < FILL {
                    let (boards, index) = load_parents::<L>(token, parents, next);
                    let pass = NullMove::of(&boards);
                    let tally = expand(&boards, index, others, Some(Sorting { calm: pass.calm, harmless }));
                    let replies = pass.replies.times(tally.skipped) + pass.king_replies.times(tally.harmless);
                    tally.all.store(&mut counts.moves[next..next + L::LEN]);
                    replies.store(&mut counts.replies[next..next + L::LEN]);
                    next += L::LEN;
                }
                next
            },
        )
    }

    /// Adds the `count` of each child to its parent's replies.
    fn add_replies(&self, children: &Block, replies: &mut [u64], count: impl Fn(&Boards<L>) -> L) {
        let token = self.0;
        L::enter(
            token,
            #[inline(always)]
            || {
                let mut moves = Aligned([0; 64]);
                for (first, parents) in (0..).step_by(moves.0.len()).zip(children.parents().chunks(moves.0.len())) {
                    for (lanes, offset) in moves.0.chunks_exact_mut(L::LEN).zip((0..parents.len()).step_by(L::LEN)) {
                        count(&children.load::<L>(token, first + offset)).store(lanes);
                    }
                    for (&parent, moves) in parents.iter().zip(&moves.0) {
                        replies[parent as usize] += moves;
                    }
                }
            },
        );
    }
}

/// A local of this type aligns its whole stack frame, so that spilled vectors do not straddle
/// cache lines.
#[repr(align(64))]
struct Aligned<T>(T);

/// A vector of parents with their indices. Lanes past the end get no pieces, and so no moves.
#[inline(always)]
fn load_parents<L: Lanes>(token: L::Token, parents: &Block, start: usize) -> (Boards<L>, L) {
    let index = L::load(token, &LANE_NUMBERS[..L::LEN]) + L::splat(token, start as u64);
    let is_inside = (index - L::splat(token, parents.len() as u64)) & 1 << 63;
    (parents.load::<L>(token, start).without(index.constant(!0).unless(is_inside)), index)
}
