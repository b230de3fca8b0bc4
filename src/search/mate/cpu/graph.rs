//! What the finder has looked at. A node is a whole position with the plies that are left, so there are no cycles.

use super::node::PackedBoard;
use super::promise::Numbers;
use super::table::Allowance;
use crate::chess::{MAX_MOVES, Move};

const NONE: u32 = u32::MAX;
const FIRST_NODES: usize = 256;

pub struct Node {
    pub board: PackedBoard,
    pub plies: u8,
    /// The plies of the longest mate after a move that is settled.
    pub longest: u8,
    pub is_mate: bool,
    /// How many of its moves are still open. They stand first among its edges.
    pub open: u16,
    pub first_edge: u32,
    next_in_bucket: u32,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub played: Move,
    /// The node that it leads to, plus one; 0 until it has been followed.
    pub child: u32,
    /// As they were at the last visit by this edge.
    pub numbers: Numbers,
}

pub struct Graph<'a> {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    buckets: Vec<u32>,
    memory: &'a Allowance,
    taken: usize,
}

impl<'a> Graph<'a> {
    pub fn new(memory: &'a Allowance) -> Graph<'a> {
        Graph { nodes: Vec::new(), edges: Vec::new(), buckets: Vec::new(), memory, taken: 0 }
    }

    pub fn find(&self, board: &PackedBoard, plies: u8) -> Option<u32> {
        let mut index = *self.buckets.get(self.bucket(board))?;
        loop {
            let node = self.nodes.get(index as usize)?;
            if node.board == *board && node.plies == plies {
                return Some(index);
            }
            index = node.next_in_bucket;
        }
    }

    /// Makes room for one more node and its edges, if memory allows.
    pub fn make_room(&mut self) -> bool {
        if self.edges.len() + MAX_MOVES > self.edges.capacity() {
            let (old, new) = (self.edges.capacity(), 2 * self.edges.capacity().max(MAX_MOVES));
            if !self.pay(old, new, size_of::<Edge>()) || self.edges.try_reserve_exact(new - self.edges.len()).is_err() {
                return false;
            }
        }
        if self.nodes.len() == self.buckets.len() {
            let (old, new) = (self.nodes.len(), (2 * self.nodes.len()).max(FIRST_NODES));
            if !self.pay(old, new, size_of::<Node>() + size_of::<u32>())
                || self.nodes.try_reserve_exact(new - old).is_err()
            {
                return false;
            }
            self.buckets = vec![NONE; new];
            (0..old).for_each(|index| self.link(index));
        }
        true
    }

    /// Adds a node whose edges are the last, from `first_edge` on.
    pub fn add(&mut self, board: PackedBoard, plies: u8, longest: u8, first_edge: usize) -> u32 {
        let (open, first_edge) = ((self.edges.len() - first_edge) as u16, first_edge as u32);
        self.nodes.push(Node { board, plies, longest, is_mate: false, open, first_edge, next_in_bucket: NONE });
        self.link(self.nodes.len() - 1);
        self.nodes.len() as u32 - 1
    }

    fn link(&mut self, index: usize) {
        let bucket = self.bucket(&self.nodes[index].board);
        self.nodes[index].next_in_bucket = std::mem::replace(&mut self.buckets[bucket], index as u32);
    }

    fn bucket(&self, board: &PackedBoard) -> usize {
        (board.0.digest() >> 32) as usize & self.buckets.len().wrapping_sub(1)
    }

    /// Pays for growing from `old` to `new` items. It leaves as much again, which covers the move and serves the table.
    fn pay(&mut self, old: usize, new: usize, item_bytes: usize) -> bool {
        let bytes = (new - old).saturating_mul(item_bytes);
        let is_paid = new < NONE as usize && self.memory.left() / 3 >= bytes as u64 && self.memory.take(bytes);
        self.taken += if is_paid { bytes } else { 0 };
        is_paid
    }
}

impl Drop for Graph<'_> {
    fn drop(&mut self) {
        self.memory.give_back(self.taken);
    }
}
