//! Making a player show the mate that it announces.

use std::ops::ControlFlow;

use plyforge_core::backend::Watch;

use super::players::Player;
use crate::chess::{Move, Position};
use crate::diagnosis::Trouble;
use crate::search::mate::cpu::{Allowance, Search, Table};
use crate::search::mate::{Answer, Limit, MAX_MOVES, Question, plies_of};
use crate::search::play::{Evaluation, Thought};

/// The prover's effort is in nodes, of about a microsecond each, so that a busy machine gives the same score.
const GLANCE: u64 = 30_000;
const ALONG_THE_LINE: u64 = 200_000;
const BEFORE_DENYING: u64 = 2_000_000;
const TABLE_BYTES: u64 = 64 << 20;
/// How often a player is asked about one position until it sees its mate again. Its table gains each time.
const TRIES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The prover has proved it, or has found no fault in a legal line to mate.
    Shown,
    Refuted,
    Lacking,
}

/// Tests the mate in `moves` that `answer` announces in `position`, with a line that is legal as far as it goes.
pub fn examine(
    position: &Position,
    answer: &Thought,
    moves: i32,
    player: &mut dyn Player,
    watch: &Watch,
) -> Result<Evidence, Trouble> {
    let memory = Allowance::new(TABLE_BYTES);
    let table = Table::new(&memory, 1);
    let mut trial =
        Trial { path: vec![*position], plies: plies_of(moves) as usize, search: Search::new(&table), watch };
    trial.extend(if answer.line.is_empty() { std::slice::from_ref(&answer.favourite) } else { &answer.line });
    // The attacker is held to its move, and the defender to all of its own.
    let start = usize::from(moves > 0);
    let mut proof = trial.prove(start, GLANCE);
    if proof.is_none() {
        if trial.complete(player)? && trial.withstands(start) {
            return Ok(Evidence::Shown);
        }
        // A poor line does not make the mate false.
        proof = trial.prove(start, BEFORE_DENYING);
    }
    Ok(proof.map_or(Evidence::Lacking, |holds| if holds { Evidence::Shown } else { Evidence::Refuted }))
}

/// Whether the prover shows, with a bounded effort, that the side to move is mated in `moves` or fewer.
pub fn is_mated_within(position: &Position, moves: usize, watch: &Watch) -> bool {
    let memory = Allowance::new(TABLE_BYTES);
    let table = Table::new(&memory, 1);
    let mut trial = Trial { path: vec![*position], plies: 2 * moves, search: Search::new(&table), watch };
    trial.prove(0, BEFORE_DENYING) == Some(true)
}

struct Trial<'a> {
    /// The positions of the line so far.
    path: Vec<Position>,
    /// The ply by which the game must be over.
    plies: usize,
    search: Search<'a>,
    watch: &'a Watch,
}

impl Trial<'_> {
    fn extend(&mut self, line: &[Move]) {
        for &played in line.iter().take(self.plies + 1 - self.path.len()) {
            self.path.push(self.path[self.path.len() - 1].after(played));
        }
    }

    /// Whether the mate is forced in time from the position at `ply` of the line.
    fn prove(&mut self, ply: usize, nodes: u64) -> Answer {
        let plies = u8::try_from(self.plies - ply).ok().filter(|&plies| plies <= 2 * MAX_MOVES)?;
        let limit = Limit::after(None, self.watch);
        self.search.answer_within(&Question { position: self.path[ply], plies }, limit, nodes)
    }

    /// Asks the player from the end of its line, until that is mate or the prover can finish it.
    fn complete(&mut self, player: &mut dyn Player) -> Result<bool, Trouble> {
        loop {
            let ply = self.path.len() - 1;
            let (end, left) = (self.path[ply], (self.plies - ply) as u64);
            if !end.has_legal_move() || left == 0 {
                return Ok(end.is_checkmate() && left.is_multiple_of(2));
            }
            if let Some(is_forced) = self.prove(ply, GLANCE) {
                return Ok(is_forced);
            }
            let is_in_time = |moves: i32| moves != 0 && plies_of(moves) <= left && plies_of(moves) % 2 == left % 2;
            let mut line = Vec::new();
            for _ in 0..TRIES {
                let Some(thought) = player.ask(&end, None, self.watch, &mut |_| ControlFlow::Continue(()))? else {
                    break;
                };
                line = vec![thought.favourite];
                if matches!(thought.evaluation, Some(Evaluation::Mate(moves)) if is_in_time(moves)) {
                    line.extend(thought.line.iter().skip(1));
                    break;
                }
            }
            if line.is_empty() {
                return Ok(false);
            }
            self.extend(&line);
        }
    }

    /// Goes back along the line, as far as the prover can follow, to look for a defence that the line passes by.
    fn withstands(&mut self, start: usize) -> bool {
        let proofs = (start..self.path.len()).rev().map(|ply| self.prove(ply, ALONG_THE_LINE));
        proofs.map_while(|proof| proof).all(|is_forced| is_forced)
    }
}
