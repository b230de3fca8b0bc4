//! `lint`, and reading files through the binary.

mod cases;
mod claims;
#[path = "../common/mod.rs"]
mod common;
mod corpus;

use common::*;

const NO_ROOK: &str = "4k3/8/8/8/8/8/8/4K2R w KQ - 0 1";

#[test]
fn a_clean_file_takes_a_line_that_says_how_it_was_read() {
    let run = plyforge_with_input("lint -", format!("{START} ;D1 20\n{KIWIPETE}\n")).exits(0);
    assert_eq!(run.stdout, "2 records, 0 errors, 0 warnings\n");
    assert_eq!(run.stderr, "<stdin>: read as FEN or EPD\n<stdin>: fields used: D1\n");
}

#[test]
fn the_fields_of_each_file_are_listed_after_it() {
    let folder = Folder::new();
    folder.write("a.csv", &format!("id,fen,bm,source\nx,{START},e4,book\n"));
    folder.write("b.pgn", "[Event \"e\"]\n[WhiteElo \"1\"]\n1. e4 *");
    let expected = [
        "a.csv: read as a table",
        "a.csv: fields used: id, fen, bm",
        "a.csv: fields not used: source",
        "b.pgn: read as PGN, the last position of each game",
        "b.pgn: fields used: Event",
        "b.pgn: fields not used: WhiteElo",
    ];
    assert_eq!(Vec::from_iter(folder.run("lint a.csv b.pgn").exits(0).stderr.lines()), expected);
}

#[test]
fn an_error_names_file_line_and_cause_and_points_into_the_line() {
    let run = plyforge_with_input("lint -", format!("{START}\nstartpos ;D1 2O\n{START}\n")).exits(2);
    let lines: Vec<&str> = run.stderr.lines().skip(1).collect();
    assert_eq!(lines, ["error: <stdin>:2: '2O' is not a count", "  |", "2 | startpos ;D1 2O", "  |              ^^"]);
    assert_eq!(run.stdout, "3 records, 1 error, 0 warnings\n");
}

#[test]
fn the_excerpt_of_a_long_line_is_short() {
    let padding = "x".repeat(100_000);
    let run = plyforge_with_input("lint -", format!("startpos c0 \"{padding}\"; bm e5{padding}")).exits(2);
    assert!(run.stderr.len() < 800 && run.stderr.contains("bm e5x"), "{}", run.stderr);
}

#[test]
fn files_that_are_missing_or_empty_are_errors_and_the_others_still_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("empty"), "").unwrap();
    std::fs::write(folder.path().join("good"), START).unwrap();
    let run = Run::of(command("lint missing empty . good --format json").current_dir(&folder)).exits(2);
    let statuses: Vec<_> = run.records().iter().map(|record| record["status"].clone()).collect();
    assert_eq!(statuses, ["error", "error", "error", "ok"]);
    assert!(run.stderr.contains("error: missing: cannot read") && run.stderr.contains("empty: the file has no record"));
}

#[test]
fn repeated_warnings_take_a_few_lines_unless_all_are_asked_for() {
    let suite = format!("{NO_ROOK}\n").repeat(500);
    let grouped = plyforge_with_input("lint - --format json", suite.clone()).exits(0);
    assert!(grouped.stderr.lines().count() < 10, "{}", grouped.stderr);
    assert!(grouped.stderr.contains("497 more warnings like this, of 500 in all, on lines 4-500"));
    assert!(grouped.records().iter().all(|record| record["warnings"].as_array().unwrap().len() == 1));
    assert_eq!(grouped.summary()["warnings"], 500);
    assert_eq!(plyforge_with_input("lint - --all", suite).stderr.matches("warning: ").count(), 500);
}

#[test]
fn strict_makes_a_warning_an_error() {
    let run = plyforge_with_input("lint - --strict --format json", NO_ROOK).exits(2);
    assert!(run.records()[0]["message"].as_str().unwrap().contains("castling right 'Q' dropped"));
}

#[test]
fn castling_off_the_standard_squares_follows_the_option() {
    let clean =
        |mode| plyforge_with_input(&format!("lint - --normalize --castling {mode}"), "r2k3r/8/8/8/8/8/8/4K3 b kq -");
    assert!(clean("auto").stdout.ends_with(" b ha -\n") && clean("auto").stderr.contains("--castling standard"));
    assert!(clean("standard").stdout.ends_with(" b - -\n") && clean("standard").stderr.contains("dropped"));
    assert!(clean("chess960").stdout.ends_with(" b ha -\n") && !clean("chess960").stderr.contains("warning:"));
}

#[test]
fn normalize_writes_only_epd_to_standard_output() {
    let run = plyforge_with_input("lint - --normalize", format!("{NO_ROOK} ; bm 0-0; id a\x1bb\nnonsense\n")).exits(2);
    assert_eq!(run.stdout, "4k3/8/8/8/8/8/8/4K2R w K - bm O-O; id \"a\\u{1b}b\";\n");
    let again = plyforge_with_input("lint - --strict --format json", run.stdout).exits(0);
    assert_eq!(again.records()[0]["id"], "a\x1bb");
}
