//! The AND/OR search of one thread.

use super::node::{Node, US};
use super::order::{self, Glance, History};
use super::table::Table;
use crate::chess::Move;
use crate::frontier::Packed;
use crate::search::mate::{Answer, Limit, Question};

/// The clock is read once in this many searched nodes, which take about a microsecond each.
const NODES_PER_LOOK: u32 = 256;

pub struct Search<'a> {
    table: &'a Table<'a>,
    /// By plies left, the move that last settled a node.
    killers: [Option<Move>; 256],
    /// The two defences that last stopped a mate in one, the later first.
    parries: [Option<Move>; 2],
    history: History,
    /// The untried moves of the nodes on the path, with their scores.
    untried: Vec<(i32, Move)>,
    nodes: u32,
}

impl<'a> Search<'a> {
    pub fn new(table: &'a Table<'a>) -> Search<'a> {
        Search {
            table,
            killers: [None; 256],
            parries: [None; 2],
            history: History::new(),
            untried: Vec::new(),
            nodes: 0,
        }
    }

    pub fn answer(&mut self, question: &Question, limit: Limit) -> Answer {
        self.untried.clear();
        self.ends_in_mate(&Node(Packed::from(&question.position)), question.plies, &limit)
    }

    fn ends_in_mate(&mut self, node: &Node, plies: u8, limit: &Limit) -> Answer {
        match plies {
            0 => return Some(node.checkers(US).any() && !node.has_move()),
            1 => return Some(mates_in_one(node)),
            2 => return Some(self.is_mated_in_one(node)),
            _ => {}
        }
        let bounds = self.table.bounds(node, plies);
        if let Some(known) = bounds.answer(plies) {
            return Some(known);
        }
        self.nodes = self.nodes.wrapping_add(1);
        if self.nodes.is_multiple_of(NODES_PER_LOOK) && limit.is_reached() {
            return None;
        }
        let (is_mate, best) = if plies == 3 {
            (self.mates_in_two(node), None)
        } else if plies.is_multiple_of(2) {
            self.defend(node, plies, bounds.best, limit)?
        } else if !node.side(US).has_several() {
            (false, None)
        } else if bounds.none_within() < plies - 2 && self.ends_in_mate(node, plies - 2, limit)? {
            // Most defences lose at once, and a short proof costs a fraction of a long one.
            return Some(true);
        } else {
            self.attack(node, plies, limit)?
        };
        self.table.record(node, plies, is_mate, best);
        Some(is_mate)
    }

    fn attack(&mut self, node: &Node, plies: u8, limit: &Limit) -> Option<(bool, Option<Move>)> {
        let threat = self.killers[usize::from(plies)];
        let floor = self.list(node, threat, |_, played| order::attack_score(&node.after(played)));
        let key = self.first_success(node, plies, floor, limit)?;
        Some((key.is_some(), key))
    }

    fn defend(
        &mut self,
        node: &Node,
        plies: u8,
        held_before: Option<Move>,
        limit: &Limit,
    ) -> Option<(bool, Option<Move>)> {
        let floor = if plies == 4 {
            let glance = Glance::at(node);
            self.list(node, held_before, |history, played| glance.score(played, history))
        } else {
            self.list(node, None, |history, played| order::defence_score(&node.after(played), played, history))
        };
        if self.untried.len() == floor {
            return Some((node.checkers(US).any(), None));
        }
        let defence = self.first_success(node, plies, floor, limit)?;
        Some((defence.is_none(), defence))
    }

    /// Puts the moves of `node` on the stack, and gives the height that it had before.
    #[inline(always)]
    fn list(&mut self, node: &Node, favourite: Option<Move>, score: impl Fn(&History, Move) -> i32) -> usize {
        let floor = self.untried.len();
        node.any_move(|played| {
            self.untried
                .push((if Some(played) == favourite { i32::MAX } else { score(&self.history, played) }, played));
            false
        });
        floor
    }

    /// Tries the listed moves, best first, for one that mates or, for a defender, that holds.
    fn first_success(&mut self, node: &Node, plies: u8, floor: usize, limit: &Limit) -> Option<Option<Move>> {
        let is_attacking = plies % 2 == 1;
        if is_attacking {
            self.untried[floor..].sort_unstable_by_key(|&(score, _)| score);
        }
        while self.untried.len() > floor {
            let last = self.untried.len() - 1;
            // A defender mostly needs one move, so sorting them all would be wasted.
            let best = if is_attacking { None } else { (floor..=last).max_by_key(|&index| self.untried[index].0) };
            let (_, played) = self.untried.swap_remove(best.unwrap_or(last));
            let succeeds = self.ends_in_mate(&node.after(played), plies - 1, limit)? == is_attacking;
            if !is_attacking {
                self.history.note(played, succeeds);
            }
            if succeeds {
                self.killers[usize::from(plies)] = Some(played);
                self.untried.truncate(floor);
                return Some(Some(played));
            }
        }
        Some(None)
    }

    fn mates_in_two(&mut self, node: &Node) -> bool {
        let after_threat = || self.killers[3].and_then(|threat| node.after_if_legal(threat));
        if mates_in_one(node) || after_threat().is_some_and(|child| self.is_mated_in_one(&child)) {
            return true;
        }
        node.any_move(|played| {
            let is_key = self.is_mated_in_one(&node.after(played));
            if is_key {
                self.killers[3] = Some(played);
            }
            is_key
        })
    }

    #[inline(never)]
    fn is_mated_in_one(&mut self, node: &Node) -> bool {
        let parries = self.parries;
        for (index, parry) in parries.into_iter().enumerate() {
            if parry.and_then(|parry| node.after_if_legal(parry)).is_some_and(|child| !mates_in_one(&child)) {
                self.parries.swap(0, index);
                return false;
            }
        }
        self.has_no_parry(node)
    }

    #[inline(never)]
    fn has_no_parry(&mut self, node: &Node) -> bool {
        let mut has_move = false;
        let holds = node.any_move(|played| {
            has_move = true;
            let holds = !mates_in_one(&node.after(played));
            if holds {
                self.parries = [Some(played), self.parries[0]];
            }
            holds
        });
        !holds && (has_move || node.checkers(US).any())
    }
}

#[inline(never)]
fn mates_in_one(node: &Node) -> bool {
    node.mates_in_one()
}
