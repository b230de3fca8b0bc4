use plyforge_core::backend::Stop;

use super::*;
use crate::backend::{BackendChoice, Config, CrossCheck};
use crate::chess::{Position, random};
use crate::notation::fen;

fn positions() -> Vec<Position> {
    let sparse = [
        "4k3/8/8/8/8/8/8/1N2K1N1 w - - 0 1",
        "4k3/8/8/8/8/8/8/1N2K1N1 b - - 0 1",
        "1n2k3/8/8/8/8/8/8/4K1N1 w - - 0 1",
        "4kb2/8/8/8/8/8/8/2B1K3 b - - 0 1",
        "2b1k3/8/8/8/8/8/8/2B1K3 b - - 0 1",
        "4k3/8/8/8/8/8/8/4K3 w - - 100 90",
        "R3k3/8/4K3/8/8/8/8/8 b - - 100 90",
        "4k3/8/4K3/8/8/8/8/R7 b - - 100 90",
        "kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1",
    ];
    sparse.into_iter().map(fen::position).chain(random::assorted(70).take(20_000)).collect()
}

fn finder(backend: BackendChoice, cross_check: CrossCheck) -> Finder {
    Finder::open(&Config { backend, cross_check, ..Config::default() }).unwrap()
}

fn assert_matches_the_reference(backend: BackendChoice) {
    let positions = positions();
    let found = finder(backend, CrossCheck::Off).facts(&positions).unwrap();
    assert_eq!(found.len(), positions.len());
    for (position, facts) in positions.iter().zip(found) {
        assert_eq!(facts, plain::facts(position), "{}", fen::write(position));
        assert_eq!(facts.status(position.halfmove_clock()) == crate::chess::Status::Checkmate, position.is_checkmate());
    }
}

#[test]
fn bitboards_match_the_reference() {
    assert_matches_the_reference(BackendChoice::Cpu);
}

#[test]
#[cfg(feature = "gpu")]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_facts_match_the_reference() {
    assert_matches_the_reference(BackendChoice::Gpu);
}

#[test]
fn the_cross_check_catches_a_wrong_fact() {
    let positions = [Position::start(); 3];
    let right = Facts::of(&positions[0]);
    let wrong = Facts { legal_moves: 21, ..right };
    let check = |mode, facts: [Facts; 3]| finder(BackendChoice::Cpu, mode).check(&positions, &facts);
    assert!(matches!(check(CrossCheck::Full, [right, right, wrong]), Err(Stop::Disagreement(_))));
    assert!(matches!(check(CrossCheck::Sample, [wrong, right, right]), Err(Stop::Disagreement(_))));
    assert!(check(CrossCheck::Full, [right; 3]).is_ok() && check(CrossCheck::Off, [wrong; 3]).is_ok());
}
