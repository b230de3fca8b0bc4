//! The loops over blocks, for any width of vector.

use super::block::{Block, FILL};
use super::boards::Boards;
use super::count::count_legal_moves;
use super::generate::{SetKind, for_each_move_set};
use super::kinds::{CASTLED, KindCounts, count_kinds};
use super::lanes::{Lanes, MAX_LANES};
use super::leaf::Leaf;
use super::legality::Legality;
use super::make::MoveMaker;
use super::pick::make_one;
use super::sliced::{SlicedLeaf, Widths};
use crate::backend::stats::{CheckKind, Column};
use crate::frontier::{Children, Packed};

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

    /// The same for the captures alone.
    fn capture(&self, parents: &Block, next: usize, children: &mut Block) -> usize;

    /// Has `children` take those of `made`, whose parents count from `first`.
    fn merge(&self, made: &Block, first: usize, children: &mut Children);

    /// Counts the last two plies below each parent. `children` is scratch space.
    fn two_plies(&self, parents: &Block, children: &mut Block, counts: &mut TwoPlies);

    /// Counts the kinds of the moves of each parent. `children` is scratch space.
    fn kinds(&self, parents: &Block, children: &mut Block, kinds: &mut Vec<KindCounts>);

    /// The same two for large families, with scratch space of its own.
    fn sliced_leaf(&self) -> Box<dyn SlicedLeaf>;

    /// Fills `children` with one child of each of at most [`FILL`] parents, unless it has none. Each of
    /// `choices` says how far through its parent's moves that one lies, as a share of 2^64, and is replaced
    /// by their number. Every instruction set chooses the same move.
    fn play_one(&self, parents: &Block, choices: &mut [u64; FILL], children: &mut Block);
}

/// The kernels compiled for one kind of vector.
pub struct LaneKernels<L: Lanes>(pub L::Token);

impl<L: Lanes> Kernels for LaneKernels<L> {
    fn expand(&self, parents: &Block, next: usize, children: &mut Block) -> usize {
        self.make_moves::<false>(parents, next, children)
    }

    fn capture(&self, parents: &Block, next: usize, children: &mut Block) -> usize {
        self.make_moves::<true>(parents, next, children)
    }

    fn merge(&self, made: &Block, first: usize, children: &mut Children) {
        L::enter(
            self.0,
            #[inline(always)]
            || children.add(made.planes(), made.parents(), first),
        );
    }

    fn two_plies(&self, parents: &Block, children: &mut Block, counts: &mut TwoPlies) {
        counts.moves.resize(parents.len() + MAX_LANES, 0);
        counts.replies.resize(parents.len() + MAX_LANES, 0);
        let mut next = 0;
        while next < parents.len() {
            next = self.sum_replies(parents, next, children, counts);
            self.add_replies(children, &mut counts.replies);
        }
        counts.moves.truncate(parents.len());
        counts.replies.truncate(parents.len());
    }

    fn kinds(&self, parents: &Block, children: &mut Block, kinds: &mut Vec<KindCounts>) {
        kinds.clear();
        while kinds.len() < parents.len() {
            self.count_sets(parents, children, kinds);
            self.add_checks(parents, children, kinds);
        }
        kinds.truncate(parents.len());
    }

    fn sliced_leaf(&self) -> Box<dyn SlicedLeaf> {
        Box::new(Widths::new::<L>(self.0))
    }

    fn play_one(&self, parents: &Block, choices: &mut [u64; FILL], children: &mut Block) {
        let token = self.0;
        children.clear();
        L::enter(
            token,
            #[inline(always)]
            || {
                for (next, choices) in (0..parents.len()).step_by(L::LEN).zip(choices.chunks_exact_mut(L::LEN)) {
                    let (boards, index) = load_parents::<L>(token, parents, next);
                    let mut maker = MoveMaker::new(&boards, index, children);
                    make_one(&boards, L::load(token, choices), &mut maker).store(choices);
                }
            },
        );
    }
}

impl<L: Lanes> LaneKernels<L> {
    fn make_moves<const CAPTURES_ONLY: bool>(&self, parents: &Block, mut next: usize, children: &mut Block) -> usize {
        let token = self.0;
        children.clear();
        L::enter(
            token,
            #[inline(always)]
            || {
                while next < parents.len() && children.len() < FILL {
                    let (boards, index) = load_parents::<L>(token, parents, next);
                    let mut maker = MoveMaker::new(&boards, index, children);
                    for_each_move_set(
                        &boards,
                        &Legality::of(&boards),
                        #[inline(always)]
                        |kind, from, targets| {
                            let is_narrowed = CAPTURES_ONLY && !matches!(kind, SetKind::EnPassant);
                            maker.make(kind, from, if is_narrowed { targets & boards.them() } else { targets })
                        },
                    );
                    next += L::LEN;
                }
                next
            },
        )
    }

