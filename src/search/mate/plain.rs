//! Brute force on the reference generator: no ordering, no table, no pruning but the obvious.

use super::question::{Answer, Limit, Question};
use crate::reference::Mailbox;

pub fn answer(question: &Question, limit: Limit) -> Answer {
    ends_in_mate(&Mailbox::from(&question.position), question.plies, limit)
}

pub(super) fn ends_in_mate(board: &Mailbox, plies: u8, limit: Limit) -> Answer {
    if plies == 0 {
        return Some(!board.checkers().is_empty() && board.successors().is_empty());
    }
    if plies > 1 && limit.is_reached() {
        return None;
    }
    let is_attacking = plies % 2 == 1;
    let successors = board.successors();
    if successors.is_empty() {
        return Some(!is_attacking && !board.checkers().is_empty());
    }
    for (_, child) in &successors {
        if ends_in_mate(child, plies - 1, limit)? == is_attacking {
            return Some(is_attacking);
        }
    }
    Some(!is_attacking)
}
