//! The rules of scoring, with the built-in search as the player.

use serde_json::json;

use crate::common::{plyforge, plyforge_with_input};
use crate::{BACK_RANK, FORK, OPENING, TWO_ROOKS, column, score};

#[test]
fn best_moves_and_moves_to_avoid_are_scored_under_every_limit() {
    let suite = format!("{FORK} bm Nc7+;\n{FORK} bm Nf6+ Nb6;\n{FORK} am Nc7+;\n{FORK} am e4;\n{OPENING}\n");
    for limit in ["--depth 3", "--nodes 5000", "--movetime 60000 --depth 4"] {
        let run = score(limit, &suite).exits(0);
        assert_eq!(column(&run, "/status"), json!(["solved", "failed", "failed", "solved", "skipped"]), "{limit}");
        assert_eq!(column(&run, "/move"), json!(["d5c7", "d5c7", "d5c7", "d5c7", null]));
        let summary = run.summary();
        assert_eq!([&summary["records"], &summary["solved"], &summary["points"], &summary["max_points"]], [5, 2, 2, 4]);
        assert!(summary["player"].as_str().unwrap().contains("built-in") && run.stderr.contains("built-in"));
    }
}

#[test]
fn it_works_with_no_option_and_says_who_played() {
    let run = plyforge_with_input("score -", format!("{BACK_RANK} bm Ra8#; id \"rank\";")).exits(0);
    for expected in ["solved", "(rank): Ra8# (#1)", "built-in search, 100 ms", "Solved: 1 of 1"] {
        assert!(run.stdout.contains(expected), "{expected}: {run:#?}");
    }
}

#[test]
fn an_illegal_best_move_is_an_error_of_the_file() {
    let run = score("--depth 2", &format!("{FORK} bm Qh5;\n{BACK_RANK} bm Ra8;\n")).exits(2);
    assert_eq!(column(&run, "/status"), json!(["error", "solved"]));
    let summary = run.summary();
    assert_eq!([&summary["errors"], &summary["points"], &summary["max_points"]], [1, 1, 1]);
}

#[test]
fn points_are_added_up_by_theme() {
    let record = |points: &str, id: &str| format!("{FORK} c0 \"{points}\"; id \"{id}\";\n");
    let suite = record("Nc7+=10, e4=2", "STS(v1.0) Forks.001")
        + &record("e4=10, Nc7+=3", "STS(v1.0) Fork.002")
        + &record("e4=10, e3=1", "STS(v10.0) Pawns.001");
    let run = score("--depth 3", &suite).exits(0);
    assert_eq!(column(&run, "/points"), json!([10, 3, 0]));
    let themes = json!([
        {"theme": "STS(v1.0) Forks", "records": 2, "solved": 1, "points": 13, "max_points": 20},
        {"theme": "STS(v10.0) Pawns", "records": 1, "solved": 0, "points": 0, "max_points": 10},
    ]);
    assert_eq!(run.summary()["themes"], themes);
    assert!(run.summary().get("sts_rating").is_none());
}

#[test]
fn only_the_whole_strategic_suite_gets_a_rating() {
    let record = |index| {
        let id = format!("STS(v{}.0) Theme.{:03}", index / 100 + 1, index % 100 + 1);
        format!("{BACK_RANK} c0 \"Ra7=10, Ra8#=6\"; id \"{id}\";\n")
    };
    let rating =
        |records| score("--depth 1", &(0..records).map(record).collect::<String>()).summary()["sts_rating"].clone();
    assert_eq!(rating(1500), 2429);
    assert!(rating(1499).is_null());
}

#[test]
fn mates_are_scored_by_their_length() {
    let mated = "7k/8/6K1/8/8/8/8/R7 b - -";
    let suite = format!("{TWO_ROOKS} dm 2;\n{TWO_ROOKS} dm 1;\n{mated} bm #-1;\n{mated} bm #1;\n");
    for limit in ["--depth 3", "--nodes 5000"] {
        let run = score(limit, &suite).exits(0);
        assert_eq!(column(&run, "/status"), json!(["solved", "failed", "solved", "failed"]));
        let mates = json!({"claims": 4, "found": 3, "shortest": 2, "wrong_sign": 1, "illegal_line": 0, "refuted": 0, "unproved": 0});
        assert_eq!(run.summary()["mates"], mates);
    }
}

