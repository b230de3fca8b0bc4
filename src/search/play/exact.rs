//! Alpha-beta to a fixed depth. It prunes nothing that could change the value.

use std::time::Instant;

use plyforge_core::backend::{Stop, Watch};

use super::key;
use super::order::{Ranked, capture_rank, gain};
use super::thought::{INFINITE, Thought};
use super::tree::ExactNode;
use crate::chess::{Move, Position};

/// The value of `root`, and the first of its legal moves that has it; none if the game is over.
/// `on_thought` hears the result of each depth on the way.
pub fn search(
    root: &Position,
    depth: u8,
    watch: &Watch,
    on_thought: &mut dyn FnMut(&Thought),
) -> Result<Option<Thought>, Stop> {
    let started = Instant::now();
    let hints = vec![None; 1 << (2 * u32::from(depth) + 6).min(20)];
    let mut search = Search { watch, path: vec![*root], hints, cutoffs: vec![0; 2 * 64 * 64], nodes: 0 };
    let mut moves: Vec<(usize, Move)> = root.legal_moves().into_iter().enumerate().collect();
    let mut answer = None;
    for depth in (1..=depth).take_while(|_| root.has_legal_move()) {
        let found = search.root(root, &mut moves, depth)?;
        let thought = Thought { nodes: Some(search.nodes), seconds: started.elapsed().as_secs_f64(), ..found };
        on_thought(answer.insert(thought));
    }
    Ok(answer)
}

struct Search<'a> {
    watch: &'a Watch,
    path: Vec<Position>,
    /// By key, the move that was best last time. It only orders moves, so collisions do no harm.
    hints: Vec<Option<Move>>,
    /// By side and squares, how often a move has refuted another.
    cutoffs: Vec<u16>,
    nodes: u64,
}

impl Search<'_> {
    /// Brings the best of `moves` to the front. Each comes with its place among the legal moves.
    fn root(&mut self, root: &Position, moves: &mut [(usize, Move)], depth: u8) -> Result<Thought, Stop> {
        let (mut best, mut replies) = (-INFINITE, Vec::new());
        for index in 0..moves.len() {
            let (place, played) = moves[index];
            // An earlier move wins a tie.
            let alpha = best - i32::from(place < moves[0].0);
            let mut line = Vec::new();
            let value = -self.value(&root.after(played), played, i32::from(depth) - 1, -INFINITE, -alpha, &mut line)?;
            if value > alpha {
                (best, replies) = (value, line);
                moves[..=index].rotate_right(1);
            }
        }
        replies.reverse();
        Ok(Thought::of_search(moves[0].1, &replies, best, depth))
    }

    /// `line` gets the best play from here, last move first, if the value lies inside the window.
    fn value(
        &mut self,
        position: &Position,
        last: Move,
        depth: i32,
        alpha: i32,
        beta: i32,
        line: &mut Vec<Move>,
    ) -> Result<i32, Stop> {
        self.watch.check()?;
        self.nodes += 1;
        let mut children = Ranked::default();
        let mut best = ExactNode { position, path: &self.path, last_target: last.to, depth }.open(&mut children);
        if best >= beta || children.moves.is_empty() {
            return Ok(best);
        }
        let slot = (depth > 0).then(|| key::of(position) as usize % self.hints.len());
        let counter = |played: Move| (position.turn().index() * 64 + played.from.index()) * 64 + played.to.index();
        children.rank(|played| match gain(position, played) {
            _ if slot.is_some_and(|slot| self.hints[slot] == Some(played)) => i32::MAX,
            0 => self.cutoffs[counter(played)].into(),
            gain => i32::from(u16::MAX) + capture_rank(gain, played),
        });

        self.path.push(*position);
        while let Some(played) = children.take_best() {
            let (floor, mut replies) = (alpha.max(best), Vec::new());
            let value = -self.value(&position.after(played), played, depth - 1, -beta, -floor, &mut replies)?;
            best = best.max(value);
            if let Some(slot) = slot.filter(|_| value > floor) {
                self.hints[slot] = Some(played);
            }
            if value >= beta {
                let count = &mut self.cutoffs[counter(played)];
                *count = count.saturating_add(depth.max(0).pow(2) as u16);
                break;
            }
            if value > floor {
                replies.push(played);
                *line = replies;
            }
        }
        self.path.pop();
        Ok(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::random;
    use crate::notation::fen;
    use crate::search::play::Evaluation;

    fn minimax(path: &mut Vec<Position>, played: Move, depth: i32) -> i32 {
        let position = path.last().unwrap().after(played);
        let mut children = Ranked::default();
        let own = ExactNode { position: &position, path, last_target: played.to, depth }.open(&mut children);
        path.push(position);
        let best = children.moves.iter().map(|&reply| -minimax(path, reply, depth - 1)).fold(own, i32::max);
        path.pop();
        best
    }

    fn answer(position: &Position, depth: u8) -> Option<Thought> {
        search(position, depth, &Watch::default(), &mut |_| {}).unwrap()
    }

    #[test]
    fn pruning_changes_neither_value_nor_move() {
        for (position, depth) in random::assorted(8).step_by(7).zip([1, 2].into_iter().cycle()).take(120) {
            let valued = |&played: &Move| (played, -minimax(&mut vec![position], played, i32::from(depth) - 1));
            let best = position.legal_moves().iter().map(valued).min_by_key(|&(_, value)| -value);
            let expected = best.map(|(played, value)| (played, Some(Evaluation::of_value(value))));
            let found = answer(&position, depth).map(|thought| (thought.favourite, thought.evaluation));
            assert_eq!(found, expected, "{}", fen::write(&position));
        }
    }

    #[test]
    fn a_leaf_is_not_judged_in_mid_exchange() {
        let thought = answer(&fen::position("4k3/8/2p5/3p4/8/8/3Q4/4K3 w - - 0 1"), 1).unwrap();
        assert_ne!(thought.favourite.to.to_string(), "d5");
    }
}
