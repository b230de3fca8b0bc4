//! Walks a proof with the reference generator.
//!
//! The prover only suggests the moves of the side that is said to succeed. The reference lists every move of the other
//! side, and sees each mate for itself.

use std::collections::HashSet;

use super::cpu::Search;
use super::plain;
use super::question::{Answer, Limit, Question};
use crate::chess::random::Rng;
use crate::reference::Mailbox;

/// About a megabyte of positions that need no second visit.
const MOST_REMEMBERED: usize = 7000;

pub struct Walk<'a, 't> {
    prover: &'a mut Search<'t>,
    /// What the prover answered.
    is_mate: bool,
    limit: Limit<'a>,
    /// Chooses where to begin at each node, so that walks that are cut short see different lines.
    rng: Rng,
    walked: HashSet<(Mailbox, u8)>,
}

impl<'a, 't> Walk<'a, 't> {
    pub fn new(prover: &'a mut Search<'t>, is_mate: bool, seed: u64, limit: Limit<'a>) -> Walk<'a, 't> {
        Walk { prover, is_mate, limit, rng: Rng::new(seed), walked: HashSet::new() }
    }

    /// The prover's answer if its proof stands, and the other if it has a hole.
    pub fn of(&mut self, question: &Question) -> Answer {
        Some(self.stands(question, &Mailbox::from(&question.position))? == self.is_mate)
    }

    fn stands(&mut self, question: &Question, board: &Mailbox) -> Answer {
        let Question { position, plies } = *question;
        if plies == 0 || plies == 1 && !self.is_mate {
            return Some(plain::ends_in_mate(board, plies, self.limit)? == self.is_mate);
        }
        if self.limit.is_reached() {
            return None;
        }
        let visit = (board.clone(), plies);
        if self.walked.contains(&visit) {
            return Some(true);
        }
        let (mut successors, is_attacking) = (board.successors(), plies % 2 == 1);
        if successors.is_empty() {
            return Some((!is_attacking && !board.checkers().is_empty()) == self.is_mate);
        }
        let mut plies_left = plies - 1;
        if is_attacking == self.is_mate {
            let Some((suggested, plies)) = self.prover.succeeding_move(question, self.limit)? else {
                return Some(false);
            };
            successors.retain(|(played, _)| *played == suggested);
            if successors.is_empty()
                || plies > plies_left
                || plies % 2 != plies_left % 2
                || !self.is_mate && plies < plies_left
            {
                return Some(false);
            }
            plies_left = plies;
        }
        let first = self.rng.below(successors.len());
        successors.rotate_left(first);
        for (played, child) in &successors {
            if !self.stands(&Question { position: position.after(*played), plies: plies_left }, child)? {
                return Some(false);
            }
        }
        if plies > 2 {
            if self.walked.len() == MOST_REMEMBERED {
                // The nodes near the leaves are the many, and the cheap ones.
                let cheapest = self.walked.iter().map(|visit| visit.1).min();
                self.walked.retain(|visit| Some(visit.1) > cheapest);
            }
            self.walked.insert(visit);
        }
        Some(true)
    }
}
