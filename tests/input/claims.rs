//! What the commands make of games, puzzles and the Wiki's columns.

use serde_json::json;

use crate::common::*;

const PUZZLE: &str = "[Event \"Back rank\"]\n[FEN \"6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\"]\n\n1. Ra8# 1-0\n";

fn table(captures: u32) -> String {
    format!("fen,depth,nodes,Captures,Checks\nstartpos,3,8902,{captures},12\n")
}

#[test]
fn verify_names_the_column_that_differs() {
    let run = plyforge_with_input("verify -", table(999)).exits(1);
    assert!(run.stdout.contains("depth 3, captures: expected 999, counted 34 (-965)"), "{}", run.stdout);
    assert!(run.stdout.contains("(reference) agrees") && !run.stdout.contains("checks:"), "{}", run.stdout);
    assert!(
        plyforge_with_input("verify - --format csv", table(999))
            .exits(1)
            .stdout
            .contains(",3,999,34,reference,captures,")
    );
    assert_eq!(plyforge_with_input("verify - --format json", table(34)).exits(0).summary()["stats_checked"], 2);
    plyforge_with_input("verify - --max-depth 2", table(999) + "startpos,2,400,0,0").exits(0);
}

#[test]
fn the_columns_of_our_own_output_are_claims() {
    let stats = plyforge("perft kiwipete --depth 3 --stats --format json").exits(0).stdout;
    let verified = plyforge_with_input("verify - --format json", stats).exits(0);
    assert_eq!(verified.summary()["stats_checked"], 16);
    let wrong = verified.stdout.replace(r#""expected":"17102""#, r#""expected":"17103""#);
    assert!(plyforge_with_input("verify -", wrong).exits(1).stdout.contains("captures: expected 17103"));
}

#[test]
fn the_library_reports_a_column_as_a_failure() {
    let mut counter = plyforge::Counter::new(&plyforge::Options::default()).unwrap();
    let report = counter.verify(table(34) + "startpos,3,8902,34,13").unwrap();
    let [failure] = &report.failures[..] else { panic!("{report:?}") };
    assert_eq!((failure.column.as_deref(), failure.expected, failure.nodes), (Some("checks"), 13, 12));
    assert!(!report.holds());
}

#[test]
fn an_earlier_pass_does_not_cover_a_column_that_it_did_not_check() {
    let folder = tempfile::tempdir().unwrap();
    let resume = |suite: String, status| {
        std::fs::write(folder.path().join("suite.csv"), suite).unwrap();
        Run::of(command("verify suite.csv --format json --resume run.json --output run.json").current_dir(&folder))
            .exits(status);
        let run = std::fs::read_to_string(folder.path().join("run.json")).unwrap();
        serde_json::from_str::<serde_json::Value>(run.lines().last().unwrap()).unwrap()["resumed"].clone()
    };
    assert_eq!(resume("fen,depth,nodes\nstartpos,3,8902".to_owned(), 0), 0);
    assert_eq!(resume(table(999), 1), 0);
    assert_eq!(resume(table(34), 0), 0);
    assert_eq!(resume(table(34), 0), 1);
}

#[test]
fn a_player_neither_passes_nor_fails_on_a_wrong_column() {
    let engine = format!("verify - --engine {}", shell_words::quote(&format!("{} uci", shell_words::quote(BINARY))));
    for command in ["score - --depth 1", &engine] {
        let run = plyforge_with_input(&format!("{command} --format json"), table(999) + "startpos,2,400,0,0").exits(2);
        assert!(run.records()[0]["message"].as_str().unwrap().contains("the file is wrong at depth 3, captures"));
        assert!(["solved", "pass"].contains(&run.records()[1]["status"].as_str().unwrap()));
    }
}

#[test]
fn analyze_sees_the_repetitions_of_a_game() {
    let games = "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 *\n1. e4 *\n";
    let records = plyforge_with_input("analyze - --format json", games).exits(0).records();
    let seen: Vec<_> = records.iter().map(|it| json!([it["occurrences"], it["threefold_repetition"]])).collect();
    assert_eq!(seen, [json!([3, true]), json!([1, false])]);
    assert_eq!(plyforge_with_input("analyze - --pgn-positions all --format json", games).summary()["records"], 11);
}

#[test]
fn score_and_mate_take_a_set_up_game_as_a_puzzle() {
    assert_eq!(plyforge_with_input("score - --depth 2 --format json", PUZZLE).exits(0).summary()["solved"], 1);
    let record = plyforge_with_input("mate - --max-moves 2 --format json", PUZZLE).exits(0).records().remove(0);
    assert_eq!(json!([record["id"], record["claimed"], record["claim"]]), json!(["Back rank", 1, "holds"]));
    let false_key = PUZZLE.replace("Back rank", "Mate in one").replace("Ra8#", "Ra7");
    assert_eq!(
        plyforge_with_input("mate - --max-moves 2 --format json", false_key).exits(1).records()[0]["claim"],
        "wrong_key"
    );
    assert_eq!(plyforge_with_input("analyze - --format json", PUZZLE).exits(0).records()[0]["status"], "checkmate");
}
