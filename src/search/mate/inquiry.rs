//! From yes-or-no answers to the shortest mate, its keys and its line.

use plyforge_core::backend::Stop;

use super::question::{Answer, MAX_MOVES, Question};
use crate::chess::{Move, Position, Role};
use crate::notation::fen;

/// Up to this many plies, a position is asked about as a whole. Beyond, each move is, so that threads can share them.
const ASKED_WHOLE: u8 = 5;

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
        /// The length of a mate that is proved, though there may be a shorter one.
        at_most: Option<i32>,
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
    /// Its moves, once they are asked about.
    moves: Vec<Move>,
    plies: u8,
    max_plies: u8,
    /// The plies of a mate that is proved, though perhaps not the shortest.
    at_most: Option<u8>,
    mate: Option<Mate>,
    /// Someone's solution: each move, and the position after it.
    solution: Vec<(Move, Position)>,
    /// How many of its moves are known to be sound.
    proofread: usize,
}

impl Inquiry {
    pub fn new(position: Position, max_moves: u8) -> Inquiry {
        Inquiry {
            stage: Stage::Seeking,
            tip: position,
            moves: Vec::new(),
            plies: 0,
            max_plies: 2 * max_moves.min(MAX_MOVES),
            at_most: None,
            mate: None,
            solution: Vec::new(),
            proofread: 0,
        }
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

    /// The plies of the mate that the next questions look for, as long as none is known to be the shortest.
    pub fn seeks(&self) -> Option<u8> {
        (self.stage == Stage::Seeking && self.at_most != Some(self.plies)).then_some(self.plies)
    }

    /// The plies of the shortest mate that is proved so far.
    pub fn at_most(&self) -> Option<u8> {
        self.at_most
    }

    /// The mate, once its keys and line are known.
    pub fn mate(&self) -> Option<&Mate> {
        self.mate.as_ref().filter(|_| self.stage == Stage::Finished)
    }

    /// Takes a proof from elsewhere that mate is forced within `plies`. The other side then has none, and
    /// questions about that need no answers.
    pub fn learn(&mut self, plies: u8) -> Result<(), Stop> {
        if plies < self.plies || self.at_most.is_some_and(|known| known % 2 != plies % 2) {
            return Err(self.contradiction());
        }
        self.at_most = Some(plies);
        Ok(())
    }

    /// The answer that makes the questions after it needless, if one does.
    pub fn suffices(&self) -> Option<bool> {
        let is_past_the_keys = self.mate.as_ref().is_some_and(|mate| !mate.line.is_empty());
        (self.stage == Stage::Tracing && is_past_the_keys).then(|| self.test_of_a_best_move().1)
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

    /// Takes the answers to [`Inquiry::questions`]. A missing one that was needed ends the inquiry.
    pub fn absorb(&mut self, mut answers: &[Answer]) -> Result<(), Stop> {
        if let Some(enough) = self.suffices().and_then(|best| answers.iter().position(|&answer| answer == Some(best))) {
            answers = &answers[..=enough];
        }
        if self.stage == Stage::Seeking && answers.contains(&Some(true)) {
            self.learn(self.plies)?;
            let moves = length(self.plies);
            self.mate = Some(Mate { moves, keys: Vec::new(), line: Vec::new(), solution: Solution::Sound });
        }
        if let (Stage::Proofreading, Some(mate)) = (self.stage, &mut self.mate) {
            mate.solution = match answers {
                [Some(true)] => Solution::Sound,
                [Some(false)] => Solution::WrongAt(self.proofread),
                _ => Solution::Unchecked,
            };
            self.proofread_from(self.proofread + 1);
        } else if answers.contains(&None) && !self.is_about_the_loser() {
            self.stage = Stage::Abandoned;
        } else if self.mate.is_none() {
            self.seek_further()?;
        } else {
            if !self.asks_about_the_tip() {
                self.play_the_best(answers)?;
            }
            self.stage = Stage::Tracing;
            self.list_moves();
            if let Some(mate) = self.mate.as_ref().filter(|_| self.plies == 0) {
                let shared = mate.line.iter().zip(&self.solution).take_while(|(ours, theirs)| **ours == theirs.0);
                self.proofread_from(shared.count());
            }
        }
        Ok(())
    }

    fn is_about_the_loser(&self) -> bool {
        self.stage == Stage::Seeking && self.at_most.is_some_and(|plies| plies % 2 != self.plies % 2)
    }

    fn seek_further(&mut self) -> Result<(), Stop> {
        if self.at_most == Some(self.plies) {
            return Err(self.contradiction());
        }
        self.stage = if self.plies == self.max_plies { Stage::Finished } else { Stage::Seeking };
        self.plies += 1;
        self.plies += u8::from(self.is_about_the_loser());
        if !self.is_over() && !self.asks_about_the_tip() {
            self.list_moves();
        }
        Ok(())
    }

    /// The likeliest keys leave the fewest replies. After the keys, the first best move in the alphabet is enough.
    fn list_moves(&mut self) {
        self.moves = self.tip.legal_moves().to_vec();
        if self.stage == Stage::Seeking {
            self.moves.sort_by_cached_key(|&played| self.tip.after(played).count_legal_moves());
        } else {
            self.moves.sort_unstable_by_key(|&played| alphabetical(played));
        }
    }

    fn contradiction(&self) -> Stop {
        Stop::Device(format!("the backend contradicts itself on {}", fen::write(&self.tip)))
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
        let proven =
            self.mate.map(|mate| mate.moves).or((self.at_most == Some(self.plies)).then(|| length(self.plies)));
        let moves_tried = proven.map_or(self.plies.div_ceil(2), |moves| moves.unsigned_abs() as u8);
        Finding::Unknown { none_within: moves_tried.saturating_sub(1), proven, at_most: self.at_most.map(length) }
    }

    /// One defence that holds shows that the side to move is not mated; there is no need to try all.
    fn asks_about_the_tip(&self) -> bool {
        self.stage == Stage::Seeking && (self.plies.is_multiple_of(2) || self.plies <= ASKED_WHOLE)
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
            return Err(self.contradiction());
        };
        if mate.line.is_empty() {
            mate.keys = best;
        }
        mate.line.push(first);
        self.tip = self.tip.after(first);
        self.plies -= 1;
        Ok(())
    }
}

/// In moves, negative when the side to move is mated.
fn length(plies: u8) -> i32 {
    i32::from(plies.div_ceil(2)) * if plies % 2 == 1 { 1 } else { -1 }
}

/// The order of the moves' UCI names, with castling as king-takes-rook.
pub(super) fn alphabetical(played: Move) -> impl Ord {
    let Move { from, to, .. } = played;
    (from.file(), from.rank(), to.file(), to.rank(), played.promotion().map(Role::letter))
}
