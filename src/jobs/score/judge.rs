//! The rules of scoring one answer.

use plyforge_core::backend::Watch;

use super::MateFindings;
use super::mates::{self, Evidence};
use super::players::Player;
use crate::chess::{Move, Position};
use crate::diagnosis::Trouble;
use crate::input::Claims;
use crate::search::mate::plies_of;
use crate::search::play::{Evaluation, Thought};

/// A position in which the player must move, and what makes the move right.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub position: Position,
    best: &'a [Move],
    avoid: &'a [Move],
    points: &'a [(Move, u32)],
    pub mate: Option<i32>,
    is_puzzle: bool,
    /// In a puzzle that ends in mate, the moves that are left for it.
    moves_to_mate: Option<usize>,
    /// A move off the puzzle's line that the prover has shown to mate as fast.
    pub equal_mate: Option<Move>,
    /// The first move of the record's line.
    key: Option<Move>,
    /// For the mate that the player announced, if it had to be shown.
    evidence: Option<Evidence>,
}

impl Question<'_> {
    /// One for each of the solver's moves in a puzzle; otherwise one at most.
    pub fn all<'a>(position: &Position, claims: &'a Claims) -> Vec<Question<'a>> {
        let Claims { best_moves: best, avoid_moves: avoid, points, mate, is_puzzle, line, .. } = claims;
        let first = Question {
            position: *position,
            best,
            avoid,
            points,
            mate: *mate,
            is_puzzle: *is_puzzle,
            moves_to_mate: None,
            equal_mate: None,
            key: line.first().copied(),
            evidence: None,
        };
        if *is_puzzle && !line.is_empty() {
            let end = line.iter().fold(*position, |before, &played| before.after(played));
            let shown = (line.len() % 2 == 1 && end.is_checkmate()).then_some(line.len().div_ceil(2));
            let length = shown.or(mate.and_then(|moves| usize::try_from(moves).ok()));
            let mut reached = *position;
            let ask = |(index, pair): (usize, &'a [Move])| {
                let moves_to_mate = length.and_then(|length| length.checked_sub(index));
                let question = Question { position: reached, best: &pair[..1], moves_to_mate, ..first };
                reached = pair.iter().fold(reached, |before, &played| before.after(played));
                if index == 0 { question } else { Question { avoid: &[], points: &[], mate: None, ..question } }
            };
            return line.chunks(2).enumerate().map(ask).collect();
        }
        Vec::from_iter((claims.has_play() && position.has_legal_move()).then_some(first))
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
        // A problem may have a second solution, and in a puzzle every mate that is as fast is right.
        let mates_as_claimed = match self.mate_findings(answer) {
            _ if self.is_puzzle => self.position.after(played).is_checkmate() || self.equal_mate == Some(played),
            Some(mate) => mate.shortest && !mate.illegal_line && !mate.refuted && !mate.unproved,
            None => names_no_move,
        };
        self.lists(played) || mates_as_claimed
    }

    fn lists(&self, played: Move) -> bool {
        self.best.contains(&played) || self.points.contains(&(played, self.max_points()))
    }

    /// Asks for evidence of a mate that would be solved on the player's word alone, or that leaves a puzzle's line.
    pub fn test_announcement(
        &mut self,
        answer: &Thought,
        player: &mut dyn Player,
        watch: &Watch,
    ) -> Result<(), Trouble> {
        let (played, announced) = (answer.favourite, self.announced(answer));
        let is_own = self.lists(played) || self.key == Some(played) && self.mate == Some(announced);
        if self.mate.is_some() && !self.is_puzzle && !is_own && self.is_solved_by(answer) {
            self.evidence = Some(mates::examine(&self.position, answer, announced, player, watch)?);
        }
        if let Some(moves @ 2..) = self.moves_to_mate.filter(|_| !self.is_solved_by(answer)) {
            let is_as_fast = mates::is_mated_within(&self.position.after(played), moves - 1, watch);
            self.equal_mate = is_as_fast.then_some(played);
        }
        Ok(())
    }

    /// The moves to the mate; 0 for none.
    fn announced(&self, answer: &Thought) -> i32 {
        match answer.evaluation {
            _ if self.position.after(answer.favourite).is_checkmate() => 1,
            Some(Evaluation::Mate(moves)) => moves,
            _ => 0,
        }
    }

    /// None unless a mate is claimed.
    pub fn mate_findings(&self, answer: &Thought) -> Option<MateFindings> {
        let (claimed, announced) = (self.mate?, self.announced(answer));
        let found = announced != 0 && announced.signum() == claimed.signum();
        Some(MateFindings {
            found,
            shortest: found && announced.unsigned_abs() <= claimed.unsigned_abs(),
            wrong_sign: announced != 0 && !found,
            illegal_line: answer.illegal_move.is_some() || announced != 0 && self.belies(&answer.line, announced),
            refuted: self.evidence == Some(Evidence::Refuted),
            unproved: self.evidence == Some(Evidence::Lacking),
        })
    }

    /// Whether `line` fails to end the game at the ply that was announced. It may stop short.
    fn belies(&self, line: &[Move], announced: i32) -> bool {
        let end = line.iter().fold(self.position, |reached, &played| reached.after(played));
        match (line.len() as u64).cmp(&plies_of(announced)) {
            std::cmp::Ordering::Less => !end.has_legal_move(),
            std::cmp::Ordering::Equal => !end.is_checkmate(),
            std::cmp::Ordering::Greater => true,
        }
    }
}
