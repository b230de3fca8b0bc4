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
}

impl Inquiry {
    pub fn new(position: Position, max_moves: u8) -> Inquiry {
        let max_plies = 2 * max_moves.min(MAX_MOVES);
        Inquiry { stage: Stage::Seeking, tip: position, moves: by_promise(&position), plies: 0, max_plies, mate: None }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Finished | Stage::Abandoned)
    }

    /// The next questions, which all have the same number of plies.
    pub fn questions(&self) -> Vec<Question> {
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
            self.mate = Some(Mate { moves, keys: Vec::new(), line: Vec::new() });
        }
        if answers.contains(&None) {
            self.stage = Stage::Abandoned;
        } else if self.mate.is_none() {
            self.stage = if self.plies == self.max_plies { Stage::Finished } else { Stage::Seeking };
            self.plies += 1;
        } else {
            if !self.asks_about_the_tip() {
                self.play_the_best(answers)?;
            }
            self.stage = if self.plies == 0 { Stage::Finished } else { Stage::Tracing };
        }
        Ok(())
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
