//! `plyforge verify`, as a user runs it.

mod common;

use std::fs;

use common::{START, corpus, plyforge, plyforge_with_input, word};
use serde_json::{Value, json};

const KINGS: &str = "4k3/8/8/8/8/8/8/4K3 w - - 0 1";

fn tally(summary: &Value) -> [u64; 5] {
    ["records", "passed", "failed", "skipped", "errors"].map(|field| summary[field].as_u64().unwrap())
}

#[test]
fn our_suite_passes_without_a_warning() {
    let from_file = plyforge("verify suites/standard.epd --strict").exits(0);
    assert!(from_file.stdout.contains(" 0 failed, 0 skipped, 0 errors"), "{}", from_file.stdout);
    assert_eq!(plyforge("verify").exits(0).stdout, from_file.stdout);
    plyforge("verify --max-nodes 300000 --cross-check full --no-merge").exits(0);
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_our_suite_passes() {
    assert_eq!(plyforge("verify --backend gpu --max-nodes 2e8 --format json").exits(0).summary()["backend"], "gpu");
}

#[test]
fn a_failure_shows_where_it_is_and_who_agrees_with_us() {
    let suite = format!("{KINGS} ;D1 5\n{START} ;D1 20 ;D3 8903\n{START} ;D6 119060320\n");
    let stdout = plyforge_with_input("verify -", suite).exits(1).stdout;
    for part in [
        ":2\n",
        START,
        "depth 3: expected 8903, counted 8902 (-1)",
        "a second backend (reference) agrees with us",
        "depth 6: expected 119060320, counted 119060324 (+4)",
        "a second backend (bitboard) agrees with us",
        "3 records: 1 passed, 2 failed",
    ] {
        assert!(stdout.contains(part), "no {part:?} in {stdout}");
    }
}

#[test]
fn an_unreadable_record_stops_no_other_and_wins_the_exit_status() {
    let suite =
        format!("{KINGS} ;D1 5 ;D2 25\n8/8/8/8/8/8/8/4K3 w - - ;D1 5\n{KINGS} ;D1 6\n{KINGS} ;D64 1\n{KINGS}\n");
    let run = plyforge_with_input("verify - --format json", suite).exits(2);
    let records = run.records();
    let statuses: Vec<&Value> = records.iter().map(|record| &record["status"]).collect();
    assert_eq!(statuses, ["pass", "error", "fail", "error", "skipped"]);
    assert_eq!(records[0]["counts"][1], json!({"depth": 2, "expected": "25", "nodes": "25"}));
    assert!(records[1]["message"].as_str().unwrap().contains("no king") && run.stderr.contains(":2"));
    assert!(records[3]["message"].as_str().unwrap().contains("2^128"));
    assert_eq!(tally(&run.summary()), [5, 1, 1, 1, 2]);
}

#[test]
fn caps_skip_counts_and_checking_nothing_is_an_error() {
    let suite = format!("{START} ;D1 20 ;D2 400 ;D3 1\n{START} ;D4 197281\n");
    let run = plyforge_with_input("verify - --max-depth 2 --format json", suite.clone()).exits(0);
    assert_eq!(tally(&run.summary()), [2, 1, 0, 1, 0]);
    assert_eq!(run.summary()["counts_skipped"], 2);
    assert!(plyforge_with_input("verify - --max-nodes 0", suite).exits(4).stderr.contains("nothing was checked"));
    plyforge_with_input("verify -", "").exits(2);
    plyforge("verify no-such-file.epd").exits(2);
}

#[test]
fn fail_fast_stops_at_the_first_failure() {
    let suite = format!("{KINGS} ;D1 5\n{KINGS} ;D1 4\n{KINGS} ;D1 3\n");
    let summary = plyforge_with_input("verify - --fail-fast --format json", suite).exits(1).summary();
    assert_eq!(tally(&summary), [2, 1, 1, 0, 0]);
}

#[test]
fn many_records_keep_their_order() {
    let suite: String = (0..20_000).map(|n| format!("{KINGS} ;D{} {}\n", 1 + n % 2, [5, 25][n % 2])).collect();
    let records = plyforge_with_input("verify - --format json", suite).exits(0).records();
    assert!(records.iter().map(|record| record["line"].as_u64().unwrap()).eq(1..=20_000));
}

#[test]
fn a_run_saved_in_format_1_resumes() {
    let run =
        plyforge("verify tests/fixtures/verify/suite.epd --resume tests/fixtures/verify/run-v1.json --format json");
    let summary = run.exits(1).summary();
    assert_eq!((tally(&summary), &summary["resumed"]), ([3, 2, 1, 0, 0], &json!(2)));
}

#[test]
fn resuming_keeps_only_passes_of_the_same_counts() {
    let folder = tempfile::tempdir().unwrap();
    let (suite, saved) = (folder.path().join("suite.epd"), folder.path().join("run.json"));
    let line = format!("verify {} --format json --resume {1} --output {1}", word(&suite), word(&saved));
    let resumed = || {
        serde_json::from_str::<Value>(fs::read_to_string(&saved).unwrap().lines().last().unwrap()).unwrap()["resumed"]
            .clone()
    };

    fs::write(&suite, format!("{KINGS} ;D1 5\n{START} ;D2 400\n{START} ;D3 8902\n")).unwrap();
    plyforge(&line).exits(0);
    assert_eq!(resumed(), 0);

    // As a crash would leave it: the third record cut short, and no summary.
    let text = fs::read_to_string(&saved).unwrap();
    fs::write(&saved, &text[..text.find("8902").unwrap()]).unwrap();
    fs::write(&suite, format!("{KINGS} ;D1 5\n{START} ;D2 401\n{START} ;D3 8902\n")).unwrap();
    plyforge(&line).exits(1);
    assert_eq!(resumed(), 1);

    fs::write(&saved, "not a run\n").unwrap();
    plyforge(&line).exits(2);
    assert_eq!(fs::read_to_string(&saved).unwrap(), "not a run\n");
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_results_so_far() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};

    let mut command = Command::new(common::BINARY);
    command.args(["verify", "-", "--format", "json", "--backend", "cpu", "--memory", "64M"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    write!(child.stdin.take().unwrap(), "{START} ;D2 400\n{START} ;D13 1981066775000396239\n").unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());

    assert_eq!(lines.next().unwrap()["status"], "pass");
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT).unwrap();
    let summary = lines.next().unwrap();
    assert_eq!((tally(&summary), &summary["complete"]), ([1, 1, 0, 0, 0], &json!(false)));
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

fn assert_public_suites_pass(arguments: &str) {
    let files: Vec<String> = fs::read_dir(corpus("perft")).unwrap().map(|file| word(&file.unwrap().path())).collect();
    let summary = plyforge(&format!("verify {} {arguments} --format json", files.join(" "))).exits(0).summary();
    assert!(summary["passed"].as_u64().unwrap() > 15_000, "{summary}");
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_suites_pass_on_the_cpu() {
    assert_public_suites_pass("--backend cpu --max-nodes 5e6");
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS and a GPU adapter; run scripts/test"]
fn corpus_gpu_suites_pass() {
    assert_public_suites_pass("--backend gpu --max-nodes 1e6");
}

#[test]
fn a_count_in_the_place_of_the_move_number_is_unchecked() {
    let suite = format!("{KINGS} ;D1 5\n4k3/8/8/8/8/8/8/4K3 w - - 6 53897\n");
    assert!(plyforge_with_input("verify -", suite).exits(4).stderr.contains("--pattern"));
    plyforge_with_input("verify -", "4k3/8/8/8/8/8/8/4K3 w - - 6 53897 ;D1 5\n").exits(0);
}