#[test]
fn a_puzzle_needs_all_its_moves_and_takes_any_mate() {
    let puzzle =
        |fen: &str, moves: &str| format!("abcde,{fen} 0 1,{moves},1500,80,90,100,mate,https://example.org/,\n");
    let suite = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags\n".to_owned()
        + &puzzle("3r2k1/5ppp/8/8/8/8/4RPPP/4R1K1 b - -", "d8c8 e2e8 c8e8 e1e8")
        + &puzzle("1q2k3/8/8/3N4/8/8/4P3/4K3 b - -", "b8a8 d5c7 e8d7 e2e4")
        + &puzzle("7k/5ppp/8/8/8/8/8/RR2K3 b - -", "h8g8 a1a8")
        + &puzzle("7k/5ppp/8/8/8/8/8/RR2K3 b - -", "h8g8 b1b8");
    let run = score("--depth 3", &suite).exits(0);
    assert_eq!(column(&run, "/status"), json!(["solved", "failed", "solved", "solved"]));
    assert_eq!(run.records()[1]["puzzle"], json!({"moves": 2, "found": 1, "wrong_move": "c7a8"}));
    assert_eq!(column(&run, "/points"), json!([1, 0, 1, 1]));
}

#[test]
fn perft_records_are_solved_when_their_counts_hold() {
    let suite =
        format!("{OPENING} ;D1 20 ;D2 400\n{OPENING} ;D1 20 ;D3 8903\n{OPENING} ;D9 1\n{FORK} bm Nc7+; D1 1;\n");
    let run = score("--depth 3 --max-depth 3", &suite).exits(0);
    assert_eq!(column(&run, "/status"), json!(["solved", "failed", "skipped", "failed"]));
    assert_eq!(run.records()[1]["counts"][1], json!({"depth": 3, "expected": "8903", "nodes": "8902"}));
    assert_eq!(run.summary()["points"], 1);
}

#[test]
fn min_score_takes_points_or_a_share() {
    let suite = format!("{FORK} bm Nc7+;\n{FORK} bm e4;\n");
    for (least, status) in [("1", 0), ("2", 1), ("50%", 0), ("50.1%", 1), ("101%", 2), ("half", 2)] {
        score(&format!("--depth 3 --min-score {least}"), &suite).exits(status);
    }
    assert!(score("--min-score 1%", OPENING).exits(1).stderr.contains("under --min-score"));
}

#[test]
fn a_node_budget_gives_the_same_results_on_any_number_of_threads() {
    let suite = format!("{OPENING} bm e4;\n{FORK} bm Nc7+;\n{TWO_ROOKS} dm 2;\n").repeat(3);
    let lines = |jobs| column(&score(&format!("--nodes 3000 --jobs {jobs}"), &suite).exits(0), "/pv");
    assert_eq!(lines(1), lines(3));
}

#[test]
fn misses_show_in_junit_and_csv() {
    let suite = format!("{FORK} bm e4;\n");
    let junit = plyforge_with_input("score - --depth 3 --format junit", suite.clone()).exits(0);
    assert!(junit.stdout.contains("<failure") && junit.stdout.contains("played d5c7; expected e2e4"), "{junit:#?}");
    let csv = plyforge_with_input("score - --depth 3 --format csv", suite).exits(0);
    assert!(csv.stdout.contains("failed,d5c7,0,1,"), "{csv:#?}");
}

#[test]
fn limits_that_cannot_work_are_refused() {
    for options in ["--depth 0", "--nodes 0", "--movetime 0", "--backend gpu --movetime 5", "--backend gpu"] {
        plyforge(&format!("score - {options}")).exits(2);
    }
}

#[test]
#[cfg(feature = "gpu")]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_and_cpu_play_alike() {
    let suite = format!("{FORK} bm Nc7+;\n{TWO_ROOKS} dm 2;\nnonsense\n{OPENING} bm a3;\n{OPENING}\n");
    let gpu = score("--depth 3 --backend gpu --cross-check full", &suite).exits(2);
    let cpu = score("--depth 3 --backend cpu", &suite).exits(2);
    for field in ["/status", "/move", "/evaluation"] {
        assert_eq!(column(&gpu, field), column(&cpu, field));
    }
    assert_eq!((&gpu.summary()["backend"], &gpu.summary()["solved"]), (&json!("gpu"), &json!(2)));
}
