//! Scoring engines, played by shell scripts.

use serde_json::json;
use tempfile::TempDir;

use crate::common::{Run, word};
use crate::{BACK_RANK, FORK, OPENING, TWO_ROOKS, column, score};

/// An engine that runs a given script on `go`, with the last position in `$fen`, and logs its input.
struct Scripted(TempDir);

impl Scripted {
    fn new(on_go: &str) -> Scripted {
        let folder = TempDir::new().unwrap();
        let script = format!(
            "while read -r line; do echo \"$line\" >> {log}; case $line in
               uci) echo 'id name Scripted 1'; echo uciok;;
               isready) echo readyok;;
               position*) fen=${{line#position fen }};;
               go*) {on_go};;
               quit) exit;;
             esac; done",
            log = word(&folder.path().join("log"))
        );
        std::fs::write(folder.path().join("engine.sh"), script).unwrap();
        Scripted(folder)
    }

    fn saying(lines: &[&str]) -> Scripted {
        Scripted::new(&format!("printf '%s\\n' {}", shell_words::join(lines)))
    }

    fn score(&self, options: &str, suite: &str) -> Run {
        let command = format!("sh {}", word(&self.0.path().join("engine.sh")));
        score(&format!("--engine {} {options}", shell_words::quote(&command)), suite)
    }

    fn heard(&self) -> Vec<String> {
        std::fs::read_to_string(self.0.path().join("log")).unwrap().lines().map(str::to_owned).collect()
    }
}

#[test]
fn each_position_is_a_new_game_with_the_limits_given() {
    let engine = Scripted::saying(&["bestmove d5c7"]);
    let run =
        engine.score("--depth 7 --nodes 1e3 --movetime 50", &format!("{FORK} bm Nc7 +;\n{FORK} bm e4;\n")).exits(0);
    assert_eq!(column(&run, "/status"), json!(["solved", "failed"]));
    assert_eq!(run.summary()["player"], "Scripted 1");
    let game = ["ucinewgame", "isready", &format!("position fen {FORK} 0 1"), "go depth 7 nodes 1000 movetime 50"];
    assert_eq!(engine.heard(), [&["uci", "isready"][..], &game, &game, &["quit"]].concat());
}

#[test]
fn the_time_to_solution_is_since_the_answer_last_changed() {
    let engine = Scripted::saying(&[
        "info depth 1 nodes 10 score cp 1 pv d5c7",
        "info depth 2 nodes 20 score cp 2 pv e2e4",
        "info depth 3 nodes 30 score cp 3 pv d5c7",
        "info depth 3 multipv 2 nodes 35 score cp 0 pv e2e3",
        "info depth 4 nodes 40 score cp 4 pv d5c7 e8d7",
        "bestmove d5c7 ponder e8d7",
    ]);
    let record = &engine.score("", &format!("{FORK} bm Nc7+;")).exits(0).records()[0];
    assert_eq!((&record["solved_at"]["depth"], &record["solved_at"]["nodes"]), (&json!(3), &json!("30")));
    assert_eq!((&record["evaluation"], &record["pv"]), (&json!({"cp": 4}), &json!(["d5c7", "e8d7"])));
}

#[test]
fn an_announced_mate_is_held_against_the_claim_and_its_own_line() {
    for (info, status, [found, shortest, wrong_sign, illegal_line]) in [
        ("mate 2 pv e2e8 c8e8 e1e8", "solved", [true, true, false, false]),
        ("mate 2 pv e2e8", "solved", [true, true, false, false]),
        ("mate 5 pv e2e8", "failed", [true, false, false, false]),
        ("mate -2 pv e2e8", "failed", [false, false, true, false]),
        ("mate 2 pv e2e8 g8f8", "failed", [true, true, false, true]),
        ("mate 2 pv e2e8 c8e8 e1e7", "failed", [true, true, false, true]),
        ("mate 1 pv e2e8", "failed", [true, true, false, true]),
        ("cp 900 pv e2e8", "failed", [false; 4]),
    ] {
        let engine = Scripted::saying(&[&format!("info score {info}"), "bestmove e2e8"]);
        let record = &engine.score("", &format!("{TWO_ROOKS} dm 2;")).exits(0).records()[0];
        let mate = json!({"found": found, "shortest": shortest, "wrong_sign": wrong_sign, "illegal_line": illegal_line, "refuted": false, "unproved": false});
        assert_eq!((&record["status"], &record["mate"]), (&json!(status), &mate), "{info}");
    }
}

#[test]
fn a_short_mate_is_not_taken_on_the_engines_word() {
    let engine = Scripted::saying(&["info score mate 2 pv h2h3", "bestmove h2h3"]);
    let record = &engine.score("", &format!("{TWO_ROOKS} dm 2;")).exits(0).records()[0];
    assert_eq!((&record["status"], &record["mate"]["refuted"]), (&json!("failed"), &json!(true)));
}

#[test]
fn a_fault_costs_one_position_and_sets_the_status() {
    let suite = format!("{FORK} bm Nc7+;\n{BACK_RANK} bm Ra8#;\n");
    for (misdeed, options, kind) in [
        ("exit 3", "", "crash"),
        (":", "--timeout 2", "hang"),
        ("echo bestmove e2e5", "", "nonsense"),
        ("echo 'bestmove (none)'", "--jobs 2", "nonsense"),
    ] {
        let engine = Scripted::new(&format!("case $fen in q3k3*) {misdeed};; *) echo bestmove a1a8;; esac"));
        let run = engine.score(options, &suite).exits(1);
        assert_eq!(column(&run, "/status"), json!(["failed", "solved"]), "{misdeed}");
        assert_eq!(column(&run, "/fault/kind"), json!([kind, null]));
        assert_eq!([&run.summary()["faults"], &run.summary()["max_points"]], [1, 2]);
    }
}

