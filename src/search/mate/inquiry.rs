//! From yes-or-no answers to the shortest mate, its keys and its line.

use super::question::{Answer, MAX_MOVES, Question};
use crate::backend::Stop;
use crate::chess::{Move, Position, Role};
use crate::notation::fen;

/// The shortest mate of a position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mate {
    /// Negative when the side to move is mated, and 0 when it is checkmated already.
    pub moves: i32,
    /// Every move that mates this fast or, for the side that is mated, holds out this long.
    pub keys: Vec<Move>,
    /// Best play by both sides. Of equally good moves it takes the first in the alphabet.
    pub line: Vec<Move>,
    /// What became of the solution that was handed in.
    pub solution: Solution,
}

/// A solution is sound if each of the attacker's moves mates in the plies that are left. Any defence may be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solution {
    Sound,
    /// The index of the first move that lets the mate go.
    WrongAt(usize),
    /// Time ran out.
    Unchecked,
}

/// What an inquiry has shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Mate(Mate),
    /// Neither side can force mate within the moves allowed.
    None,
    Unknown {
        /// Neither side can force mate in this many moves.
        none_within: u8,
        /// The length of the shortest mate, when only its keys or its line are unfinished.
        proven: Option<i32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    /// No mate is shorter than `plies`.
    Seeking,
    /// The mate from the end of the line takes exactly `plies`.
    Tracing,
    /// The mate is known, and the solution has moves that are not of its line.
    Proofreading,
    Finished,
    Abandoned,
}

/// The work on one position: ask its questions, and hand it the answers, until it is over.
#[derive(Clone, Debug)]
pub struct Inquiry {
    stage: Stage,
    /// The position at the end of the line so far.
    tip: Position,
    /// Its moves, those that leave the fewest replies first: they are the likeliest keys.
    moves: Vec<Move>,
    plies: u8,
    max_plies: u8,
    mate: Option<Mate>,
    /// Someone's solution: each move, and the position after it.
    solution: Vec<(Move, Position)>,
    /// How many of its moves are known to be sound.
    proofread: usize,
}

impl Inquiry {
    pub fn new(position: Position, max_moves: u8) -> Inquiry {
        let max_plies = 2 * max_moves.min(MAX_MOVES);
        let (moves, solution) = (by_promise(&position), Vec::new());
        Inquiry { stage: Stage::Seeking, tip: position, moves, plies: 0, max_plies, mate: None, solution, proofread: 0 }
    }

    /// Also has it check `line`, which is legal, against the mate that it finds.
    pub fn with_solution(mut self, line: &[Move]) -> Inquiry {
        for &played in line {
            let before = self.solution.last().map_or(self.tip, |&(_, position)| position);
            self.solution.push((played, before.after(played)));
        }
        self
    }

    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Finished | Stage::Abandoned)
    }

    /// The next questions, which all have the same number of plies.
    pub fn questions(&self) -> Vec<Question> {
        if let (Stage::Proofreading, Some(mate)) = (self.stage, &self.mate) {
            let plies = (mate.line.len() - self.proofread - 1) as u8;
            return vec![Question { position: self.solution[self.proofread].1, plies }];
        }
        if self.asks_about_the_tip() {
            return vec![Question { position: self.tip, plies: self.plies }];
        }
        let (plies, _) = self.test_of_a_best_move();
        self.moves.iter().map(|&played| Question { position: self.tip.after(played), plies }).collect()
    }

    /// Takes the answers to [`Inquiry::questions`]. A missing one ends the inquiry.
    pub fn absorb(&mut self, answers: &[Answer]) -> Result<(), Stop> {
        if self.stage == Stage::Seeking && answers.contains(&Some(true)) {
            let moves = i32::from(self.plies.div_ceil(2)) * if self.plies % 2 == 1 { 1 } else { -1 };
            self.mate = Some(Mate { moves, keys: Vec::new(), line: Vec::new(), solution: Solution::Sound });
        }
        if let (Stage::Proofreading, Some(mate)) = (self.stage, &mut self.mate) {
            mate.solution = match answers {
                [Some(true)] => Solution::Sound,
                [Some(false)] => Solution::WrongAt(self.proofread),
                _ => Solution::Unchecked,
            };
            self.proofread_from(self.proofread + 1);
        } else if answers.contains(&None) {
            self.stage = Stage::Abandoned;
        } else if self.mate.is_none() {
            self.stage = if self.plies == self.max_plies { Stage::Finished } else { Stage::Seeking };
            self.plies += 1;
        } else {
            if !self.asks_about_the_tip() {
                self.play_the_best(answers)?;
            }
            self.stage = Stage::Tracing;
            if let Some(mate) = self.mate.as_ref().filter(|_| self.plies == 0) {
                let shared = mate.line.iter().zip(&self.solution).take_while(|(ours, theirs)| **ours == theirs.0);
                self.proofread_from(shared.count());
            }
        }
        Ok(())
    }

    /// Goes to the attacker's next move of the solution. It is never past the mate, since the last one had to give that.
    fn proofread_from(&mut self, ply: usize) {
        let Some(mate) = &self.mate else { return };
        self.proofread = ply + usize::from(ply % 2 == mate.line.len() % 2);
        let is_open = mate.solution == Solution::Sound && self.proofread < self.solution.len().min(mate.line.len());
        self.stage = if is_open { Stage::Proofreading } else { Stage::Finished };
    }

    pub fn finding(self) -> Finding {
        if self.stage == Stage::Finished {
            return self.mate.map_or(Finding::None, Finding::Mate);
        }
        let proven = self.mate.map(|mate| mate.moves);
        let moves_tried = proven.map_or(self.plies.div_ceil(2), |moves| moves.unsigned_abs() as u8);
        Finding::Unknown { none_within: moves_tried.saturating_sub(1), proven }
    }

    /// One defence that holds shows that the side to move is not mated; there is no need to try all.
    fn asks_about_the_tip(&self) -> bool {
        self.stage == Stage::Seeking && self.plies.is_multiple_of(2)
    }

    /// The plies to ask about after each move, and the answer that marks the best moves.
    fn test_of_a_best_move(&self) -> (u8, bool) {
        let is_defence_with_a_choice = self.plies.is_multiple_of(2) && self.plies > 2;
        if is_defence_with_a_choice { (self.plies - 3, false) } else { (self.plies - 1, true) }
    }

    fn play_the_best(&mut self, answers: &[Answer]) -> Result<(), Stop> {
        let (_, wanted) = self.test_of_a_best_move();
        let marked = self.moves.iter().zip(answers).filter(|&(_, &answer)| answer == Some(wanted));
        let mut best: Vec<Move> = marked.map(|(&played, _)| played).collect();
        best.sort_unstable_by_key(|&played| alphabetical(played));
        let (Some(&first), Some(mate)) = (best.first(), &mut self.mate) else {
            return Err(Stop::Device(format!("the backend contradicts itself on {}", fen::write(&self.tip))));
        };
        if mate.line.is_empty() {
            mate.keys = best;
        }
        mate.line.push(first);
        self.tip = self.tip.after(first);
        self.moves = self.tip.legal_moves().to_vec();
        self.plies -= 1;
        Ok(())
    }
}

fn by_promise(position: &Position) -> Vec<Move> {
    let mut moves = position.legal_moves().to_vec();
    moves.sort_by_cached_key(|&played| position.after(played).count_legal_moves());
    moves
}

/// The order of the moves' UCI names, with castling as king-takes-rook.
fn alphabetical(played: Move) -> impl Ord {
    let Move { from, to, .. } = played;
    (from.file(), from.rank(), to.file(), to.rank(), played.promotion().map(Role::letter))
}
