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
pub struct Hearing<'a> {
    pub backends: [&'a mut dyn Backend; 2],
    pub checker: &'static str,
    pub watch: Watch,
}

impl Hearing<'_> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{BackendChoice, Config, Counter, Counts, CrossCheck, Description};
    use crate::chess::MoveKind;

    /// Forgets en passant, and offers every result two plies deep as a sample.
    struct Forgetful;

    fn forgetful_perft(position: &Position, depth: u8, audit: &Audit) -> Result<u128, Stop> {
        if depth == 0 {
            return Ok(1);
        }
        let moves = position.legal_moves().into_iter().filter(|played| played.kind != MoveKind::EnPassant);
        let nodes =
            moves.map(|played| forgetful_perft(&position.after(played), depth - 1, audit)).sum::<Result<_, _>>()?;
        if depth == 2 && audit.enabled {
            audit.check(&position.into(), 2, nodes)?;
        }
        Ok(nodes)
    }

    impl Backend for Forgetful {
        fn description(&self) -> Description {
            Description { backend: "forgetful".to_owned(), device: String::new(), software: false }
        }

        fn count(&mut self, trees: &[Tree], _: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
            let count = |tree: &Tree| {
                (0..=tree.depth).map(|ply| forgetful_perft(&tree.roots[0].position.unpack(), ply, audit)).collect()
            };
            trees.iter().map(count).collect()
        }

        fn stats(&mut self, tree: &Tree, watch: &Watch, _: &Audit) -> Result<Stats, Stop> {
            let mut reference = crate::backend::plain::ReferenceBackend::open(&Config::default())?;
            Ok(Stats { en_passant: 0, ..Stats::ask(&mut reference, tree, watch)? })
        }
    }

    fn counter(cross_check: CrossCheck) -> Counter {
        Counter::around(Box::new(Forgetful), &Config { backend: BackendChoice::Cpu, cross_check, ..Config::default() })
    }

    fn disagreement<T: Debug>(result: Result<T, Stop>) -> Disagreement {
        let Err(Stop::Disagreement(found)) = result else { panic!("not caught: {result:?}") };
        assert!(fen::position(&found.fen).en_passant().is_some(), "{found}");
        *found
    }

    #[test]
    fn a_wrong_count_is_caught_and_narrowed_to_one_ply() {
        let trees = [Tree::of(&fen::position("position3"), 4)];
        for cross_check in [CrossCheck::Sample, CrossCheck::Full] {
            let found = disagreement(counter(cross_check).count(&trees, &Watch::default()));
            assert_eq!((found.what.as_str(), found.backend.as_str()), ("perft 1", "forgetful"));
            assert_eq!(found.answer.parse::<u32>().unwrap() + 1, found.checked_answer.parse::<u32>().unwrap());
        }
        assert!(counter(CrossCheck::Off).count(&trees, &Watch::default()).is_ok());
    }

    #[test]
    fn a_second_opinion_that_differs_is_a_disagreement() {
        let (position, watch) = (fen::position("position3"), Watch::default());
        let mut counter = counter(CrossCheck::Off);
        assert_eq!(counter.confirm(&position, 2, 191, &watch).unwrap(), Some("reference"));
        assert_eq!(disagreement(counter.confirm(&position, 3, 2810, &watch)).what, "perft 1");
    }

    #[test]
    fn wrong_statistics_are_caught_and_narrowed_to_one_ply() {
        let found =
            disagreement(counter(CrossCheck::Full).stats(&Tree::of(&fen::position("position3"), 3), &Watch::default()));
        assert_eq!(found.what, "the statistics at depth 1");
    }
}