#[test]
fn an_engine_that_cannot_start_ends_the_run() {
    let suite = format!("{FORK} bm Nc7+;");
    assert!(score("--engine 'sh -c \"echo no weights; exit 4\"'", &suite).exits(1).stderr.contains("no weights"));
}

#[test]
fn a_missing_engine_is_refused() {
    score("--engine ./no-such-engine", &format!("{FORK} bm Nc7+;")).exits(2);
}

#[test]
fn chess960_is_skipped_for_an_engine_without_it() {
    let run = Scripted::saying(&["bestmove e2e4"]).score("", "4k3/8/8/8/8/8/4P3/1R3K2 w B - bm e4;").exits(4);
    assert_eq!(column(&run, "/status"), json!(["skipped"]));
}

#[test]
#[ignore = "needs Debian's chess engines"]
fn real_engine_stockfish_solves_moves_mates_and_counts() {
    let suite = format!(
        "{FORK} bm Nc7 +;\n{TWO_ROOKS} dm 2;\n{OPENING} ;D1 20 ;D3 8902\n{OPENING} ;D2 401\n\
         2rkr3/2p1p3/8/8/8/8/8/RK6 w A - bm O-O-O;\n"
    );
    let run = score(&format!("--engine {} --depth 12 --timeout 120", crate::real_suites::stockfish()), &suite).exits(2);
    assert_eq!(column(&run, "/status"), json!(["solved", "solved", "solved", "error", "solved"]));
}

#[test]
fn an_early_stop_waits_for_a_right_move_to_stand() {
    let lines = [(1, "d5c7"), (2, "e2e4"), (3, "d5c7"), (3, "d5c7"), (4, "d5c7"), (5, "e2e4")];
    let lines = lines.map(|(depth, played)| format!("info depth {depth} nodes {depth}0 score cp 1 pv {played}"));
    let engine = Scripted::saying(&[&lines.each_ref().map(String::as_str)[..], &["bestmove e2e4"]].concat());
    let suite = format!("{FORK} bm Nc7+;\n");
    assert_eq!(column(&engine.score("--early-stop 3", &suite).exits(0), "/status"), json!(["failed"]));
    assert!(!engine.heard().contains(&"stop".to_owned()));
    let run = engine.score("--early-stop 2", &suite).exits(0);
    assert_eq!((column(&run, "/status"), column(&run, "/searched/nodes")), (json!(["solved"]), json!(["40"])));
    assert!(engine.heard().contains(&"stop".to_owned()));
}

#[test]
fn go_mate_is_asked_only_for_a_claim_of_mate() {
    let engine = Scripted::saying(&["bestmove a1a8"]);
    engine
        .score("--go-mate --nodes 9", &format!("{BACK_RANK} dm 3;\n{BACK_RANK} dm -3;\n{BACK_RANK} bm Ra8;\n"))
        .exits(0);
    let asked = Vec::from_iter(engine.heard().into_iter().filter(|line| line.starts_with("go")));
    assert_eq!(asked, ["go mate 3 nodes 9", "go nodes 9", "go nodes 9"]);
}

#[test]
fn a_mate_is_not_taken_on_the_engine_s_word() {
    let lost = "8/7k/R7/8/8/8/8/1R2K3 b - -";
    for (record, info, played) in [
        (format!("{OPENING} dm 6;"), "mate 6", "a2a3"),
        (format!("{lost} dm -2;"), "mate -1", "h7h8"),
        // A legal line to mate, in which the defender helps.
        (
            format!("{OPENING} dm 9;"),
            "mate 9 pv g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8 e2e4 f7f6 d2d4 g7g5 d1h5",
            "g1f3",
        ),
    ] {
        let said = format!(
            "info depth 9 score {info}{}",
            if info.contains("pv") { String::new() } else { format!(" pv {played}") }
        );
        // Asked again, it has a legal move and no mate.
        let again = "m=a3a4; case $fen in *' b '*) m=a7a6;; esac; case $fen in */p7/8/8/P7*' w '*) m=b2b3;; esac";
        let engine = Scripted::new(&format!(
            "if [ -z \"$asked\" ]; then asked=1; echo '{said}'; m={played}; else {again}; fi; echo bestmove $m"
        ));
        let run = engine.score("", &record);
        assert_eq!(column(&run, "/status"), json!(["failed"]), "{run:#?}");
    }
}

#[test]
fn a_rebuilt_engine_is_scored_again() {
    let engine = Scripted::saying(&["bestmove d5c7"]);
    let (script, saved) = (engine.0.path().join("engine.sh"), word(&engine.0.path().join("run.json")));
    let suite = format!("{FORK} bm Nc7+;");
    engine.score(&format!("--output {saved}"), &suite).exits(0);
    let gate = format!("--resume {saved} --baseline {saved} --max-lost 0");
    assert_eq!(engine.score(&gate, &suite).exits(0).summary()["resumed"], 1);
    std::fs::write(&script, std::fs::read_to_string(&script).unwrap().replace("d5c7", "e2e4")).unwrap();
    assert_eq!(engine.score(&gate, &suite).exits(1).summary()["resumed"], 0);
}

#[test]
fn records_that_an_engine_cannot_play_pass_no_gate() {
    let suite = format!("{FORK} bm Nc7+;\n1r2k1r1/8/8/8/8/8/8/1R2K1R1 w GBgb - bm Rxb8+;");
    let run = Scripted::saying(&["bestmove d5c7"]).score("--min-score 100%", &suite).exits(4);
    assert_eq!(crate::claims::account(&run), [1, 0, 0, 1]);
}
