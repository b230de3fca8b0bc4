//! Putting one question to an engine and to ourselves.

use super::compare::{WrongMove, compare};
use super::fault::{Fault, FaultKind, Trouble};
use super::generator::{Answer, Generator, Oracle, Wait};
use super::question::Question;
use crate::backend::{Stop, Watch, add_weighted};
use crate::chess::{Move, Position};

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
}

impl Mismatch {
    pub fn fault_kind(&self) -> Option<FaultKind> {
        self.nodes.as_ref().err().map(|fault| fault.kind)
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
    pub wait: Wait,
}

impl Examiner<'_> {
    pub fn ask(&mut self, question: &Question, about: u128) -> Result<Result<Answer, Fault>, Stop> {
        Trouble::sort(self.generator.ask(question, about, self.wait, self.watch))
    }

    /// None if the engine is right. The depth must be 1 or more.
    pub fn examine(&mut self, question: &Question) -> Result<Option<Mismatch>, Stop> {
        let ours = self.our_divide(question)?;
        let reply = self.ask(question, ours.nodes)?;
        Ok(self.judge(question, &ours, reply))
    }

    pub fn our_divide(&self, question: &Question) -> Result<Divide, Stop> {
        let position = question.end().position;
        let moves = position.legal_moves();
        let children: Vec<Position> = moves.iter().map(|&played| position.after(played)).collect();
        let counts = self.oracle.count(&children, question.depth - 1, self.watch)?;
        let mut nodes = 0;
        counts.iter().try_for_each(|&count| add_weighted(&mut nodes, 1, count))?;
        Ok(Divide { nodes, by_move: moves.into_iter().zip(counts).collect() })
    }

    pub fn judge(&self, question: &Question, ours: &Divide, reply: Result<Answer, Fault>) -> Option<Mismatch> {
        let (wrong, suspects, last_right) = match &reply {
            Ok(Answer { divide: Some(divide), .. }) => {
                let comparison = compare(&question.end(), divide, self.generator.style(question));
                let miscounted =
                    comparison.matched.iter().filter(|entry| question.depth > 1 && !ours.by_move.contains(entry));
                let suspects: Vec<Move> = miscounted.map(|&(played, _)| played).collect();
                if suspects.is_empty() && comparison.wrong.is_empty() {
                    return None;
                }
                let before = comparison.matched.windows(2).find(|pair| Some(&pair[1].0) == suspects.first());
                let last_right = before.map(|pair| pair[0].0);
                (Some(comparison.wrong), suspects, last_right)
            }
            Ok(answer) if answer.nodes == ours.nodes => return None,
            _ => (None, ours.by_move.iter().map(|&(played, _)| played).collect(), None),
        };
        let nodes = reply.map(|answer| answer.nodes);
        Some(Mismatch { question: question.clone(), expected: ours.nodes, nodes, wrong, suspects, last_right })
    }
}

/// Our answer to a question.
pub struct Divide {
    pub nodes: u128,
    by_move: Vec<(Move, u128)>,
}
