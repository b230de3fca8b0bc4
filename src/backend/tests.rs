//! The cross-check, round a backend that counts wrongly.

use std::fmt::Debug;

use plyforge_core::backend::plain::ReferenceBackend;
use plyforge_core::backend::*;

use super::{BackendChoice, Config, Counter, CrossCheck};
use crate::chess::{MoveKind, Position};
use crate::notation::fen;

/// Forgets en passant, and offers every result two plies deep as a sample.
struct Forgetful;

fn forgetful_perft(position: &Position, depth: u8, audit: &Audit) -> Result<u128, Stop> {
    if depth == 0 {
        return Ok(1);
    }
    let moves = position.legal_moves().into_iter().filter(|played| played.kind != MoveKind::EnPassant);
    let nodes = moves.map(|played| forgetful_perft(&position.after(played), depth - 1, audit)).sum::<Result<_, _>>()?;
    if depth == 2 && audit.is_enabled() {
        audit.check(&position.into(), 2, nodes)?;
    }
    Ok(nodes)
}

impl Backend for Forgetful {
    fn description(&self) -> Description {
        Description { backend: "forgetful".to_owned(), device: String::new(), software: false }
    }

    fn answer(&mut self, query: Query, watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        let plies = 0..=query.depth;
        if query.metric == Metric::Kinds {
            let right = ReferenceBackend::open(&Config::default().host())?.answer(query, watch, audit)?;
            let forget = |ply| Stats { en_passant: 0, ..Stats::at(&right[0], ply) }.columns();
            return Ok(vec![plies.flat_map(forget).collect()]);
        }
        let root = query.roots.unpacked()?[0][0].position.unpack();
        Ok(vec![plies.map(|ply| forgetful_perft(&root, ply, audit)).collect::<Result<_, _>>()?])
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
