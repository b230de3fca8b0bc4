//! `plyforge analyze`.

mod common;

use common::{BINARY, Folder, KIWIPETE, START, corpus, plyforge, plyforge_with_input, word};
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

const GAME: &str = "[White \"A\"]\n[WhiteElo \"1500\"]\n[Result \"0-1\"]\n
    1. f3 { [%eval -0.5] [%clk 0:03:00] } e5 { [%eval -0.62] [%clk\n0:02:59.5] } (1... e6 { [%clk 0:00:01] })
    2. g4 {-M2/9 0.1s} Qh4# { [%eval #-1] } 0-1\n";

#[test]
fn the_positions_of_a_game_have_its_moves_clocks_and_evaluations() {
    let run = plyforge_with_input("analyze - --pgn-positions all --keep WhiteElo --format json", GAME).exits(0);
    let fields = |it: &Value| json!([it["ply"], it["played"], it["clock"], it["played_cp"], it["played_mate"]]);
    let expected = [
        json!([0, "f2f3", 180.0, -50, null]),
        json!([1, "e7e5", 179.5, 62, null]),
        json!([2, "g2g4", null, null, -1]),
        json!([3, "d8h4", null, null, 1]),
        json!([4, null, null, null, null]),
    ];
    assert_eq!(Vec::from_iter(run.records().iter().map(fields)), expected);
    assert!(run.records().iter().all(|it| it["result"] == "0-1" && it["input"] == json!({"WhiteElo": 1500})));
}

#[test]
fn a_game_takes_one_line_of_text() {
    let text = plyforge_with_input("analyze -", GAME.repeat(3)).exits(0).stdout;
    assert!(text.lines().count() == 4 && text.starts_with("<stdin>:1 (A): checkmate;"), "{text}");
}

#[test]
fn an_engine_that_plays_no_move_leaves_no_label() {
    let engine = shell_words::quote(&format!("{} uci", shell_words::quote(BINARY))).into_owned();
    let run = plyforge(&format!("analyze kiwipete --engine {engine} --format json")).exits(1);
    assert_eq!(json!([run.records()[0]["best"], run.summary()["faults"]]), json!([null, 1]));
}

#[test]
fn a_player_labels_each_position_and_a_run_is_resumed() {
    let folder = Folder::new();
    folder.write("game.pgn", GAME);
    let line = |depth| format!("analyze game.pgn --pgn-positions all --depth {depth} --resume run.json");
    let stored = |depth| folder.run(&format!("{} --format json --output run.json", line(depth))).exits(0).stderr;
    assert!(stored(2).contains("0 of 5 labels"));
    let lines: Vec<Value> = folder.read("run.json").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let label = |it: &Value| json!([it["best"], it["cp"], it["mate"], it["pv"]]);
    assert_eq!(
        [label(&lines[3]), label(&lines[4])],
        [json!(["d8h4", null, 1, ["d8h4"]]), json!([null, null, null, []])]
    );
    assert!(lines[0]["cp"].is_i64());

    folder.write("run.json", &folder.read("run.json").split_inclusive('\n').take(2).collect::<String>());
    assert!(stored(2).contains("2 of 5 labels"));
    let table = folder.run(&format!("{} --format csv", line(2))).exits(0);
    assert!(table.stderr.contains("5 of 5 labels") && table.stdout.contains(",1,d8h4,,1,d8h4,"), "{table:?}");
    assert!(stored(1).contains("0 of 5 labels"));
    folder.run("analyze game.pgn --format json --output run.json").exits(2);
}

#[test]
fn labels_are_a_suite_for_score() {
    let labels = plyforge_with_input("analyze - --pgn-positions all --depth 2 --keep all --format csv", GAME).exits(0);
    assert_eq!(plyforge_with_input("score - --depth 2 --format json", labels.stdout).exits(0).summary()["solved"], 4);
}

#[test]
#[ignore = "needs Stockfish; run scripts/test"]
fn real_engine_gives_a_row_for_each_of_several_lines() {
    let engine =
        ["/usr/games/stockfish", "stockfish"][usize::from(!std::path::Path::new("/usr/games/stockfish").exists())];
    let run = plyforge(&format!("analyze kiwipete --engine {engine} --depth 4 --multipv 3 --format csv")).exits(0);
    let mut reader = csv::Reader::from_reader(run.stdout.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["multipv"])), ["1", "2", "3"]);
    assert!(rows.is_sorted_by_key(|row| -row["cp"].parse::<i32>().unwrap()) && rows[0]["best"] != rows[1]["best"]);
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
