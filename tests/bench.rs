//! `bench`. No test here depends on how fast anything is.

mod common;

use std::fs;
use std::path::Path;

use common::{BINARY, plyforge, word};
use serde_json::Value;

const QUICK: &str = "bench --backend cpu --size tiny --runs 1";
const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/bench/v1.json");

/// `--peer` for this binary with these arguments.
fn peer(name: &str, arguments: &str) -> String {
    shell_words::quote(&format!("{name}={} {arguments}", word(Path::new(BINARY)))).into_owned()
}

fn column(records: &[Value], field: &str) -> Vec<String> {
    records.iter().map(|record| record[field].to_string().replace('"', "")).collect()
}

#[test]
fn every_part_is_counted_and_timed() {
    let run = plyforge("bench --backend cpu --size tiny --runs 3 --format json").exits(0);
    let records = run.records();
    assert_eq!(column(&records, "work"), ["startpos", "kiwipete", "position3", "suite", "suite", "deep"]);
    assert_eq!(column(&records, "merged"), ["false", "false", "false", "false", "true", "true"]);
    assert_eq!(column(&records, "nodes")[..3], ["4865609", "4085603", "11030083"]);
    for record in &records {
        let mut runs: Vec<f64> = serde_json::from_value(record["runs"].clone()).unwrap();
        runs.sort_by(f64::total_cmp);
        assert_eq!(runs, ["min_seconds", "median_seconds", "max_seconds"].map(|field| record[field].as_f64().unwrap()));
        assert!(record["status"] == "pass" && !record["stages"].as_object().unwrap().is_empty());
    }
    let contender = &run.summary()["contenders"][0];
    assert!(contender["name"] == "cpu" && contender["software"] == false && contender["startup_seconds"].is_f64());
}

#[test]
fn one_run_gives_tables_a_saved_run_and_a_chart() {
    let scratch = tempfile::tempdir().unwrap();
    let (saved, chart) = (scratch.path().join("run.json"), scratch.path().join("chart.svg"));
    let awkward = peer("<a&b>", "perft {fen} --depth {depth} --no-merge");
    let files = format!("--save {} --svg {}", word(&saved), word(&chart));
    let text = plyforge(&format!("{QUICK} --only kiwipete,deep --peer {awkward} {files}")).exits(0).stdout;
    let (raw, merged) = text.split_once("\nMerged").unwrap();
    assert!(raw.contains("kiwipete d4") && raw.contains("over <a&b>") && !raw.contains("startpos d6"), "{text}");
    assert!(merged.contains("startpos d6") && !merged.contains("<a&b>"), "{text}");

    let svg = fs::read_to_string(chart).unwrap();
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let labels: Vec<&str> =
        svg.descendants().filter(|node| node.has_tag_name("text")).map(|it| it.text().unwrap().trim()).collect();
    assert_eq!(labels.iter().filter(|label| label.ends_with(" nodes/s")).count(), 3);
    assert!(
        ["<a&b>", "plyforge cpu", "nodes a second, logarithmic"].iter().all(|it| labels.contains(it)),
        "{labels:?}"
    );

    let compared = plyforge(&format!("{QUICK} --only startpos,deep --baseline {} --format json", word(&saved)));
    let ratios: Vec<bool> = compared.exits(0).records().iter().map(|record| record["over_baseline"].is_f64()).collect();
    assert_eq!(ratios, [false, true]);
    plyforge(&format!("{QUICK} --baseline {0} --svg {0}", word(&saved))).exits(2);
    assert!(fs::metadata(saved).unwrap().len() > 0);
}

