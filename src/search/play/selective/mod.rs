//! The search against a clock or a node budget. It deepens iteratively, looks furthest at forcing
//! play and prunes what seems hopeless, so its values are estimates. Its mates are real.

mod node;
mod quiescence;
mod table;

use std::time::{Duration, Instant};

use super::order::{capture_rank, gain};
use super::thought::{INFINITE, MATE, MATE_BOUND};
use super::{Limits, Thought, key};
use crate::backend::{Stop, Watch};
use crate::chess::{MAX_DEPTH, Move, Position};
use table::{History, Table};

const MAX_PLY: usize = 100;
const NODES_BETWEEN_CLOCK_READS: u64 = 512;
/// Roughly; it only sizes the table.
const NODES_PER_MILLISECOND: u64 = 4000;

/// What the search keeps for each ply of the line that it is in.
#[derive(Clone, Default)]
struct Frame {
    key: u64,
    evaluation: i32,
    /// The move being searched; none for a pass.
    played: Option<Move>,
    killers: [Option<Move>; 2],
    line: Vec<Move>,
}

/// One thread's search. Each position starts afresh, so a node budget gives the same result every time.
pub struct Searcher {
    limits: Limits,
    watch: Watch,
    table: Table,
    history: History,
    frames: Vec<Frame>,
    started: Instant,
    nodes: u64,
    root_depth: i32,
    is_stopped: bool,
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

    /// None if the game is over. `on_thought` hears each new best move and each finished depth.
    pub fn search(
        &mut self,
        root: &Position,
        watch: &Watch,
        on_thought: &mut dyn FnMut(&Thought),
    ) -> Result<Option<Thought>, Stop> {
        let mut moves = root.legal_moves();
        moves.sort_by_key(|&played| -capture_rank(gain(root, played), played));
        let Some(&first) = moves.first() else { return Ok(None) };
        self.table.clear();
        self.history.clear();
        self.frames.fill(Frame { key: key::of(root), ..Frame::default() });
        (self.watch, self.started, self.nodes, self.is_stopped) = (watch.clone(), Instant::now(), 0, false);

        let (mut answer, mut value) = (Thought::bare(first, 0.0), 0);
        for depth in 1..=self.limits.depth.unwrap_or(MAX_DEPTH) {
            self.root_depth = depth.into();
            value = self.aspire(root, &mut moves, value, &mut |thought| {
                on_thought(&thought);
                answer = thought;
            });
            // Reductions can hide a shorter mate until the depth is well past this one's length.
            let is_settled = value == MATE - 1 || self.root_depth > 3 * (MATE - value.abs()) + 4;
            if self.is_stopped || is_settled {
                break;
            }
        }
        self.watch.check()?;
        Ok(Some(self.stamped(answer)))
    }

    fn stamped(&self, thought: Thought) -> Thought {
        Thought { nodes: Some(self.nodes), seconds: self.started.elapsed().as_secs_f64(), ..thought }
    }

    /// Searches in a window round `guess`, and widens it until the value lies inside.
    fn aspire(&mut self, root: &Position, moves: &mut [Move], guess: i32, found: &mut dyn FnMut(Thought)) -> i32 {
        let mut margin = if self.root_depth < 5 || guess.abs() > MATE_BOUND { 2 * INFINITE } else { 30 };
        let (mut alpha, mut beta) = (guess - margin, guess + margin);
        loop {
            let value = self.root(root, moves, alpha.max(-INFINITE), beta.min(INFINITE), found);
            if self.is_stopped || alpha < value && value < beta {
                return value;
            }
            margin = if margin > 200 { 2 * INFINITE } else { margin * 3 };
            if value <= alpha { alpha = value - margin } else { beta = value + margin }
        }
    }

    /// Brings the best of `moves` to the front.
    fn root(
        &mut self,
        root: &Position,
        moves: &mut [Move],
        alpha: i32,
        beta: i32,
        found: &mut dyn FnMut(Thought),
    ) -> i32 {
        let mut best = -INFINITE;
        for index in 0..moves.len() {
            let (played, floor) = (moves[index], alpha.max(best));
            let child = root.after(played);
            self.frames[0].played = Some(played);
            let value = self.scout(&child, 1, self.root_depth - 1, (index > 0).then_some(0), floor, beta);
            if self.is_stopped {
                break;
            }
            best = best.max(value);
            if value > floor {
                moves[..=index].rotate_right(1);
                found(self.stamped(Thought::of_search(played, &self.frames[1].line, value, self.root_depth as u8)));
            }
            if value >= beta {
                break;
            }
        }
        best
    }

    /// Counts a node, and says whether the search must end.
    #[inline]
    fn is_spent(&mut self) -> bool {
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
    fn enter(&mut self, position: &Position, ply: usize) -> bool {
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
    fn extend_line(&mut self, ply: usize, played: Move) {
        if let [here, next, ..] = &mut self.frames[ply..] {
            here.line.clear();
            here.line.push(played);
            here.line.extend(&next.line);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::random;
    use crate::notation::{fen, uci};
    use crate::search::play::{Evaluation, exact};

    fn answer(position: &Position, nodes: u64) -> Option<Thought> {
        let mut searcher = Searcher::new(Limits { nodes: Some(nodes), ..Limits::default() }, 1 << 20);
        searcher.search(position, &Watch::default(), &mut |_| {}).unwrap()
    }

    #[test]
    fn lines_are_legal_and_mates_are_real() {
        let mut mates = 0;
        for position in random::assorted(11).step_by(5).take(300) {
            let Some(thought) = answer(&position, 2000) else { continue };
            assert!(thought.nodes <= Some(2000));
            thought.line.iter().fold(position, |reached, played| {
                assert!(reached.legal_moves().contains(played), "{}", fen::write(&position));
                reached.after(*played)
            });
            if let Some(Evaluation::Mate(moves @ -1..=2)) = thought.evaluation {
                let proven = exact::search(&position, 3, &Watch::default(), &mut |_| {}).unwrap().unwrap();
                let is_real = matches!(proven.evaluation, Some(Evaluation::Mate(best)) if best * moves > 0);
                assert!(is_real, "{}", fen::write(&position));
                mates += 1;
            }
        }
        assert!(mates > 5);
    }

    #[test]
    fn both_searches_know_the_draws() {
        for (why, text, saving_move) in [
            ("stalemate", "k7/2Q5/8/r7/8/8/PP6/KB6 b - - 0 1", Some("a5a2")),
            ("material", "8/8/8/3k4/8/8/1r6/K6n w - - 0 1", Some("a1b2")),
            ("repetition", "6k1/6p1/8/7Q/8/8/qrr3PP/7K w - - 0 1", Some("h5e8")),
            ("fifty moves", "8/8/8/3k4/8/8/2r5/K7 w - - 99 90", None),
        ] {
            let position = fen::position(text);
            let fixed = exact::search(&position, 6, &Watch::default(), &mut |_| {}).unwrap();
            for thought in [fixed.unwrap(), answer(&position, 50_000).unwrap()] {
                assert_eq!(thought.evaluation, Some(Evaluation::Cp(0)), "{why}");
                assert!(saving_move.is_none_or(|text| uci::find(&position, text) == Some(thought.favourite)), "{why}");
            }
        }
    }
}
