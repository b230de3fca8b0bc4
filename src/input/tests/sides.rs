//! Whose move begins a puzzle, and whom a score favours.

use super::*;
use crate::chess::Color;

/// White is to move, and nobody is mated.
fn puzzle(moves: &str, result: &str) -> String {
    format!("[FEN \"r3k3/8/8/8/8/8/8/R3K3 w - - 0 1\"]\n{moves} {result}\n")
}

fn solving() -> ReadOptions {
    ReadOptions { purpose: Purpose::Solving, ..ReadOptions::default() }
}

/// A letter for each record: the side that must solve it, in capitals with a warning, or `?` for an error.
fn solvers(text: &str, options: ReadOptions) -> String {
    let letter = |Entry { source, content }: &Entry| match content.as_ref().map(|record| record.position.turn()) {
        Err(_) => '?',
        Ok(turn) => ['w', 'W', 'b', 'B'][2 * usize::from(turn == Color::Black) + source.warnings.len().min(1)],
    };
    read_as(text, options).iter().map(letter).collect()
}

const ODD: &str = "1. Kd1 Kd8 2. Kc1";
const EVEN: &str = "1. Kd1 Kd8";

#[test]
fn results_outweigh_lengths_and_lengths_need_numbers() {
    for (text, expected) in [
        (puzzle(ODD, "0-1") + &puzzle(EVEN, "0-1") + &puzzle(ODD, "*"), "bbb"),
        (puzzle(EVEN, "1-0") + &puzzle(EVEN, "*"), "ww"),
        (puzzle(ODD, "*"), "w"),
        (puzzle(EVEN, "*").repeat(5), "bbbbb"),
        (puzzle(EVEN, "1-0") + &puzzle(EVEN, "0-1").repeat(9), "Bbbbbbbbbb"),
    ] {
        assert_eq!(solvers(&text, solving()), expected, "{text}");
    }
}

#[test]
fn mixed_evidence_ends_the_file_and_the_flag_settles_it() {
    for text in [
        puzzle(ODD, "1-0") + &puzzle(EVEN, "0-1"),
        puzzle(ODD, "*") + &puzzle(EVEN, "*"),
        puzzle(ODD, "0-1").repeat(2),
        puzzle(EVEN, "*").repeat(2),
    ] {
        let [only] = &read_as(&text, solving())[..] else { panic!("{text}") };
        assert!(only.content.as_ref().unwrap_err().message.contains("--first-move opponent"));
        assert_eq!(solvers(&text, ReadOptions { first_move: Some(FirstMove::Solver), ..solving() }), "ww");
        assert_eq!(solvers(&text, ReadOptions { first_move: Some(FirstMove::Opponent), ..solving() }), "bb");
        // Nothing depends on it where the games are no puzzles.
        assert!(read(&text).iter().all(|entry| entry.content.is_ok()));
    }
}

#[test]
fn a_puzzle_whose_solver_would_be_mated_is_an_error() {
    let mates = "[FEN \"6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\"] 1. Ra8# *\n".repeat(9);
    let mated = "[FEN \"6k1/5ppp/8/8/8/8/8/R3K3 b - - 0 1\"] 1... Kh8 2. Ra8# *\n";
    assert_eq!(solvers(&(mates + mated), solving()), "wwwwwwwww?");
}

#[test]
fn a_score_is_turned_by_the_lines_or_the_names_and_is_otherwise_asked_about() {
    const FEN: &str = "r3k3/8/8/8/8/8/5PPP/6K1 b - -";
    let mates = |text: String, options| {
        Vec::from_iter(read_as(&text, options).into_iter().map(|entry| entry.content.ok().map(|it| it.claims.mate)))
    };
    let white = ReadOptions { scores_from: Some(ScoresFrom::White), ..solving() };
    assert_eq!(mates(format!("fen,mate\n{FEN},1"), solving()), [Some(Some(1))]);
    assert_eq!(mates(format!("fen,mate,pv\n{FEN},-1,\n{FEN},-1,Ra1"), solving()), [Some(Some(1)); 2]);
    assert_eq!(mates(format!("fen,cp,mate\n@K,0,\n{FEN},,-1\n@K,0,"), solving()), [Some(None), None]);
    assert_eq!(mates(format!("fen,cp,mate\n{FEN},,-1.0"), white.clone()), [Some(Some(1))]);
    assert_eq!(mates(format!("{FEN} ce -32766;"), white), [Some(Some(1))]);
    assert_eq!(mates(format!("{FEN} ce -32763;\n{FEN} bm Ra2; ce 32766;"), solving()), [Some(Some(-2)), Some(None)]);
    // The second row is an engine's second-best line.
    let lines = format!("fen,line,knodes,cp,mate\n{FEN},a8a1,9,,-1\n{FEN},a8b8,9,,-7");
    assert_eq!(mates(lines, solving()), [Some(Some(1)), Some(None)]);
}
