//! `bisect`.

use serde_json::{Value, json};

use crate::common::{KIWIPETE, plyforge};
use crate::{faulty, pieces};

const RANK_PIN: &str = "8/8/8/K2pP2r/8/8/8/7k w - d6 0 1";

fn differs(arguments: &str, engine: &str) -> Value {
    let record = plyforge(&format!("bisect {arguments} --format json {}", faulty(engine))).exits(1).records().remove(0);
    assert_eq!(record["status"], "differ");
    record
}

#[test]
fn a_sound_engine_agrees() {
    let run = plyforge(&format!("bisect kiwipete -d 3 --format json {}", faulty(""))).exits(0);
    let record = &run.records()[0];
    assert_eq!(
        (&record["status"], &record["nodes"], &record["fen"]),
        (&json!("agree"), &json!("97862"), &json!(KIWIPETE))
    );
}

#[test]
fn the_path_leads_to_the_position_and_the_command_reproduces_the_fault() {
    let record = differs("kiwipete -d 4", "--fault right-after-capture");
    assert_eq!((&record["cause"], &record["kind"]), (&json!("make"), &json!("castling")));
    let path: Vec<&str> = record["path"].as_array().unwrap().iter().map(|played| played.as_str().unwrap()).collect();
    let reached = plyforge(&format!("perft kiwipete --moves '{}' -d 1 --format json", path.join(" "))).exits(0);
    assert_eq!(reached.records()[0]["fen"], record["fen"]);
    assert_eq!(pieces(&record["minimal"]["asked"]["fen"]), 4);

    let command = record["minimal"]["reproduce"].as_str().unwrap().strip_prefix("plyforge ").unwrap();
    let again = plyforge(&format!("{command} --format json")).exits(1).records().remove(0);
    assert_eq!((&again["title"], &again["extra"]), (&record["title"], &record["extra"]));
}

#[test]
fn an_en_passant_square_reaches_the_engine_even_when_the_capture_is_illegal() {
    let record = differs(&format!("'{RANK_PIN}' -d 1"), "--fault en-passant-rank");
    assert_eq!(
        (&record["fen"], &record["extra"], &record["missing"]),
        (&json!(RANK_PIN), &json!(["e5d6"]), &json!([]))
    );
}

#[test]
fn every_dialect_gives_the_same_moves() {
    for dialect in ["stockfish", "bare", "divide", "no-total", "perftree"] {
        let record = differs("position4 -d 3", &format!("--dialect {dialect} --fault underpromotion"));
        assert_eq!((&record["cause"], &record["kind"]), (&json!("generation"), &json!("promotion")), "{dialect}");
        let missing = record["missing"].as_array().unwrap();
        assert!(!missing.is_empty() && missing.iter().all(|text| text.as_str().unwrap().ends_with('b')), "{record:#}");
    }
}

#[test]
fn moves_that_totals_only_suggest_are_not_stated_as_fact() {
    let record = differs("position3 -d 3", "--dialect bare-strict --fault en-passant-rank");
    assert_eq!(
        (&record["guessed"], &record["extra"], &record["kind"]),
        (&json!(true), &json!([]), &json!("en_passant"))
    );
}

#[test]
fn moves_are_sent_as_the_engine_spells_them() {
    let moves = "'d7c8q d8c8 O-O'";
    plyforge(&format!("bisect position5 --moves {moves} -d 2 {}", faulty("--dialect divide"))).exits(0);
}

#[test]
fn state_that_unmake_loses_is_told_from_generation() {
    let record = differs("kiwipete -d 3", "--dialect divide --fault unmake-rights");
    assert_eq!((&record["cause"], &record["kind"]), (&json!("unmake"), &json!("castling")));
    assert!(
        record["minimal"]["last_right"].is_string() && record["minimal"]["miscounted"][0].is_string(),
        "{record:#}"
    );
}

#[test]
fn the_text_shows_the_board_and_what_to_do() {
    let run = plyforge(&format!("bisect position3 -d 3 {}", faulty("--fault en-passant-rank"))).exits(1);
    for expected in
        ["a b c d e f g h", "FEN:", "Path:       e2e4", "Extra:      f4e3", "go perft 1", "Reproduce:  plyforge"]
    {
        assert!(run.stdout.contains(expected), "{expected}\n{}", run.stdout);
    }
}

#[test]
fn bad_usage_is_refused() {
    let chess960 = "'4k3/8/8/8/8/8/8/5K1R w H - 0 1'";
    for (line, expected) in [
        ("bisect -d 2".to_owned(), "--engine"),
        (format!("bisect -d 0 {}", faulty("")), "from 1 to"),
        (format!("bisect -d 2 --protocol divide {}", faulty("")), "--protocol divide"),
        (format!("bisect {chess960} -d 2 {}", faulty("--dialect no-total")), "UCI_Chess960"),
    ] {
        let run = plyforge(&line).exits(2);
        assert!(run.stderr.contains(expected), "{run:#?}");
    }
}

#[test]
fn a_missing_engine_is_refused() {
    assert!(plyforge("bisect -d 2 --engine no-such-engine-anywhere").exits(2).stderr.contains("cannot start"));
}
