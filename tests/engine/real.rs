//! Debian's engines.

use std::path::PathBuf;

use crate::common::{Run, command, plyforge, plyforge_with_input, word};

fn installed(name: &str) -> String {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut files = std::env::split_paths(&path).chain([PathBuf::from("/usr/games")]).map(|folder| folder.join(name));
    word(&files.find(|file| file.is_file()).unwrap_or_else(|| panic!("{name} is not installed")))
}

#[test]
#[ignore = "needs Debian's chess engines"]
fn real_engine_counts_are_cleared_by_the_built_in_suite() {
    for name in ["stockfish", "ethereal-chess", "fairy-stockfish"] {
        let summary =
            plyforge(&format!("verify --max-nodes 1e5 --format json --engine {}", installed(name))).exits(0).summary();
        assert!(summary["passed"] == summary["records"] && summary["covered"]["chess960"].is_u64(), "{name}");
    }
}

#[test]
#[ignore = "needs Debian's chess engines"]
fn real_engine_counts_match_a_generated_suite() {
    let suite = plyforge("generate --random 100 --seed 3 --variant double-chess960 --depth 3").exits(0).stdout;
    plyforge_with_input(&format!("verify - --engine {}", installed("stockfish")), suite).exits(0);
}

#[test]
#[ignore = "needs Debian's chess engines"]
fn real_engine_output_is_what_our_uci_prints() {
    let commands = "position startpos moves e2e4 e7e5 g1f3 g8f6 f1c4 f8c5\ngo perft 3\nquit\n";
    let sorted = |text: &str| {
        let mut lines: Vec<String> =
            text.lines().skip(1).filter(|line| !line.starts_with("info")).map(str::to_owned).collect();
        lines.sort();
        lines
    };
    let theirs = assert_cmd::Command::new(installed("stockfish")).write_stdin(commands).output().unwrap().stdout;
    assert_eq!(
        sorted(&plyforge_with_input("uci", commands).exits(0).stdout),
        sorted(&String::from_utf8(theirs).unwrap())
    );
}

#[test]
#[ignore = "needs Debian's chess engines"]
fn real_engine_of_the_xboard_protocol_counts_and_plays() {
    // It keeps what it learns in the home folder.
    let home = tempfile::tempdir().unwrap();
    let run = |line: &str, input: &str| {
        let mut command = command(&format!("{line} --format json --engine {}", installed("sjeng")));
        Run::of(command.env("HOME", home.path()).write_stdin(input)).exits(0)
    };
    let summary = run("verify --max-nodes 3000", "").summary();
    assert_eq!((&summary["passed"], &summary["protocol"]), (&summary["records"], &"xboard".into()));
    let fork = run("score - --depth 4", "r3k3/7p/8/3N4/8/8/7P/4K3 w - - bm Nc7+;");
    assert_eq!(fork.records()[0]["status"], "solved", "{fork:#?}");
}

#[test]
#[ignore = "needs Debian's chess engines"]
fn real_engine_conforms() {
    plyforge(&format!("conform --engine {}", installed("stockfish"))).exits(0);
}
