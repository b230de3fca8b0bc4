//! The AND/OR search of one thread.

use super::node::{PackedBoard, US};
use super::order::{self, History, QuickScorer};
use super::shallow::ShallowSolver;
use super::table::Table;
use crate::chess::Move;
use crate::frontier::Packed;
use crate::search::mate::question::{Answer, Limit, Question};

/// The clock is read once in this many searched nodes, which take about a microsecond each.
const NODES_BETWEEN_CLOCK_READS: u64 = 256;
/// Up to this many plies from the end, moves are ordered without being made.
const NEAR_THE_END: u8 = 5;

pub struct Search<'a> {
    table: &'a Table<'a>,
    shallow: ShallowSolver,
    /// By plies left, the move that last mated.
    threats: [Option<Move>; 256],
    history: History,
    /// The untried moves of the nodes on the path, with their scores.
    untried: Vec<(i32, Move)>,
    nodes_left: u64,
}

impl<'a> Search<'a> {
    pub fn new(table: &'a Table<'a>) -> Search<'a> {
        let (shallow, history) = (ShallowSolver::default(), History::new());
        Search { table, shallow, threats: [None; 256], history, untried: Vec::new(), nodes_left: 0 }
    }

    pub fn answer(&mut self, question: &Question, limit: Limit) -> Answer {
        self.answer_within(question, limit, u64::MAX)
    }

    /// Also gives up after searching so many `nodes`.
    pub fn answer_within(&mut self, question: &Question, limit: Limit, nodes: u64) -> Answer {
        self.nodes_left = nodes;
        self.untried.clear();
        self.ends_in_mate(&PackedBoard(Packed::from(&question.position)), question.plies, &limit)
    }

    fn ends_in_mate(&mut self, node: &PackedBoard, plies: u8, limit: &Limit) -> Answer {
        match plies {
            0 => Some(node.checkers(US).any() && !node.has_move()),
            1 => Some(node.mates_in_one()),
            2 => Some(self.shallow.is_mated_in_one(node)),
            // Its first child is mostly in the table when it would be, and one look-up is cheaper than two.
            4 => self.defend(node, plies, limit),
            _ => self.table.answer(node, plies).or_else(|| {
                let is_mate = self.search(node, plies, limit)?;
                self.table.record(node, plies, is_mate);
                Some(is_mate)
            }),
        }
    }

    fn search(&mut self, node: &PackedBoard, plies: u8, limit: &Limit) -> Answer {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        if self.nodes_left.is_multiple_of(NODES_BETWEEN_CLOCK_READS) && limit.is_reached() {
            return None;
        }
        match plies {
            3 => Some(self.shallow.mates_in_two(node)),
            _ if plies.is_multiple_of(2) => self.defend(node, plies, limit),
            _ if !node.side(US).has_several() => Some(false),
            // Most defences lose at once, and a short proof costs a fraction of a long one.
            _ if plies > NEAR_THE_END && self.ends_in_mate(node, plies - 2, limit)? => Some(true),
            _ => self.attack(node, plies, limit),
        }
    }

    fn attack(&mut self, node: &PackedBoard, plies: u8, limit: &Limit) -> Answer {
        let (floor, scorer, threat) = (self.untried.len(), QuickScorer::new(node), self.threats[usize::from(plies)]);
        node.any_move(|played| {
            let score =
                if plies <= NEAR_THE_END { scorer.score(played) } else { order::attack_score(&node.after(played)) };
            self.untried.push((if Some(played) == threat { i32::MAX } else { score }, played));
            false
        });
        self.untried[floor..].sort_unstable_by_key(|&(score, _)| score);
        for index in (floor..self.untried.len()).rev() {
            let (_, played) = self.untried[index];
            if self.ends_in_mate(&node.after(played), plies - 1, limit)? {
                self.threats[usize::from(plies)] = Some(played);
                self.untried.truncate(floor);
                return Some(true);
            }
        }
        self.untried.truncate(floor);
        Some(false)
    }

    fn defend(&mut self, node: &PackedBoard, plies: u8, limit: &Limit) -> Answer {
        let (floor, scorer) = (self.untried.len(), QuickScorer::new(node));
        node.any_move(|played| {
            let score =
                if plies <= NEAR_THE_END { scorer.score(played) } else { order::defence_score(&node.after(played)) };
            self.untried.push((score + self.history.of(played), played));
            false
        });
        if self.untried.len() == floor {
            return Some(node.checkers(US).any());
        }
        // The first defence mostly holds, so sorting them all would be wasted.
        while let Some((best, _)) = self.untried[floor..].iter().enumerate().max_by_key(|(_, (score, _))| *score) {
            let (_, played) = self.untried.swap_remove(floor + best);
            let holds = !self.ends_in_mate(&node.after(played), plies - 1, limit)?;
            self.history.note(played, holds);
            if holds {
                self.untried.truncate(floor);
                return Some(false);
            }
        }
        Some(true)
    }
}
