//! Proof-number search: it goes where a mate looks nearest, and so finds long ones early.
//!
//! The numbers only choose what to look at. A mate is recorded when every defence has one. A line that is given up
//! proves nothing, and is never recorded.

use super::graph::{Edge, Graph};
use super::node::{PackedBoard, US};
use super::promise::{self, Numbers};
use super::shallow::ShallowSolver;
use super::table::Table;
use crate::chess::Move;

/// How far a move may fall behind the next best before it is left, which saves going to and fro.
const PATIENCE_IN_ATTACK: f32 = 1.25;
const PATIENCE_IN_DEFENCE: f32 = 1.75;
/// Sums over shared nodes can grow without end.
const LARGEST: f32 = 1e30;

#[derive(Clone, Copy, Debug)]
pub enum Outcome {
    /// Proved, in at most so many plies.
    Mate(u8),
    GivenUp,
    Open(Numbers),
    /// Out of memory.
    Full,
}

/// The numbers as the side to move sees them: it needs one move to succeed, and the other side needs all to fail.
#[derive(Clone, Copy)]
struct Work {
    to_succeed: f32,
    to_fail: f32,
}

impl Work {
    fn of(Numbers { proof, disproof }: Numbers, attacks: bool) -> Work {
        if attacks {
            Work { to_succeed: proof, to_fail: disproof }
        } else {
            Work { to_succeed: disproof, to_fail: proof }
        }
    }

    fn numbers(self, attacks: bool) -> Numbers {
        let (proof, disproof) = if attacks { (self.to_succeed, self.to_fail) } else { (self.to_fail, self.to_succeed) };
        Numbers { proof, disproof }
    }
}

pub struct Finder<'a> {
    table: &'a Table<'a>,
    graph: Graph<'a>,
    shallow: ShallowSolver,
    path: Vec<PackedBoard>,
    /// By plies left, the move that last mated.
    killers: [Option<Move>; 256],
    /// By role and target square, from 0 to 1: how often such a move has mated of late.
    successes: [[f32; 64]; 6],
    /// In the time of a node of the depth-first search.
    nodes_left: i64,
}

