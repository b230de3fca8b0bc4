//! Putting one question to an engine and to ourselves.

use super::compare::{MoveError, WrongMove, compare};
use super::fault::{Fault, FaultKind, Trouble};
use super::generator::{Answer, Generator, Oracle, Wait};
use super::question::Question;
use super::state::{self, WrongState};
use crate::backend::{Stop, Watch, add_weighted};
use crate::chess::{Move, Position};
use crate::notation::uci;

/// A question that the engine got wrong.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub question: Question,
    pub expected: u128,
    pub nodes: Result<u128, Fault>,
    /// Where its move list differs from ours; none if it gave no list.
    pub wrong: Option<Vec<WrongMove>>,
    /// The moves below which the fault may lie.
    pub suspects: Vec<Move>,
    /// The move that the engine counted just before the first of `suspects`.
    pub last_right: Option<Move>,
    /// Whether it gave the first of `suspects` the count of that move, as a table would that confuses the two.
    pub is_copied: bool,
    /// Only where the count is right.
    pub state: Option<WrongState>,
}

impl Mismatch {
    pub fn fault_kind(&self) -> Option<FaultKind> {
        self.nodes.as_ref().err().map(|fault| fault.kind)
    }

    pub(super) fn flaw(&self) -> Option<state::Flaw> {
        self.state.as_ref().map(|state| state.flaw)
    }

    /// Whether the engine counted too many; none if it gave no count.
    pub fn is_surplus(&self) -> Option<bool> {
        self.nodes.as_ref().ok().map(|&nodes| nodes > self.expected)
    }
}

pub struct Examiner<'a> {
    pub generator: &'a mut dyn Generator,
    pub oracle: &'a dyn Oracle,
    pub watch: &'a Watch,
    pub(super) wait: Wait,
    /// The mismatch whose trail is followed. A wrong count is not left for a wrong state, nor one state for another.
    pub(super) trail: Option<Option<state::Flaw>>,
    /// Whether each question goes to a new process.
    pub(super) restarts: bool,
}

impl<'a> Examiner<'a> {
    pub fn new(generator: &'a mut dyn Generator, oracle: &'a dyn Oracle, watch: &'a Watch) -> Examiner<'a> {
        Examiner { generator, oracle, watch, wait: Wait::Full, trail: None, restarts: false }
    }

    pub(super) fn ask(&mut self, question: &Question, about: u128) -> Result<Result<Answer, Fault>, Stop> {
        if self.restarts {
            self.generator.restart();
        }
        Trouble::sort(self.generator.ask(question, about, self.wait, self.watch))
    }

    /// None if the engine is right. The depth must be 1 or more.
    pub fn examine(&mut self, question: &Question) -> Result<Option<Mismatch>, Stop> {
        Ok(self.count(question)?.err().map(|mismatch| *mismatch))
    }

    /// The same, with the count if the engine is right.
    pub fn count(&mut self, question: &Question) -> Result<Result<u128, Box<Mismatch>>, Stop> {
        let ours = self.our_divide(question)?;
        let reply = self.ask(question, ours.nodes)?;
        let lists_fewer =
            matches!(&reply, Ok(Answer { divide: Some(divide), .. }) if divide.len() < ours.by_move.len());
        let mut found = self.judge(question, &ours, reply);
        if found.is_none() && self.trail != Some(None) {
            found = state::examine(self.generator, question, self.watch)?.map(|state| Mismatch {
                question: question.clone(),
                expected: ours.nodes,
                nodes: Ok(ours.nodes),
                wrong: None,
                suspects: Vec::new(),
                last_right: None,
                is_copied: false,
                state: Some(state),
            });
        }
        if found.is_none() && lists_fewer && question.depth > 1 {
            // It may leave a move with a count of 0 out of its divide, but not out of its list.
            found = self.examine(&question.at_depth(1))?;
        }
        let is_on_trail = |found: &Mismatch| self.trail.is_none_or(|trail| trail == found.flaw());
        Ok(found.filter(is_on_trail).map_or(Ok(ours.nodes), |found| Err(Box::new(found))))
    }

    fn our_divide(&self, question: &Question) -> Result<Divide, Stop> {
        let position = question.end().position;
        let moves = position.legal_moves();
        let children: Vec<Position> = moves.iter().map(|&played| position.after(played)).collect();
        let counts = self.oracle.count(&children, question.depth - 1, self.watch)?;
        let mut nodes = 0;
        counts.iter().try_for_each(|&count| add_weighted(&mut nodes, 1, count))?;
        Ok(Divide { nodes, by_move: moves.into_iter().zip(counts).collect() })
    }

    fn judge(&self, question: &Question, ours: &Divide, reply: Result<Answer, Fault>) -> Option<Mismatch> {
        let mut is_copied = false;
        let (wrong, suspects, last_right) = match &reply {
            Ok(Answer { divide: Some(divide), .. }) => {
                let style = self.generator.style(question);
                let mut comparison = compare(&question.end(), divide, style);
                let leads_nowhere =
                    |text| ours.by_move.iter().any(|&(played, nodes)| nodes == 0 && uci::write(played, style) == text);
                comparison
                    .wrong
                    .retain(|wrong| wrong.error != MoveError::Missing || !leads_nowhere(wrong.text.clone()));
                let miscounted =
                    comparison.matched.iter().filter(|entry| question.depth > 1 && !ours.by_move.contains(entry));
                let suspects: Vec<Move> = miscounted.map(|&(played, _)| played).collect();
                if suspects.is_empty() && comparison.wrong.is_empty() {
                    return None;
                }
                let before = comparison.matched.windows(2).find(|pair| Some(&pair[1].0) == suspects.first());
                is_copied = before.is_some_and(|pair| pair[0].1 == pair[1].1 && pair[0].0.to == pair[1].0.to);
                let last_right = before.map(|pair| pair[0].0);
                (Some(comparison.wrong), suspects, last_right)
            }
            Ok(answer) if answer.nodes == ours.nodes => return None,
            _ => (None, ours.by_move.iter().map(|&(played, _)| played).collect(), None),
        };
        let nodes = reply.map(|answer| answer.nodes);
        Some(Mismatch {
            question: question.clone(),
            expected: ours.nodes,
            nodes,
            wrong,
            suspects,
            last_right,
            is_copied,
            state: None,
        })
    }
}

/// Our answer to a question.
struct Divide {
    nodes: u128,
    by_move: Vec<(Move, u128)>,
}