    /// Like [`Kernels::expand`], for the few moves that must be made. The replies to the others go
    /// into `counts`.
    fn sum_replies(&self, parents: &Block, mut next: usize, children: &mut Block, counts: &mut TwoPlies) -> usize {
        let token = self.0;
        children.clear();
        L::enter(
            token,
            #[inline(always)]
            || {
                std::hint::black_box(&Aligned(next));
                while next < parents.len() && children.len() < FILL {
                    let (boards, index) = load_parents::<L>(token, parents, next);
                    let (mut maker, all) = (MoveMaker::new(&boards, index, children), index.constant(!0));
                    let (moves, replies) = Leaf::of(&boards).count(all, all, &mut maker);
                    moves.store(&mut counts.moves[next..next + L::LEN]);
                    replies.store(&mut counts.replies[next..next + L::LEN]);
                    next += L::LEN;
                }
                next
            },
        )
    }

    /// Adds the next parents to `kinds`, until `children` is full of the moves that may give check.
    fn count_sets(&self, parents: &Block, children: &mut Block, kinds: &mut Vec<KindCounts>) {
        let token = self.0;
        children.clear();
        L::enter(
            token,
            #[inline(always)]
            || {
                let mut words = Aligned([[0; MAX_LANES]; 2]);
                while kinds.len() < parents.len() && children.len() < FILL {
                    let (boards, index) = load_parents::<L>(token, parents, kinds.len());
                    let (first, second) = count_kinds(&boards, index, &mut MoveMaker::new(&boards, index, children));
                    first.store(&mut words.0[0][..L::LEN]);
                    second.store(&mut words.0[1][..L::LEN]);
                    kinds.extend((0..L::LEN).map(|lane| KindCounts::from_words(words.0[0][lane], words.0[1][lane])));
                }
            },
        );
    }

    /// Adds each child that is in check to its parent's kinds.
    fn add_checks(&self, parents: &Block, children: &Block, kinds: &mut [KindCounts]) {
        let token = self.0;
        L::enter(
            token,
            #[inline(always)]
            || {
                let Aligned([checkers, moves]) = &mut Aligned([[0; MAX_LANES]; 2]);
                for (first, numbers) in (0..).step_by(L::LEN).zip(children.parents().chunks(L::LEN)) {
                    let boards = children.load::<L>(token, first);
                    let legality = Legality::of(&boards);
                    if !legality.checkers.any() {
                        continue;
                    }
                    legality.checkers.store(&mut checkers[..L::LEN]);
                    let mut answers = legality.king_steps(&boards);
                    if legality.checkers.unless(answers).any() {
                        answers = count_legal_moves(&boards, &legality);
                    }
                    answers.store(&mut moves[..L::LEN]);
                    for (lane, &number) in numbers.iter().enumerate() {
                        let parent = number as u32 as usize;
                        let Packed { ours, diagonal, straight, .. } = parents.position(parent);
                        // Castling uncovers nothing, though in Chess960 the rook may end where one of the two stood.
                        let stayed = if number >= CASTLED { 0 } else { ours & (diagonal | straight) };
                        let discovered = checkers[lane] & stayed.swap_bytes();
                        if let Some(kind) =
                            CheckKind::of(checkers[lane] != discovered, discovered.count_ones() as usize)
                        {
                            kinds[parent].add_one(if moves[lane] == 0 {
                                Column::mates(kind)
                            } else {
                                Column::checks(kind)
                            });
                        }
                    }
                }
            },
        );
    }

    /// Adds the moves of each child to its parent's replies.
    fn add_replies(&self, children: &Block, replies: &mut [u64]) {
        let token = self.0;
        L::enter(
            token,
            #[inline(always)]
            || {
                let mut moves = Aligned([0; 64]);
                for (first, parents) in (0..).step_by(moves.0.len()).zip(children.parents().chunks(moves.0.len())) {
                    for (lanes, offset) in moves.0.chunks_exact_mut(L::LEN).zip((0..parents.len()).step_by(L::LEN)) {
                        let boards = children.load::<L>(token, first + offset);
                        count_legal_moves(&boards, &Legality::of(&boards)).store(lanes);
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