impl<'a> Finder<'a> {
    pub fn new(table: &'a Table<'a>) -> Finder<'a> {
        let (graph, shallow) = (Graph::new(table.memory), ShallowSolver::default());
        Finder {
            table,
            graph,
            shallow,
            path: Vec::new(),
            killers: [None; 256],
            successes: [[0.0; 64]; 6],
            nodes_left: 0,
        }
    }

    /// Goes on looking for a mate within `plies`, for about so many `nodes`.
    pub fn work(&mut self, root: &PackedBoard, plies: u8, nodes: u64) -> Outcome {
        self.nodes_left = nodes as i64;
        match self.node_of(root, plies) {
            Ok(root) => self.visit(root, Numbers { proof: f32::INFINITY, disproof: f32::INFINITY }),
            Err(outcome) => outcome,
        }
    }

    /// Works below a node until it is settled, or one of its numbers passes its limit.
    fn visit(&mut self, index: u32, limits: Numbers) -> Outcome {
        let node = &self.graph.nodes[index as usize];
        let (board, plies, first_edge, attacks) =
            (node.board, node.plies, node.first_edge as usize, node.plies % 2 == 1);
        let (limits, patience) =
            (Work::of(limits, attacks), if attacks { PATIENCE_IN_ATTACK } else { PATIENCE_IN_DEFENCE });
        self.path.push(board);
        let outcome = loop {
            let node = &self.graph.nodes[index as usize];
            if node.is_mate || node.open == 0 {
                break if node.is_mate { Outcome::Mate(node.longest + 1) } else { Outcome::GivenUp };
            }
            let (best, work, runner_up) = weigh(&self.graph.edges[first_edge..][..usize::from(node.open)], attacks);
            if work.to_succeed > limits.to_succeed || work.to_fail > limits.to_fail || self.nodes_left <= 0 {
                break Outcome::Open(work.numbers(attacks));
            }
            let edge = self.graph.edges[first_edge + best];
            let child_limits = Work {
                to_succeed: limits.to_succeed.min(runner_up * patience),
                to_fail: Work::of(edge.numbers, attacks).to_fail + (limits.to_fail - work.to_fail),
            };
            let child =
                edge.child.checked_sub(1).map_or_else(|| self.node_of(&board.after(edge.played), plies - 1), Ok);
            let outcome = match child {
                Err(Outcome::Full) => break Outcome::Full,
                Err(settled) => settled,
                Ok(child) => {
                    self.graph.edges[first_edge + best].child = child + 1;
                    self.visit(child, child_limits.numbers(attacks))
                }
            };
            if let Outcome::Full = outcome {
                break outcome;
            }
            self.nodes_left -= 1;
            self.back_up(index, first_edge + best, outcome);
        };
        self.path.pop();
        outcome
    }

    /// Takes the outcome of one move of a node.
    fn back_up(&mut self, index: u32, edge: usize, outcome: Outcome) {
        let (node, edges) = (&mut self.graph.nodes[index as usize], &mut self.graph.edges);
        let (played, attacks) = (edges[edge].played, node.plies % 2 == 1);
        let successes = &mut self.successes[played.role.index()][played.to.index()];
        match outcome {
            Outcome::Full => return,
            Outcome::Open(numbers) => return edges[edge].numbers = numbers,
            Outcome::GivenUp if !attacks => return node.open = 0,
            Outcome::GivenUp => *successes *= 0.95,
            Outcome::Mate(plies) => {
                node.longest = node.longest.max(plies);
                node.is_mate = attacks || node.open == 1;
                if attacks {
                    *successes += (1.0 - *successes) / 8.0;
                    self.killers[usize::from(node.plies)] = Some(played);
                }
            }
        }
        node.open -= 1;
        edges[edge] = edges[node.first_edge as usize + usize::from(node.open)];
        if node.is_mate {
            self.table.record(&node.board, node.longest + 1, true);
        }
    }

    /// The node of a position, which is made if it is new, or what settles it without one.
    fn node_of(&mut self, board: &PackedBoard, plies: u8) -> Result<u32, Outcome> {
        let bounds = self.table.bounds(board, plies);
        if let Some(is_mate) = bounds.answer(plies) {
            return Err(if is_mate { Outcome::Mate(bounds.mate_within) } else { Outcome::GivenUp });
        }
        // No mate needs a repetition.
        if self.path.iter().rev().skip(1).step_by(2).any(|earlier| earlier == board) {
            return Err(Outcome::GivenUp);
        }
        if let Some(index) = self.graph.find(board, plies) {
            return Ok(index);
        }
        if !self.graph.make_room() {
            return Err(Outcome::Full);
        }
        let first_edge = self.graph.edges.len();
        let listed = if plies % 2 == 1 {
            self.list_attacks(board, plies, bounds.none_within)
        } else {
            self.list_defences(board, plies)
        };
        if listed.is_err() {
            self.graph.edges.truncate(first_edge);
        }
        Ok(self.graph.add(*board, plies, listed?, first_edge))
    }

    /// Lists the open moves as edges, and gives the longest mate after the others; or settles the node.
    fn list_attacks(&mut self, board: &PackedBoard, plies: u8, none_within: u8) -> Result<u8, Outcome> {
        self.nodes_left -= 2;
        if board.mates_in_one() {
            return Err(Outcome::Mate(1));
        }
        if plies >= 3 && none_within < 3 && self.shallow.mates_in_two(board) {
            return Err(Outcome::Mate(3));
        }
        if plies <= 3 || !board.side(US).has_several() {
            return Err(Outcome::GivenUp);
        }
        let (killer, first_edge) = (self.killers[usize::from(plies)], self.graph.edges.len());
        board.any_move(|played| {
            let successes = self.successes[played.role.index()][played.to.index()];
            let familiarity = 1.5 * successes + if Some(played) == killer { 0.5 } else { 0.0 };
            if let Some(numbers) = promise::of_attack(board, played, familiarity) {
                self.graph.edges.push(Edge { played, child: 0, numbers });
            }
            false
        });
        self.nodes_left -= (self.graph.edges.len() - first_edge) as i64 / 4;
        Ok(0)
    }

    /// The same for the defender, who has no edge for a move that lets a short threat be carried out.
    fn list_defences(&mut self, board: &PackedBoard, plies: u8) -> Result<u8, Outcome> {
        let (is_check, has_move) = (board.checkers(US).any(), board.has_move());
        if !has_move || plies == 0 {
            return Err(if is_check && !has_move { Outcome::Mate(0) } else { Outcome::GivenUp });
        }
        let passed = board.after_pass();
        let threatens_in_two = plies >= 4 && !is_check && !passed.mates_in_one() && self.shallow.mates_in_two(&passed);
        let (first_edge, mut longest, mut quarters) = (self.graph.edges.len(), 1, 8);
        let escapes = board.any_move(|played| {
            let child = board.after(played);
            quarters += 1;
            if child.mates_in_one() {
                return false;
            }
            if threatens_in_two && self.shallow.repeats_mate_in_two(&child)
                || plies == 4 && self.shallow.mates_in_two(&child)
            {
                (longest, quarters) = (3, quarters + 4);
                return false;
            }
            if plies > 4 {
                self.graph.edges.push(Edge {
                    played,
                    child: 0,
                    numbers: promise::of_defence(board, played, &child, plies - 1),
                });
            }
            plies <= 4
        });
        self.nodes_left -= quarters / 4;
        if escapes {
            return Err(Outcome::GivenUp);
        }
        if self.graph.edges.len() == first_edge {
            self.table.record(board, longest + 1, true);
            return Err(Outcome::Mate(longest + 1));
        }
        Ok(longest)
    }
}

/// The most promising of some moves, the work of their node, and the next best move's work to succeed.
#[inline]
fn weigh(edges: &[Edge], attacks: bool) -> (usize, Work, f32) {
    let (mut best, mut least, mut runner_up, mut sum) = (0, f32::INFINITY, f32::INFINITY, 0.0);
    for (index, edge) in edges.iter().enumerate() {
        let Work { to_succeed, to_fail } = Work::of(edge.numbers, attacks);
        if to_succeed < least {
            (best, least, runner_up) = (index, to_succeed, least);
        } else if to_succeed < runner_up {
            runner_up = to_succeed;
        }
        sum += to_fail;
    }
    (best, Work { to_succeed: least, to_fail: LARGEST.min(sum) }, runner_up)
}
