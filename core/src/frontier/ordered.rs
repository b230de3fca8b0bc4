//! A level of positions that come merged and in groups already, as those of a work unit do.

use std::iter::from_fn;
use std::sync::Arc;

use super::level::{Level, LevelKind, SideTable};
use super::run::{self, Fragment, Run};
use super::side::{Side, SideOrder};
use super::varint;
use super::weighted::Paths;

/// It has none of the tables and the sorting that a [`LevelBuilder`](super::LevelBuilder) needs.
pub struct OrderedLevel {
    trees: usize,
    waiting: Vec<Side>,
    moving: Arc<SideTable>,
    run: Vec<u8>,
    size: u64,
    /// Of the last group: its entries, their number, and the last one's side to move.
    entries: Vec<u8>,
    count: usize,
    last_moving: u32,
}

impl OrderedLevel {
    pub fn new(moving: Arc<SideTable>, trees: usize) -> OrderedLevel {
        let (waiting, run, entries) = Default::default();
        OrderedLevel { trees, waiting, moving, run, size: 0, entries, count: 0, last_moving: 0 }
    }

    /// `moving` is a rank in the table of sides to move, and `paths` is not empty.
    #[inline]
    pub fn push(&mut self, waiting: Side, moving: u32, paths: &[Paths]) {
        if self.count == 0 || self.waiting.last() != Some(&waiting) {
            self.end_group();
            self.waiting.push(waiting);
        }
        varint::put(&mut self.entries, run::step(std::mem::replace(&mut self.last_moving, moving), moving).into());
        Paths::put(paths.iter().copied(), self.trees, &mut self.entries);
        self.count += 1;
    }

    /// Adds the positions of a level that follow these.
    pub fn append(&mut self, mut later: OrderedLevel) {
        self.end_group();
        later.end_group();
        let mut rest = &later.run[..];
        for (waiting, Fragment { count, entries }) in
            later.waiting.into_iter().zip(from_fn(|| Fragment::take(&mut rest)))
        {
            Fragment::put_heading(&mut self.run, self.waiting.len(), count, entries.len());
            self.run.extend_from_slice(entries);
            self.waiting.push(waiting);
        }
        self.size += later.size;
    }

    pub fn finish(mut self) -> Level {
        self.end_group();
        let first = self.waiting.first().zip(self.moving.by_rank.first());
        let order = first.map(|(&waiting, &moving)| SideOrder::from_root(&Side::join(waiting, moving)));
        Level {
            kind: LevelKind { trees: self.trees, merge: true, order: order.unwrap_or_default() },
            memory: self.run.capacity() + size_of_val(&self.waiting[..]),
            waiting: SideTable::in_order(self.waiting),
            moving: self.moving,
            runs: vec![Run::InMemory(self.run)],
            file: None,
            size: self.size,
        }
    }

    fn end_group(&mut self) {
        if self.count > 0 {
            Fragment::put_heading(&mut self.run, self.waiting.len() - 1, self.count, self.entries.len());
            self.run.append(&mut self.entries);
            self.size += self.count as u64;
            (self.count, self.last_moving) = (0, 0);
        }
    }
}
