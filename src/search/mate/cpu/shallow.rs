//! The last three plies, with no table. What settled one node is tried first on the next, and mostly settles that too.

use super::moves::any_of;
use super::node::{PackedBoard, THEM, US};
use super::sieve::Tries;
use crate::chess::Move;

/// Sifting costs as much as making a few tries.
const WORTH_SIFTING: u32 = 7;
/// How many defences that turn up in a node are used to sift the rest of it.
const FRESH_SIFTERS: usize = 3;

#[derive(Default)]
pub struct ShallowSolver {
    /// The move that last mated in two.
    threat: Option<Move>,
    /// The two defences that last left no mate in one, the later first.
    refutations: [Option<Move>; 2],
    /// The two that were last of use to the sieve.
    sifters: [Option<Move>; 2],
    tries: Tries,
}

impl ShallowSolver {
    /// Whether the move that last mated in two does so here.
    #[inline]
    pub fn repeats_mate_in_two(&mut self, node: &PackedBoard) -> bool {
        self.threat.and_then(|threat| node.after_if_legal(threat)).is_some_and(|child| self.is_mated_in_one(&child))
    }

    pub fn mates_in_two(&mut self, node: &PackedBoard) -> bool {
        if node.checkers(US).any() {
            return node.any_move(|played| self.is_key(played, &node.after(played)));
        }
        let passed = node.after_pass();
        self.tries.list(node);
        let (mut used, mut useful, mut fresh) = (self.sifters, 0, FRESH_SIFTERS);
        for defence in used.into_iter().flatten() {
            if useful == 0 || self.tries.count_quiet(node) >= WORTH_SIFTING {
                self.sift(&passed, defence, &mut useful);
            }
        }
        while let Some(set) = self.tries.take() {
            let mut is_legal = false;
            let mut is_key = |played| {
                let child = node.after(played);
                is_legal = child.checkers(THEM).is_empty();
                is_legal && self.is_key(played, &child)
            };
            if any_of(set, &mut is_key) {
                return true;
            }
            let refutation = self.refutations[0].filter(|_| is_legal && fresh > 0);
            let Some(defence) = refutation.filter(|_| !used.contains(&refutation)) else { continue };
            (used, fresh) = ([refutation, used[0]], fresh - 1);
            if self.tries.count_quiet(node) >= WORTH_SIFTING {
                self.sift(&passed, defence, &mut useful);
            } else {
                fresh = 0;
            }
        }
        (node.en_passant() | node.unblocked_castling_rooks()).any()
            && node.any_special_move(&mut |played| self.is_key(played, &node.after(played)))
    }

    /// The first defence that is `useful` in a node will be tried first in the next.
    #[inline(always)]
    fn sift(&mut self, passed: &PackedBoard, defence: Move, useful: &mut u32) {
        if !self.tries.sift(passed, defence) {
            return;
        }
        if self.sifters[0] != Some(defence) {
            self.sifters =
                if *useful == 0 { [Some(defence), self.sifters[0]] } else { [self.sifters[0], Some(defence)] };
        }
        *useful += 1;
    }

    #[inline(always)]
    fn is_key(&mut self, played: Move, child: &PackedBoard) -> bool {
        let is_key = self.is_mated_in_one(child);
        if is_key {
            self.threat = Some(played);
        }
        is_key
    }

    #[inline(never)]
    pub fn is_mated_in_one(&mut self, node: &PackedBoard) -> bool {
        for index in 0..2 {
            if let Some(refutation) = self.refutations[index]
                && let Some(child) = node.after_if_legal(refutation)
                && !child.mates_in_one()
            {
                self.refutations.swap(0, index);
                return false;
            }
        }
        self.has_no_refutation(node)
    }

    #[inline(never)]
    fn has_no_refutation(&mut self, node: &PackedBoard) -> bool {
        let mut has_move = false;
        let holds = node.any_move(|played| {
            has_move = true;
            let holds = !node.after(played).mates_in_one();
            if holds {
                self.refutations = [Some(played), self.refutations[0]];
            }
            holds
        });
        !holds && (has_move || node.checkers(US).any())
    }
}
