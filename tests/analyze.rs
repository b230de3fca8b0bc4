//! `plyforge analyze`.

mod common;

use common::{KIWIPETE, START, corpus, plyforge, plyforge_with_input, word};
use serde_json::{Value, json};

const ENDINGS: [(&str, &str); 11] = [
    (START, "ongoing"),
    ("R3k3/8/4K3/8/8/8/8/8 b - - 100 90", "checkmate"),
    ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "stalemate"),
    ("4k3/8/8/8/8/8/8/4K3 w - - 0 1", "insufficient_material"),
    ("4k3/8/8/8/8/8/8/4KN2 w - - 0 1", "insufficient_material"),
    ("4kb2/8/8/8/8/8/8/B1B1K3 b - - 0 1", "insufficient_material"),
    ("2b1k3/8/8/8/8/8/8/2B1K3 b - - 0 1", "ongoing"),
    ("1n2k3/8/8/8/8/8/8/4K1N1 w - - 0 1", "ongoing"),
    ("4k3/8/8/8/8/8/8/1N2K1N1 w - - 0 1", "ongoing"),
    ("4k3/8/8/8/8/8/8/R3K3 b - - 99 90", "ongoing"),
    ("4k3/8/8/8/8/8/8/R3K3 b - - 100 90", "fifty_moves"),
];

fn endings() -> String {
    ENDINGS.iter().map(|(fen, _)| format!("{fen}\n")).collect()
}

fn one(arguments: &str) -> Value {
    plyforge(&format!("analyze {arguments} --format json")).exits(0).records().remove(0)
}

#[test]
fn each_way_to_end_is_told_apart() {
    let run = plyforge_with_input("analyze - --format json", endings()).exits(0);
    let records = run.records();
    assert_eq!(records.len(), ENDINGS.len());
    for (record, (fen, status)) in records.iter().zip(ENDINGS) {
        assert_eq!(record["status"], status, "{fen}");
        assert_eq!(record["cannot_force_mate"], fen.contains("1N2K1N1"), "{fen}");
    }
    let summary = run.summary();
    assert_eq!([&summary["records"], &summary["errors"], &summary["insufficient_material"]], [11, 0, 3]);
    assert!(run.stderr.contains("cpu on"), "{}", run.stderr);
}

#[test]
fn checks_pins_material_and_pawns_are_given() {
    let record = one("'4k3/3n3p/5N2/1B4P1/1b6/P7/3P4/2q1RK2 b - - 0 1' --list-moves");
    let expected = json!({
        "legal_moves": 3,
        "moves": ["e8d8", "e8f7", "e8f8"],
        "checkers": ["e1", "f6"],
        "double_check": true,
        "pinned": {"white": ["e1"], "black": ["d7"]},
        "material": {"white": 14, "black": 16},
        "balance": -2,
        "passed_pawns": {"white": ["d2", "a3"], "black": []},
        "open_files": ["b", "c", "e", "f"],
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&record[field], value, "{field}");
    }
}

#[test]
fn repetition_counts_rights_as_well_as_pieces() {
    let threefold = |moves: &str| {
        let record = one(&format!("--moves '{moves}'"));
        (record["occurrences"].as_u64().unwrap(), record["threefold_repetition"] == true)
    };
    assert_eq!(threefold("Nf3 Nf6 Ng1 Ng8"), (2, false));
    assert_eq!(threefold("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8"), (3, true));
    assert_eq!(threefold("e4 e5 Ke2 Ke7 Ke1 Ke8 Ke2 Ke7 Ke1 Ke8"), (2, false));
    assert_eq!(threefold("e4 Nf6 Nf3 Ng8 Ng1 Nf6 Nf3 Ng8 Ng1"), (3, true));
}

#[test]
fn one_position_is_drawn_and_may_come_without_quotes() {
    let text = plyforge(&format!("analyze {KIWIPETE}")).exits(0).stdout;
    assert!(text.contains("r . . . k . . r") && text.contains("legal moves 48"), "{text}");
    assert_eq!(plyforge("analyze kiwipete").exits(0).stdout, text);
}

#[test]
fn bad_input_is_reported_in_its_place() {
    let run = plyforge_with_input("analyze - --format json", format!("{START}\n8/8/8 w\n{KIWIPETE}\n")).exits(2);
    let statuses: Vec<Value> = run.records().iter().map(|record| record["status"].clone()).collect();
    assert_eq!(statuses, ["ongoing", "error", "ongoing"]);
    assert_eq!(run.summary()["errors"], 1);
    assert!(plyforge("analyze missing.epd").exits(2).stderr.contains("missing.epd"));
    assert!(plyforge("analyze - --moves e4").exits(2).stderr.contains("--moves needs one position"));
    plyforge("analyze --moves e5").exits(2);
}

#[test]
fn csv_has_a_cell_for_each_column() {
    let run = plyforge_with_input("analyze - --format csv --list-moves", endings()).exits(0);
    let mut reader = csv::Reader::from_reader(run.stdout.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!([&rows[1]["status"], &rows[1]["checkers"], &rows[1]["material_white"]], ["checkmate", "a8", "5"]);
    assert_eq!(rows[0]["moves"].split(' ').count(), 20);
}

fn assert_same_as_cpu(options: &str) {
    let input = endings().repeat(500);
    let records = |options: &str| {
        plyforge_with_input(&format!("analyze - --format json {options}"), input.clone()).exits(0).records()
    };
    assert!(records(options) == records("--backend cpu --threads 2"));
}

#[test]
fn the_reference_on_one_thread_gives_the_same() {
    assert_same_as_cpu("--backend reference --threads 1");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_gives_the_same() {
    assert_same_as_cpu("--backend gpu");
    plyforge_with_input("analyze - --backend gpu", "no position\n").exits(2);
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_facts_pass_the_full_cross_check() {
    let file = word(&corpus("mates/matetrack.epd"));
    let summary = plyforge(&format!("analyze {file} --cross-check full --format json")).exits(0).summary();
    assert_eq!([&summary["records"], &summary["ongoing"]], [6554, 6554]);
}