#[test]
fn a_saved_run_in_format_1_sets_the_size_and_the_ratio() {
    let run = plyforge(&format!("bench --backend cpu --runs 1 --format json --baseline {}", word(Path::new(FIXTURE))));
    let (records, saved) = (run.exits(0).records(), fs::read_to_string(FIXTURE).unwrap());
    assert_eq!(column(&records, "size"), ["tiny"; 6]);
    for (now, then) in records.iter().zip(saved.lines()) {
        let median = |record: &Value| record["median_seconds"].as_f64().unwrap();
        let ratio = median(&serde_json::from_str(then).unwrap()) / median(now);
        assert!((now["over_baseline"].as_f64().unwrap() / ratio - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_baseline_of_something_else_is_refused() {
    let (file, saved) = (tempfile::NamedTempFile::new().unwrap(), fs::read_to_string(FIXTURE).unwrap());
    let cases = [
        (saved.replace("\"workload_version\":1", "\"workload_version\":2"), "workload 2"),
        (saved.replace("\"format_version\":1", "\"format_version\":2"), "later plyforge"),
        (saved.replace("median_seconds", "median"), "make no sense"),
        (plyforge("perft -d 1 --format json").stdout, "not a run of `bench`"),
        ("Nodes searched: 20".to_owned(), "not from a run"),
        (String::new(), "no measurement"),
    ];
    for (content, reason) in cases {
        fs::write(&file, content).unwrap();
        assert!(
            plyforge(&format!("{QUICK} --baseline {}", word(file.path()))).exits(2).stderr.contains(reason),
            "{reason}"
        );
    }
}

#[test]
fn a_uci_peer_does_the_raw_work_and_a_merging_peer_the_merged() {
    let peers = format!("--peer {} --merging-peer {}", peer("engine", "uci"), peer("table", "uci"));
    let mut records = plyforge(&format!("{QUICK} --only position3,deep {peers} --format json")).exits(0).records();
    records.retain(|record| record["backend"] == "peer");
    assert_eq!(column(&records, "contender"), ["engine", "table"]);
    assert_eq!(column(&records, "work"), ["position3", "deep"]);
    assert_eq!(column(&records, "status"), ["pass"; 2]);
}

#[test]
fn a_peer_with_a_wrong_count_gets_no_time() {
    let wrong = peer("shallow", "perft {fen} --depth 2 --memory 1{depth}M");
    let run = plyforge(&format!("{QUICK} --only startpos --peer {wrong} --format json")).exits(1);
    let record = &run.records()[1];
    assert!(record["status"] == "fail" && record["median_seconds"].is_null(), "{record}");
    assert!(record["message"].as_str().unwrap().starts_with("counted 400 for depth 5"));
}

#[cfg(unix)]
#[test]
fn a_peer_is_given_to_no_shell_and_may_not_hang() {
    let scratch = tempfile::tempdir().unwrap();
    let marker = scratch.path().join("marker");
    let echo = format!("echo=echo Nodes: 1 {{fen}} {{depth}} > {}", word(&marker));
    plyforge(&format!("{QUICK} --only startpos --peer {}", shell_words::quote(&echo)));
    assert!(!marker.exists());

    let sleeper = shell_words::quote("sleeper=sh -c 'sleep 100' {fen} {depth}");
    assert!(plyforge(&format!("{QUICK} --timeout 1 --peer {sleeper}")).exits(2).stderr.contains("gave no answer"));
}

#[test]
fn a_peer_that_cannot_run_stops_the_benchmark_before_any_work() {
    let run = plyforge(&format!("{QUICK} --peer ghost=./no-such-program")).exits(2);
    assert!(run.stderr.contains("peer ghost") && !run.stderr.contains("--engine") && run.stdout.is_empty(), "{run:?}");
    assert!(plyforge(&format!("{QUICK} --peer {}", peer("cpu", "uci"))).exits(2).stderr.contains("rename"));
}

#[test]
#[ignore = "needs Debian's chess engines"]
fn real_engine_stockfish_is_a_peer() {
    let stockfish = if Path::new("/usr/games/stockfish").exists() { "/usr/games/stockfish" } else { "stockfish" };
    let run = plyforge(&format!("{QUICK} --only kiwipete,suite --peer sf={stockfish} --format json")).exits(0);
    assert_eq!(column(&run.records(), "contender"), ["cpu", "cpu", "cpu", "sf", "sf"]);
    assert!(run.summary()["contenders"][1]["driver"].as_str().unwrap().starts_with("Stockfish"));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_kernels_are_timed_apart_and_software_is_called_so() {
    let run = plyforge("bench --kernel auto,fills,tables --size tiny --runs 1 --only kiwipete --format json").exits(0);
    assert_eq!(column(&run.records(), "contender"), ["cpu", "gpu", "gpu-fills", "gpu-tables"]);
    let gpu = &run.summary()["contenders"][2];
    assert!(gpu["driver"].is_string() && gpu["compile_seconds"].as_f64().unwrap() > 0.0, "{gpu}");
    assert_eq!(run.stderr.contains("gpu-fills (software), kiwipete"), gpu["software"] == true);
}

#[test]
fn peers_meet_on_equal_threads_and_the_page_says_how() {
    let threads = |flags: &str| {
        let run = plyforge(&format!("{QUICK} --only kiwipete --format json {flags}")).exits(0);
        (column(run.summary()["contenders"].as_array().unwrap(), "threads"), run.stderr.contains("cannot be told"))
    };
    let (told, untold) =
        (peer("told", "perft {fen} -d {depth} --threads {threads}"), peer("untold", "perft {fen} -d {depth}"));
    assert_eq!(
        threads(&format!("--peer {told} --peer {untold}")),
        (["1", "1", "null"].map(String::from).into(), false)
    );
    assert_eq!(
        threads(&format!("--peer {told} --peer {untold} --threads 3")),
        (["3", "3", "null"].map(String::from).into(), true)
    );

    let page =
        plyforge(&format!("bench --backend cpu --size tiny --runs 2 --only kiwipete --peer {told} --format markdown"));
    let page = page.exits(0).stdout;
    for part in [
        "| plyforge cpu |",
        "x (",
        "without making them",
        "    plyforge bench --backend cpu",
        env!("CARGO_PKG_VERSION"),
    ] {
        assert!(page.contains(part) && !page.contains("by stage"), "no {part:?} in {page}");
    }
}
