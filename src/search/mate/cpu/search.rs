//! The depth-first AND/OR search of one thread.

use super::near::NearSolver;
use super::node::{PackedBoard, US};
use super::order::{self, QuickScorer, Untried};
use super::scout::{NODES_BETWEEN_PAUSES, Scout};
use super::table::Table;
use crate::chess::{Move, Position};
use crate::search::mate::question::{Answer, Limit, Question};

/// What a defence gains from having held for one move less, for fewer still, and in the last node.
const HELD_BEFORE: i32 = 950;
const HELD_EARLY_ON: i32 = 160;
const KILLER: i32 = 130;
/// Near the end, where a defence has this by its quick score, those that have less are not scored in full.
const LIKELY: i32 = 700;

/// Called at each pause, to read the clock or to do other work. The search gives up if it returns false.
pub type Pause<'a> = &'a mut dyn FnMut() -> bool;

pub struct Search<'a> {
    table: &'a Table<'a>,
    near: NearSolver,
    /// By plies left, the move that last mated or last held.
    killers: [Option<Move>; 256],
    untried: Untried,
}

impl<'a> Search<'a> {
    pub fn new(table: &'a Table<'a>) -> Search<'a> {
        Search { table, near: NearSolver::default(), killers: [None; 256], untried: Untried::default() }
    }

    pub fn answer(&mut self, question: &Question, limit: Limit) -> Answer {
        self.answer_within(question, limit, u64::MAX)
    }

    /// Takes turns with a scout, and also gives up after about so many `nodes` between them.
    pub fn answer_within(&mut self, question: &Question, limit: Limit, nodes: u64) -> Answer {
        let (mut scout, mut pauses) = (Scout::for_question(self.table, question), nodes / (2 * NODES_BETWEEN_PAUSES));
        let answer = self.answer_pausing(question, &mut || {
            scout.keep_up(question.plies);
            pauses = pauses.saturating_sub(1);
            scout.at_most().is_none() && pauses > 0 && !limit.is_reached()
        });
        answer.or(scout.at_most().map(|_| true))
    }

    /// Depth first only.
    pub fn answer_pausing(&mut self, question: &Question, pause: Pause) -> Answer {
        self.untried.drop_from(0);
        self.ends_in_mate(&PackedBoard::from(&question.position), question.plies, pause)
    }

    /// A move that mates in time if the plies are odd, or escapes if they are even, and the plies for which that is
    /// proved after it. The inner none says that there is no such move.
    pub fn succeeding_move(&mut self, question: &Question, limit: Limit) -> Option<Option<(Move, u8)>> {
        let (Question { position, plies }, attacks) = (*question, question.plies % 2 == 1);
        let children: Vec<(Move, Position)> =
            position.legal_moves().iter().map(|&played| (played, position.after(played))).collect();
        let Some(left) = plies.checked_sub(1) else { return Some(None) };
        let recall = |table: &Table| {
            let bounds = children.iter().map(|(played, child)| (*played, table.bounds(&child.into(), left)));
            let fitting = bounds.filter(|(_, bounds)| bounds.answer(left) == Some(attacks));
            fitting
                .map(|(played, bounds)| (played, if attacks { bounds.mate_within } else { left }))
                .min_by_key(|pair| pair.1)
        };
        // The shortest mates are not in the table, and make the smallest proofs.
        let mut depths = (if attacks { 0 } else { left }..=left).step_by(2).peekable();
        while let Some(plies) = depths.next() {
            if plies >= 3 {
                // Proving it again brings back what the table has lost.
                if depths.peek().is_some() && plies == 8 && self.answer(question, limit)? != attacks {
                    return Some(None);
                }
                if let Some(known) = recall(self.table) {
                    return Some(Some(known));
                }
            }
            for &(played, position) in &children {
                if self.answer(&Question { position, plies }, limit)? == attacks {
                    return Some(Some((played, plies)));
                }
            }
        }
        Some(None)
    }

    fn ends_in_mate(&mut self, node: &PackedBoard, plies: u8, pause: Pause) -> Answer {
        match plies {
            0 => Some(node.checkers(US).any() && !node.has_move()),
            1 => Some(node.mates_in_one()),
            2 => Some(self.near.shallow.is_mated_in_one(node)),
            3 => Some(self.near.shallow.mates_in_two(node)),
            4 => Some(self.near.is_mated_in_two(node)),
            // It looks its children up anyway.
            6 => self.defend(node, plies, pause),
            _ => self.table.answer(node, plies).or_else(|| {
                let is_mate = self.search(node, plies, pause)?;
                self.table.record(node, plies, is_mate);
                Some(is_mate)
            }),
        }
    }

    fn search(&mut self, node: &PackedBoard, plies: u8, pause: Pause) -> Answer {
        self.near.nodes += 2;
        if self.near.nodes >= NODES_BETWEEN_PAUSES {
            self.near.nodes -= NODES_BETWEEN_PAUSES;
            pause().then_some(())?;
        }
        match plies {
            _ if plies.is_multiple_of(2) => self.defend(node, plies, pause),
            _ if !node.side(US).has_several() => Some(false),
            5 => Some(self.near.mates_in_three(node)),
            // Most defences lose at once, and a short proof costs a fraction of a long one.
            _ if self.ends_in_mate(node, plies - 2, pause)? => Some(true),
            _ => self.attack(node, plies, pause),
        }
    }

    fn attack(&mut self, node: &PackedBoard, plies: u8, pause: Pause) -> Answer {
        let (floor, killer) = (self.untried.floor(), self.killers[usize::from(plies)]);
        node.any_move(|played| {
            let score = if Some(played) == killer { i32::MAX } else { order::attack_score(&node.after(played)) };
            self.untried.push(score, played);
            false
        });
        while let Some(played) = self.untried.take_best(floor) {
            if self.ends_in_mate(&node.after(played), plies - 1, pause)? {
                self.killers[usize::from(plies)] = Some(played);
                self.untried.drop_from(floor);
                return Some(true);
            }
        }
        Some(false)
    }

    fn defend(&mut self, node: &PackedBoard, plies: u8, pause: Pause) -> Answer {
        let (floor, killer, mut has_move) = (self.untried.floor(), self.killers[usize::from(plies)], false);
        let is_known_to_hold = node.any_move(|played| {
            has_move = true;
            let bounds = self.table.bounds(&node.after(played), plies - 1);
            if let Some(is_mate) = bounds.answer(plies - 1) {
                return !is_mate;
            }
            let held = if bounds.none_within == plies - 3 {
                HELD_BEFORE
            } else {
                HELD_EARLY_ON * i32::from(bounds.none_within > 0)
            };
            self.untried
                .push(held + 2 * self.near.history.of(played) + KILLER * i32::from(Some(played) == killer), played);
            false
        });
        if is_known_to_hold || !has_move {
            self.untried.drop_from(floor);
            return Some(!has_move && node.checkers(US).any());
        }
        rank_defences(node, plies, self.untried.above(floor));
        while let Some(played) = self.untried.take_best(floor) {
            let holds = !self.ends_in_mate(&node.after(played), plies - 1, pause)?;
            self.near.history.note(played, holds);
            if holds {
                self.killers[usize::from(plies)] = Some(played);
                self.untried.drop_from(floor);
                return Some(false);
            }
        }
        Some(true)
    }
}

fn rank_defences(node: &PackedBoard, plies: u8, defences: &mut [(i32, Move)]) {
    if defences.len() < 2 {
        return;
    }
    let scorer = QuickScorer::new(node);
    let is_likely = |&(score, played): &(i32, Move)| score + scorer.score(played) >= LIKELY;
    let is_choosy = plies == 6 && defences.iter().any(is_likely);
    for defence in defences {
        defence.0 += if is_choosy && !is_likely(defence) {
            i32::MIN / 2 + scorer.score(defence.1)
        } else {
            order::defence_score(&node.after(defence.1), defence.1, plies - 1)
        };
    }
}
