//! From a disagreement between two backends to the smallest position that shows it.

use std::fmt::Debug;

use super::{Audit, Backend, Disagreement, Stats, Stop, Tree, Watch};
use crate::chess::Position;
use crate::notation::fen;

/// What two backends say about one position at one depth.
struct Dispute<T> {
    position: Position,
    depth: u8,
    answers: [T; 2],
}

/// An answer that a backend can be asked for.
pub trait Answer: PartialEq + Debug + Sized {
    const QUESTION: &'static str;

    fn ask(backend: &mut dyn Backend, tree: &Tree, watch: &Watch) -> Result<Self, Stop>;
}

impl Answer for u128 {
    const QUESTION: &'static str = "perft";

    fn ask(backend: &mut dyn Backend, tree: &Tree, watch: &Watch) -> Result<u128, Stop> {
        Ok(backend.count(std::slice::from_ref(tree), watch, &Audit::new(false))?[0][usize::from(tree.depth)])
    }
}

impl Answer for Stats {
    const QUESTION: &'static str = "the statistics at depth";

    fn ask(backend: &mut dyn Backend, tree: &Tree, watch: &Watch) -> Result<Stats, Stop> {
        backend.stats(tree, watch, &Audit::new(false))
    }
}

/// A backend, the one that checks it, and the checker's name.
pub struct Comparison<'a> {
    pub backends: [&'a mut dyn Backend; 2],
    pub checker: &'static str,
    pub watch: Watch,
}

impl Comparison<'_> {
    /// Narrows two different `answers` for `tree`. A fault that shows only in the whole tree, as one
    /// in merging may, is reported for its root.
    pub fn narrow<T: Answer>(&mut self, tree: &Tree, answers: [T; 2]) -> Stop {
        let position = tree.roots.first().map_or_else(Position::start, |root| root.position.unpack());
        self.try_narrow::<T>(tree).unwrap_or_else(|| self.report(&Dispute { position, depth: tree.depth, answers }))
    }

    /// The smallest disagreement within `tree`; none if the fault does not repeat.
    pub fn try_narrow<T: Answer>(&mut self, tree: &Tree) -> Option<Stop> {
        let mut dispute =
            tree.roots.iter().find_map(|root| self.shallowest::<T>(root.position.unpack(), tree.depth))?;
        loop {
            let Dispute { position, depth, .. } = dispute;
            match position.legal_moves().iter().find_map(|&played| self.shallowest(position.after(played), depth - 1)) {
                Some(smaller) => dispute = smaller,
                None => return Some(self.report(&dispute)),
            }
        }
    }

    /// The least depth, up to `limit`, at which the two differ. A backend that stops settles nothing.
    fn shallowest<T: Answer>(&mut self, position: Position, limit: u8) -> Option<Dispute<T>> {
        (1..=limit).find_map(|depth| {
            let tree = Tree::of(&position, depth);
            let [one, other] = self.backends.each_mut().map(|backend| T::ask(*backend, &tree, &self.watch).ok());
            let answers = [one?, other?];
            (answers[0] != answers[1]).then_some(Dispute { position, depth, answers })
        })
    }

    fn report<T: Answer>(&self, dispute: &Dispute<T>) -> Stop {
        Stop::Disagreement(Box::new(Disagreement {
            fen: fen::write(&dispute.position),
            what: format!("{} {}", T::QUESTION, dispute.depth),
            backend: self.backends[0].description().backend,
            answer: format!("{:?}", dispute.answers[0]),
            checker: self.checker,
            checked_answer: format!("{:?}", dispute.answers[1]),
        }))
    }
}
