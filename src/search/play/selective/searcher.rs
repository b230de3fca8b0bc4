//! The state of one thread's search.

use std::time::{Duration, Instant};

use plyforge_core::backend::Watch;

use super::table::{History, Table};
use crate::chess::{Move, Position};
use crate::search::play::key;
use crate::search::play::thought::Limits;

pub const MAX_PLY: usize = 100;
const NODES_BETWEEN_CLOCK_READS: u64 = 512;
/// Roughly; it only sizes the table.
const NODES_PER_MILLISECOND: u64 = 4000;

/// What the search keeps for each ply of the line that it is in.
#[derive(Clone, Default)]
pub struct Frame {
    pub(super) key: u64,
    pub(super) evaluation: i32,
    /// The move being searched; none for a pass.
    pub(super) played: Option<Move>,
    pub(super) killers: [Option<Move>; 2],
    pub(super) line: Vec<Move>,
}

/// One thread's search. Each position starts afresh, so a node budget gives the same result every time.
pub struct Searcher {
    pub(super) limits: Limits,
    pub(super) watch: Watch,
    pub(super) table: Table,
    pub(super) history: History,
    pub(super) frames: Vec<Frame>,
    pub(super) started: Instant,
    pub(super) nodes: u64,
    pub(super) root_depth: i32,
    pub(super) is_stopped: bool,
}

impl Searcher {
    /// `memory` caps the table, in bytes.
    pub fn new(limits: Limits, memory: u64) -> Searcher {
        let by_time = limits.movetime.map(|time| time.saturating_mul(NODES_PER_MILLISECOND));
        let nodes = by_time.into_iter().chain(limits.nodes).min().unwrap_or(u64::MAX);
        let entries = (nodes / 2).min(memory / Table::ENTRY_BYTES).clamp(1 << 10, 1 << 23);
        Searcher {
            limits,
            watch: Watch::default(),
            table: Table::new(entries as usize),
            history: History::new(),
            frames: vec![Frame::default(); MAX_PLY + 2],
            started: Instant::now(),
            nodes: 0,
            root_depth: 0,
            is_stopped: false,
        }
    }

    /// Counts a node, and says whether the search must end.
    #[inline]
    pub(super) fn is_spent(&mut self) -> bool {
        self.is_stopped |= self.limits.nodes.is_some_and(|limit| self.nodes >= limit);
        if !self.is_stopped {
            self.nodes += 1;
            if self.nodes.is_multiple_of(NODES_BETWEEN_CLOCK_READS) {
                let is_late = |time| self.started.elapsed() >= Duration::from_millis(time);
                self.is_stopped = self.limits.movetime.is_some_and(is_late) || self.watch.is_interrupted();
            }
        }
        self.is_stopped
    }

    /// Notes the position at `ply`, and says whether it is drawn by material, clock or repetition.
    #[inline]
    pub(super) fn enter(&mut self, position: &Position, ply: usize) -> bool {
        let (key, clock) = (key::of(position), position.halfmove_clock() as usize);
        self.frames[ply].key = key;
        self.frames[ply].line.clear();
        let mut since_last_pass =
            self.frames[..ply].iter().rev().take(clock).take_while(|frame| frame.played.is_some());
        position.board().has_insufficient_material()
            || clock >= 100 && !position.is_checkmate()
            || clock >= 4 && since_last_pass.any(|frame| frame.key == key)
    }

    /// The best line at `ply` is now `played` and the best line after it.
    pub(super) fn extend_line(&mut self, ply: usize, played: Move) {
        if let [here, next, ..] = &mut self.frames[ply..] {
            here.line.clear();
            here.line.push(played);
            here.line.extend(&next.line);
        }
    }
}
