//! The last three plies, with no table and no move list. What settled one node is tried first on
//! the next, and mostly settles that too.

use super::node::{PackedBoard, US};
use crate::chess::Move;

#[derive(Default)]
pub struct ShallowSolver {
    /// The move that last mated in two.
    threat: Option<Move>,
    /// The two defences that last left no mate in one, the later first.
    refutations: [Option<Move>; 2],
}

impl ShallowSolver {
    pub fn mates_in_two(&mut self, node: &PackedBoard) -> bool {
        let after_threat = || self.threat.and_then(|threat| node.after_if_legal(threat));
        if node.mates_in_one() || after_threat().is_some_and(|child| self.is_mated_in_one(&child)) {
            return true;
        }
        node.any_move(|played| {
            let is_key = self.is_mated_in_one(&node.after(played));
            if is_key {
                self.threat = Some(played);
            }
            is_key
        })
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
