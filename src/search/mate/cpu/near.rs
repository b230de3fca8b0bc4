//! The last five plies. Up to four, working a node out again is cheaper than finding it in a large table.

use super::node::{PackedBoard, US};
use super::order::{History, QuickScorer, Untried};
use super::shallow::ShallowSolver;
use crate::chess::Move;

#[derive(Default)]
pub struct NearSolver {
    pub shallow: ShallowSolver,
    pub history: History,
    /// The tests for mate in two so far, which are most of the work of a search.
    pub nodes: u64,
    /// The move that last mated in three.
    threat: Option<Move>,
    /// The two quiet defences that last left no mate in two, the later first.
    refutations: [Option<Move>; 2],
    untried: Untried,
}

impl NearSolver {
    pub fn mates_in_three(&mut self, node: &PackedBoard) -> bool {
        let after_threat = self.threat.and_then(|threat| node.after_if_legal(threat));
        if node.mates_in_one() || after_threat.is_some_and(|child| self.is_mated_in_two(&child)) {
            return true;
        }
        node.any_move(|played| {
            let child = node.after(played);
            let is_key = Some(child) != after_threat && self.is_mated_in_two(&child);
            if is_key {
                self.threat = Some(played);
            }
            is_key
        })
    }

    #[inline(never)]
    pub fn is_mated_in_two(&mut self, node: &PackedBoard) -> bool {
        let (scorer, is_check) = (QuickScorer::new(node), node.checkers(US).any());
        // Nine times in ten one of these holds, and the moves need not be listed.
        let likeliest = if is_check {
            [None; 3]
        } else {
            [scorer.best_blow(node, &self.history), self.refutations[0], self.refutations[1]]
        };
        let mut lost = [None; 3];
        for (index, played) in likeliest.into_iter().enumerate() {
            if let Some(played) = played
                && let Some(child) = node.after_if_legal(played)
            {
                if self.holds(played, &child) {
                    self.refutations.swap(0, index / 2);
                    return false;
                }
                lost[index] = Some(played);
            }
        }
        let mut has_move = false;
        self.untried.drop_from(0);
        node.any_move(|played| {
            has_move = true;
            if !lost.contains(&Some(played)) {
                self.untried.push(scorer.score(played) + self.history.of(played), played);
            }
            false
        });
        while let Some(played) = self.untried.take_best(0) {
            if self.holds(played, &node.after(played)) {
                if !is_check {
                    self.refutations = [Some(played), self.refutations[0]];
                }
                return false;
            }
        }
        has_move || is_check
    }

    #[inline(always)]
    fn holds(&mut self, defence: Move, child: &PackedBoard) -> bool {
        self.nodes += 1;
        let holds = !self.shallow.mates_in_two(child);
        self.history.note(defence, holds);
        holds
    }
}
