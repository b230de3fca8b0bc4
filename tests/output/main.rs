//! The formats, and where results go.

#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "parquet")]
mod parquet;
mod replacing;
mod stored;
mod streams;

use common::*;
use serde_json::json;

const HOSTILE: &str = "=1+1, <b>&\"x\" \x1b[31m\u{9b}";

/// A record with a hostile id, and one that cannot be read.
fn suite() -> String {
    format!("4k3/8/8/8/8/8/8/4K3 w K - id \"{}\";\n{START} bm <\x07>\n", HOSTILE.replace('"', "\\\""))
}

fn has_controls(text: &str) -> bool {
    text.contains(|c: char| c.is_control() && c != '\n')
}

#[test]
fn json_has_a_record_for_each_and_then_a_summary() {
    let run = plyforge_with_input("lint - --format json", suite()).exits(2);
    let warning = "castling right 'K' dropped: its king or rook is not in place";
    let first = json!({"type": "record", "format_version": 1, "file": "<stdin>", "line": 1, "id": HOSTILE,
        "fen": "4k3/8/8/8/8/8/8/4K3 w - - 0 1", "warnings": [warning], "status": "ok"});
    assert_eq!(run.records()[0], first);
    assert_eq!((&run.records()[1]["status"], &run.records()[1]["fen"]), (&json!("error"), &json!(START)));
    let summary =
        json!({"type": "summary", "format_version": 1, "records": 2, "errors": 1, "warnings": 1, "complete": true});
    assert_eq!(run.summary(), summary);
    assert!(!has_controls(&run.stdout) && !has_controls(&run.stderr), "{run:?}");
}

#[test]
fn csv_keeps_text_from_becoming_a_formula() {
    let run = plyforge_with_input("lint - --format csv", suite()).exits(2);
    let mut reader = csv::Reader::from_reader(run.stdout.as_bytes());
    assert_eq!(reader.headers().unwrap(), vec!["file", "line", "id", "fen", "status", "epd", "warnings", "message"]);
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(&rows[0][2], "'=1+1, <b>&\"x\" \\u{1b}[31m\\u{9b}");
    assert_eq!((rows.len(), &rows[0][4], &rows[1][4]), (2, "ok", "error"));
    assert!(rows[1][7].contains("is not a move") && !has_controls(&run.stdout));
}

#[test]
fn csv_of_a_result_from_no_file_has_only_its_own_columns() {
    let run = plyforge("perft -d 1 --divide --format csv --backend reference").exits(0);
    assert!(run.stdout.starts_with("fen,depth,move,nodes,") && run.stdout.lines().count() == 22, "{}", run.stdout);
}

#[test]
fn junit_is_well_formed_whatever_the_text() {
    let run = plyforge_with_input("lint - --format junit", suite()).exits(2);
    let document = roxmltree::Document::parse(&run.stdout).unwrap();
    let named = |tag: &'static str| document.descendants().filter(move |node| node.has_tag_name(tag));
    let totals = named("testsuite").next().unwrap();
    assert_eq!(["tests", "failures", "errors"].map(|name| totals.attribute(name).unwrap()), ["2", "0", "1"]);
    let name = named("testcase").next().unwrap().attribute("name").unwrap();
    assert_eq!(name, "<stdin>:1 (=1+1, <b>&\"x\" \\u{1b}[31m\\u{9b})");
    assert_eq!((named("testcase").count(), named("error").count(), named("b").count()), (2, 1, 0));
}

#[test]
fn colour_follows_the_environment() {
    let stderr = |variables: &[(&str, &str)]| {
        Run::of(command("lint -").env_clear().envs(variables.iter().copied()).write_stdin("8/8/8/8 w - -")).stderr
    };
    assert!(stderr(&[("CLICOLOR_FORCE", "1")]).contains('\x1b'));
    assert!(!stderr(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\x1b'));
    assert!(!stderr(&[]).contains('\x1b'));
}

#[test]
fn an_output_that_cannot_be_written_fails_before_the_work() {
    let folder = tempfile::tempdir().unwrap();
    let run = Run::of(command("perft -d 30 --output missing/out.json").current_dir(&folder)).exits(2);
    assert!(run.stderr.contains("cannot write missing/out.json"), "{run:?}");
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let suite = folder.path().join("suite.epd");
    std::fs::write(&suite, START).unwrap();
    let run = Run::of(command("lint --normalize suite.epd --output ./suite.epd").current_dir(&folder)).exits(2);
    assert!(run.stderr.contains("would overwrite the input"), "{run:?}");
    assert_eq!(std::fs::read_to_string(suite).unwrap(), START);
}
