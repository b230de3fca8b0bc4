//! `score` on an xboard engine, played by a shell script.

use serde_json::json;

use crate::common::{Run, plyforge_with_input, word};

const FORK: &str = "r3k3/7p/8/3N4/8/8/7P/4K3 w - - 0 1";

/// The run, and the lines that the engine got.
fn score(features: &str, on_go: &str, limits: &str) -> (Run, String) {
    score_records(1, features, on_go, limits)
}

fn score_records(records: usize, features: &str, on_go: &str, limits: &str) -> (Run, String) {
    let folder = tempfile::tempdir().unwrap();
    let (script, log) = (folder.path().join("engine.sh"), folder.path().join("log"));
    let text = format!(
        "while read -r line; do echo \"$line\" >> {}; case $line in
           protover*) echo 'feature myname=\"Old 1\" {features} done=1';;
           ping*) echo pong ${{line#ping }};;
           go) echo '1 5 0 9 h3'; echo '2 480 1 70 1. Nc7+ Kd7'; {on_go};;
           '?') echo '3 9 2 500 h4'; echo 'move h2h4';;
         esac; done",
        word(&log)
    );
    std::fs::write(&script, text).unwrap();
    let engine = shell_words::quote(&format!("sh {}", word(&script))).into_owned();
    let line = format!("score - --format json {limits} --engine {engine}");
    (plyforge_with_input(&line, format!("{FORK} bm Nc7+;\n").repeat(records)), std::fs::read_to_string(log).unwrap())
}

#[test]
fn it_is_given_the_position_and_the_limits_and_its_thinking_is_read() {
    let (run, log) = score("setboard=1", "echo move d5c7", "--depth 2");
    assert!(
        log.contains("new\nforce\n") && log.contains(&format!("setboard {FORK}\nst 100000\nsd 2\npost\ngo\n")),
        "{log}"
    );
    let record = &run.exits(0).records()[0];
    assert_eq!((&record["status"], &record["searched"]["depth"]), (&json!("solved"), &json!(2)), "{record:#}");
}

#[test]
fn it_is_told_to_move_when_its_time_or_its_nodes_are_spent() {
    let status = |limits| score("setboard=1", "true", limits).0.records()[0]["status"].clone();
    assert_eq!([status("--movetime 20"), status("--nodes 50")], ["failed", "solved"]);
}

#[test]
fn one_without_setboard_is_refused() {
    let run = score("", "echo move d5c7", "--depth 2").0.exits(2);
    assert!(run.stderr.contains("Old 1 speaks the xboard protocol without `setboard`"), "{run:#?}");
}

#[test]
fn a_result_line_is_not_carried_over_and_its_wishes_are_kept() {
    let (run, log) = score_records(3, "setboard=1 nps=1", "echo move d5c7; echo '1-0 {White mates}'", "--nodes 500");
    assert_eq!(run.exits(0).summary()["solved"], 3);
    assert_eq!(log.matches(&format!("force\nsetboard {FORK}\nnps 500\nst 1\n")).count(), 3, "{log}");
    let starts = |features| score_records(3, features, "echo move d5c7", "-d 2").1.matches("protover").count();
    assert_eq!(starts("setboard=1 reuse=0"), starts("setboard=1") + 2);
}
