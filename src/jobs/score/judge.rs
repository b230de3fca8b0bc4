//! The rules of scoring one answer.

use std::time::Duration;

use super::MateFindings;
use crate::backend::Watch;
use crate::chess::{Move, Position};
use crate::input::Claims;
use crate::search::mate::{self, Limit};
use crate::search::play::{Evaluation, Thought};

/// Longer mates are taken on the player's word; the prover needs about 10 ms for one this long.
const LONGEST_PROOF: u8 = 5;
const PROOF_TIME: Duration = Duration::from_secs(2);

/// A position in which the player must move, and what makes the move right.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub position: Position,
    best: &'a [Move],
    avoid: &'a [Move],
    points: &'a [(Move, u32)],
    pub mate: Option<i32>,
    is_puzzle: bool,
    /// A move whose announced mate the prover has shown not to exist.
    refuted: Option<Move>,
}

impl Question<'_> {
    /// One for each of the solver's moves in a puzzle; otherwise one at most.
    pub fn all<'a>(position: &Position, claims: &'a Claims) -> Vec<Question<'a>> {
        let Claims { best_moves: best, avoid_moves: avoid, points, mate, is_puzzle, line, .. } = claims;
        let first =
            Question { position: *position, best, avoid, points, mate: *mate, is_puzzle: *is_puzzle, refuted: None };
        if *is_puzzle && !line.is_empty() {
            let mut reached = *position;
            let ask = |(index, pair): (usize, &'a [Move])| {
                let question = Question { position: reached, best: &pair[..1], ..first };
                reached = pair.iter().fold(reached, |before, &played| before.after(played));
                if index == 0 { question } else { Question { avoid: &[], points: &[], mate: None, ..question } }
            };
            return line.chunks(2).enumerate().map(ask).collect();
        }
        let has_claim = !best.is_empty() || !avoid.is_empty() || !points.is_empty() || mate.is_some();
        Vec::from_iter((has_claim && position.has_legal_move()).then_some(first))
    }

    pub fn max_points(&self) -> u32 {
        self.points.iter().map(|&(_, points)| points).max().unwrap_or(1)
    }

    pub fn points_for(&self, answer: &Thought) -> u32 {
        let listed = self.points.iter().find(|(played, _)| *played == answer.favourite);
        listed.map_or(if self.is_solved_by(answer) { self.max_points() } else { 0 }, |&(_, points)| points)
    }

    pub fn is_solved_by(&self, answer: &Thought) -> bool {
        let played = answer.favourite;
        if self.avoid.contains(&played) {
            return false;
        }
        let names_no_move = self.best.is_empty() && self.points.is_empty();
        // A problem may have a second solution, and in a puzzle every mate in one is right.
        let mates_as_claimed = match self.mate_findings(answer) {
            _ if self.is_puzzle => self.position.after(played).is_checkmate(),
            Some(mate) => mate.shortest && !mate.illegal_line && !mate.refuted,
            None => names_no_move,
        };
        self.lists(played) || mates_as_claimed
    }

    fn lists(&self, played: Move) -> bool {
        self.best.contains(&played) || self.points.contains(&(played, self.max_points()))
    }

    /// Puts the mate prover on an answer that would be solved on the player's word alone.
    pub fn test_announcement(&mut self, answer: &Thought, watch: &Watch) {
        let played = answer.favourite;
        let Some(Evaluation::Mate(announced)) = answer.evaluation else { return };
        let Some(moves) = u8::try_from(announced).ok().filter(|moves| (1..=LONGEST_PROOF).contains(moves)) else {
            return;
        };
        if self.mate.is_some() && !self.lists(played) && self.is_solved_by(answer) {
            let proof = mate::is_key(&self.position, played, moves, Limit::after(Some(PROOF_TIME), watch));
            self.refuted = (proof == Some(false)).then_some(played);
        }
    }

    /// None unless a mate is claimed.
    pub fn mate_findings(&self, answer: &Thought) -> Option<MateFindings> {
        let claimed = self.mate?;
        let announced = match answer.evaluation {
            _ if self.position.after(answer.favourite).is_checkmate() => 1,
            Some(Evaluation::Mate(moves)) => moves,
            _ => 0,
        };
        let found = announced != 0 && announced.signum() == claimed.signum();
        Some(MateFindings {
            found,
            shortest: found && announced.unsigned_abs() <= claimed.unsigned_abs(),
            wrong_sign: announced != 0 && !found,
            illegal_line: answer.illegal_move.is_some() || announced != 0 && self.belies(&answer.line, announced),
            refuted: self.refuted == Some(answer.favourite),
        })
    }

    /// Whether `line` fails to end the game at the ply that was announced. It may stop short.
    fn belies(&self, line: &[Move], announced: i32) -> bool {
        let plies = 2 * u64::from(announced.unsigned_abs()) - u64::from(announced > 0);
        let end = line.iter().fold(self.position, |reached, &played| reached.after(played));
        match (line.len() as u64).cmp(&plies) {
            std::cmp::Ordering::Less => !end.has_legal_move(),
            std::cmp::Ordering::Equal => !end.is_checkmate(),
            std::cmp::Ordering::Greater => true,
        }
    }
}
