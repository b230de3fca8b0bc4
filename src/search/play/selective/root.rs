//! Iterative deepening with aspiration windows.

use std::time::Instant;

use plyforge_core::backend::{Stop, Watch};

use super::searcher::{Frame, Searcher};
use crate::chess::{MAX_DEPTH, Move, Position};
use crate::search::play::key;
use crate::search::play::order::{capture_rank, gain};
use crate::search::play::thought::{INFINITE, MATE, MATE_BOUND, Thought};

impl Searcher {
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
            value = self.aspiration_search(root, &mut moves, value, &mut |thought| {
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
        Ok(Some(self.with_statistics(answer)))
    }

    fn with_statistics(&self, thought: Thought) -> Thought {
        Thought { nodes: Some(self.nodes), seconds: self.started.elapsed().as_secs_f64(), ..thought }
    }

    /// Searches in a window round `guess`, and widens it until the value lies inside.
    fn aspiration_search(
        &mut self,
        root: &Position,
        moves: &mut [Move],
        guess: i32,
        found: &mut dyn FnMut(Thought),
    ) -> i32 {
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
                found(self.with_statistics(Thought::of_search(
                    played,
                    &self.frames[1].line,
                    value,
                    self.root_depth as u8,
                )));
            }
            if value >= beta {
                break;
            }
        }
        best
    }
}
