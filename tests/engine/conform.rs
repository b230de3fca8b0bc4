//! `conform`, and holding a scored engine to its limits.

use serde_json::{Value, json};

use crate::common::{KIWIPETE, Run, plyforge, plyforge_with_input};
use crate::faulty;

fn failed_checks(faults: &str) -> Vec<Value> {
    let run = plyforge(&format!("conform --format json {}", faulty(faults))).exits((!faults.is_empty()).into());
    run.records()
        .into_iter()
        .filter(|record| record["status"] == "fail")
        .map(|record| record["check"].clone())
        .collect()
}

#[test]
fn each_fault_fails_its_own_checks() {
    let cases: [(&str, &[&str]); 7] = [
        ("", &[]),
        ("ignores-nodes --fault score-in-pawns", &["info", "nodes"]),
        ("nodes-mean-depth-1 --fault always-white-clock", &["nodes", "black_clock"]),
        ("ignores-depth --fault promotes-without-letter", &["bestmove", "depth"]),
        ("ignores-movetime --fault spends-increment", &["movetime", "increment"]),
        ("ignores-stop --fault ignores-quit", &["stop", "quit", "quit_in_search"]),
        ("deaf-in-search", &["isready_in_search", "stop", "quit_in_search"]),
    ];
    std::thread::scope(|scope| {
        for (faults, checks) in cases {
            let faults = if faults.is_empty() { String::new() } else { format!("--fault {faults}") };
            scope.spawn(move || assert_eq!(failed_checks(&faults), checks, "{faults}"));
        }
    });
}

#[test]
fn a_program_with_no_handshake_fails_in_every_format() {
    for format in ["text", "csv", "junit", "markdown"] {
        let run = plyforge(&format!("conform --format {format} {}", faulty("--dialect flags"))).exits(1);
        assert!(run.stdout.contains("handshake"), "{run:#?}");
    }
}

fn score(limit: &str, faults: &str) -> Run {
    let suite = format!("{KIWIPETE} bm Bxa6;\n").repeat(2);
    plyforge_with_input(&format!("score - {limit} --format json {}", faulty(faults)), suite)
}

#[test]
fn an_engine_that_runs_past_its_limit_is_stopped_at_it() {
    for faults in ["--fault ignores-nodes", "--fault ignores-nodes --fault deaf-in-search"] {
        let records = score("--nodes 1000", faults).exits(0).records();
        assert!(records.iter().all(|record| record["searched"]["nodes"] == "640"), "{records:#?}");
    }
    assert_eq!(score("--depth 3", "--fault ignores-depth").exits(0).records()[1]["searched"]["depth"], json!(3));
}

#[test]
fn an_engine_that_cannot_be_held_to_its_limit_gets_no_score() {
    for (limit, faults, instead) in [
        ("--nodes 1e5", "--fault nodes-mean-depth-1", "--depth"),
        ("--nodes 10 --timeout 1", "--fault ignores-nodes --fault says-nothing", "--movetime"),
    ] {
        let run = score(limit, faults).exits(2);
        assert!(run.records().is_empty() && run.stderr.contains(&format!("Use {instead}")), "{run:#?}");
    }
}
