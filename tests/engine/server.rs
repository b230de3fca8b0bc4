//! `uci`.

use crate::common::{BINARY, KIWIPETE, plyforge, plyforge_with_input};

#[test]
fn it_counts_from_a_fen_and_moves() {
    let commands = format!(
        "uci\r\nisready\r\nsetoption name Threads value 3\r\nsetoption name Hash value 64\r\nposition fen {KIWIPETE}\r\ngo perft 4\r\nposition startpos moves e2e4\r\ngo perft 2"
    );
    let run = plyforge_with_input("uci", commands).exits(0);
    assert!(run.stderr.contains("3 threads"), "{run:?}");
    for expected in ["uciok\nreadyok\n", "\n\nNodes searched: 4085603\n\n", "e7e5: 29\n", "Nodes searched: 600\n"] {
        assert!(run.stdout.contains(expected), "{expected}\n{}", run.stdout);
    }
}

#[test]
fn a_refused_command_shows_in_the_exit_status() {
    let run =
        plyforge_with_input("uci", b"\xff\xfe\nposition startpos moves e2e5\ngo perft 1\ngo perft 999\n".to_vec())
            .exits(2);
    assert!(run.stdout.contains("'e2e5' is not a legal move") && !run.stdout.contains("Nodes"), "{run:#?}");
}

#[test]
fn it_passes_our_own_test_of_engines() {
    let engine = shell_words::join([BINARY, "uci", "--backend", "reference"]);
    let run = plyforge(&format!("verify --max-nodes 2000 --format json --engine {}", shell_words::quote(&engine)));
    let summary = run.exits(0).summary();
    assert!(summary["passed"] == summary["records"] && summary["covered"]["clocks"] == summary["passed"], "{summary}");
}
