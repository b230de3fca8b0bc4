//! No failure, signal, full disk or mistake destroys a stored result.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::common::*;

const KINGS: &str = "4k3/8/8/8/8/8/8/4K3 w - - 0 1";
const IN_PLACE: &str = "--format json --output run.json --resume run.json";

impl Folder {
    fn with_suite(suite: &str) -> Folder {
        let folder = Folder::new();
        folder.write("suite.epd", suite);
        folder
    }

    fn stored(&self) -> Run {
        Run { status: 0, stdout: self.read("run.json"), stderr: String::new() }
    }

    /// The input lines that have a result in a whole line of the run.
    fn lines_with_results(&self) -> BTreeSet<u64> {
        let text = self.read("run.json");
        let records = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let results =
            records.filter(|record| ["pass", "solved", "failed"].iter().any(|status| record["status"] == *status));
        results.map(|record| record["line"].as_u64().unwrap()).collect()
    }
}

#[test]
fn a_run_that_cannot_start_leaves_the_output_as_it_was() {
    let folder = Folder::with_suite(&format!("{KINGS} ;D1 5\n"));
    folder.run(&format!("verify suite.epd {IN_PLACE}")).exits(0);
    let before = folder.read("run.json");
    for line in [
        &format!("verify sutie.epd {IN_PLACE}"),
        &format!("verify suite.epd --adapter no-such-card {IN_PLACE}"),
        &format!("verify suite.epd --engine ./no-such-engine {IN_PLACE}"),
        &format!("score sutie.epd {IN_PLACE}"),
        &format!("score suite.epd --engine ./no-such-engine {IN_PLACE}"),
        "verify suite.epd --output run.json --resume ./run.json",
        "score suite.epd --format csv --output run.json --resume run.json",
        "verify sutie.epd --output run.json",
        "lint sutie.epd --format junit --output run.json",
        "mate sutie.epd --max-moves 1 --output run.json",
        "analyze suite.epd --adapter no-such-card --output run.json",
        "generate sutie.epd --depth 1 --output run.json",
        "perft kiwipeet --depth 1 --output run.json",
        "bisect --engine ./no-such-engine --depth 1 --output run.json",
        "verify suite.epd --engine ./no-such-engine --resume run.json --log run.json",
        "bench --save run.json --output missing/out.txt",
    ] {
        assert_ne!(folder.run(line).status, 0, "{line}");
        assert_eq!(folder.read("run.json"), before, "{line}");
    }
    folder.run("perft --depth 1 --output run.json --force").exits(0);
    assert_eq!(folder.read("run.json"), "Nodes searched: 20\n");
}

#[test]
fn a_mistake_costs_no_result() {
    let folder = Folder::with_suite(&format!("{KINGS} ;D1 5 ;D2 25\n{START} ;D1 20 ;D3 8902\n"));
    folder.write("other.epd", &format!("{KINGS} ;D1 4\n{KINGS} ;D1 5\n"));
    let right = format!("verify suite.epd {IN_PLACE}");
    folder.run(&format!("{right} --max-depth 1")).exits(0);
    assert!(!folder.run(&right).exits(0).stderr.contains("moved"), "deeper counts outdate the shallow ones");
    for mistake in [
        "verify other.epd",
        "verify other.epd suite.epd --fail-fast",
        "verify suite.epd --max-depth 1",
        "verify suite.epd --max-depth 0",
        "score suite.epd",
    ] {
        folder.run(&format!("{mistake} {IN_PLACE}"));
        folder.run(&right).exits(0);
        assert_eq!(folder.stored().summary()["resumed"], 2, "after {mistake}");
        assert_eq!(folder.stored().records().iter().filter(|record| record["file"] == "suite.epd").count(), 2);
    }

    fs::remove_file(folder.0.path().join("run.json")).unwrap();
    folder.run(&format!("{right} --max-depth 1")).exits(0);
    folder.run(&right).exits(0);
    assert_eq!(folder.stored().summary()["resumed"], 0, "removing the run starts afresh");
}

#[test]
fn records_that_share_a_line_are_resumed() {
    let record =
        |fen: &str, depth: u8, nodes: u32| format!(r#"{{"fen": "{fen}", "depth": {depth}, "nodes": {nodes}}}"#);
    let folder = Folder::with_suite(&format!(
        "[{}]",
        [record(KINGS, 1, 5), record(KINGS, 2, 25), record(START, 1, 20)].join(",")
    ));
    for resumed in [0, 3] {
        folder.run(&format!("verify suite.epd {IN_PLACE}")).exits(0);
        assert_eq!((folder.stored().records().len(), &folder.stored().summary()["resumed"]), (3, &resumed.into()));
    }
}

#[test]
fn a_damaged_line_costs_that_line_and_another_encoding_nothing() {
    let folder = Folder::with_suite(&format!("{KINGS} ;D1 5\n{KINGS} ;D2 25\n{START} ;D1 20\n"));
    let line = format!("verify suite.epd {IN_PLACE}");
    folder.run(&line).exits(0);
    let whole = folder.read("run.json");
    let utf16 = format!("\u{feff}{}", whole.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, resumed) in [(whole.replacen("{\"type\"", "oops", 1).into_bytes(), 2), (utf16, 3)] {
        fs::write(folder.path("run.json"), content).unwrap();
        folder.run(&line).exits(0);
        assert_eq!((folder.stored().records().len(), &folder.stored().summary()["resumed"]), (3, &resumed.into()));
    }
    assert!(folder.read("run.json.displaced").starts_with("oops"));
}

#[test]
fn a_pass_is_resumed_only_for_the_backend_and_cross_check_that_were_asked_for() {
    let folder = Folder::with_suite(&format!("{KINGS} ;D1 5\n"));
    for resumed in [0, 1, 1] {
        for asked in ["", "--backend reference", "--cross-check full"] {
            folder.run(&format!("verify suite.epd {IN_PLACE} {asked}")).exits(0);
            assert_eq!(folder.stored().summary()["resumed"], resumed, "{asked}");
        }
    }
    assert_eq!(folder.read("run.json.displaced").lines().count(), 3);
}

#[test]
fn editing_a_puzzle_keeps_its_stored_result() {
    let folder = Folder::new();
    for (reply, resumed) in [("Kd7", 0), ("Kd8", 0), ("Kd7", 1)] {
        folder.write("suite.epd", &format!("q3k3/8/8/3N4/8/8/4P3/4K3 w - - bm Nc7+; pv Nc7+ {reply} Nxa8; puzzle;"));
        folder.run(&format!("score suite.epd --depth 2 {IN_PLACE}")).exits(0);
        assert_eq!(folder.stored().summary()["resumed"], resumed);
    }
}

#[test]
fn no_output_replaces_a_file_of_a_plan() {
    let folder = Folder::with_suite(KINGS);
    folder.run("perft --depth 4 --checkpoint plan").exits(0);
    let first = |name: &str| fs::read_dir(folder.0.path().join(name)).unwrap().next().unwrap().unwrap().path();
    for file in [folder.0.path().join("plan/plan.json"), first("plan/units"), first("plan/results")] {
        let before = fs::read(&file).unwrap();
        for line in
            ["merge plan --output", "work plan --output", "lint suite.epd --output", "bench --save", "bench --svg"]
        {
            folder.run(&format!("{line} {}", word(&file))).exits(2);
            assert_eq!(fs::read(&file).unwrap(), before, "{line} {}", file.display());
        }
    }
}

mod signals {
    use std::process::{Child, Command, Stdio};
    use std::time::Duration;

    use super::*;

    fn spawn(folder: &Folder, line: &str) -> Child {
        Command::new(BINARY).args(line.split(' ')).current_dir(&folder.0).stderr(Stdio::null()).spawn().unwrap()
    }

    /// Windows has only the first.
    const SIGNALS: [&str; 3] = ["KILL", "INT", "TERM"];

    fn end(mut child: Child, signal: &str) {
        if cfg!(windows) {
            child.kill().unwrap();
        } else {
            let kill = format!("kill -s {signal} {}", child.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        }
        child.wait().unwrap();
    }

    #[test]
    fn old_and_new_results_survive_a_signal_during_a_deep_record() {
        let suite = format!("{START} ;D3 8902\n{START} ;D13 1981066775000396239\n{KINGS} ;D1 5\n{KINGS} ;D2 25\n");
        for command in ["verify", "score"] {
            for signal in SIGNALS {
                let (folder, line) =
                    (Folder::with_suite(&suite), format!("{command} suite.epd --memory 64M {IN_PLACE}"));
                folder.run(&format!("{line} --max-nodes 100")).exits(0);
                let child = spawn(&folder, &line);
                while !folder.lines_with_results().contains(&1) {
                    std::thread::sleep(Duration::from_millis(5));
                }
                let refusal = if cfg!(windows) { "(os error 32)" } else { "another plyforge" };
                for other in [&line, "perft --depth 1 --force --output run.json", "verify --force --failed run.json"] {
                    assert!(folder.run(other).exits(2).stderr.contains(refusal), "{other}");
                }
                end(child, signal);
                assert_eq!(folder.lines_with_results(), [1, 3, 4].into());
                folder.run(&format!("{line} --max-nodes 1e9")).exits(0);
                assert_eq!((folder.stored().records().len(), &folder.stored().summary()["resumed"]), (4, &3.into()));
            }
        }
    }

    #[test]
    fn a_run_that_ends_early_leaves_the_one_that_it_would_replace() {
        let folder = Folder::with_suite(&format!("{START} ;D3 8902\n{START} ;D13 1981066775000396239\n"));
        let line = "verify suite.epd --memory 64M --scratch-limit 0 --format json --output run.json";
        folder.run(&format!("{line} --max-depth 3")).exits(0);
        let (before, waiting) = (folder.read("run.json"), folder.path("run.json.plyforge-new"));
        for signal in SIGNALS {
            let _ = fs::remove_file(&waiting);
            let child = spawn(&folder, line);
            while !fs::read_to_string(&waiting).is_ok_and(|text| text.contains("8902")) {
                std::thread::sleep(Duration::from_millis(5));
            }
            end(child, signal);
            assert_eq!(folder.read("run.json"), before);
        }
        folder.run(&format!("{line} --max-depth 3")).exits(0);
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
    }

    #[test]
    fn runs_killed_at_random_moments_lose_nothing() {
        const RECORDS: u64 = 600;
        let record = |n: u64| [format!("{START} ;D3 8902\n"), format!("{KINGS} ;D2 25\n")][n as usize % 2].clone();
        let mut random = plyforge_core::chess::random::Rng::new(12);
        for command in ["verify --backend reference", "score", "score --baseline run.json"] {
            let folder = Folder::with_suite(&(0..RECORDS).map(record).collect::<String>());
            let line = format!("{command} suite.epd {IN_PLACE}");
            folder.run(&format!("{} --max-depth 2", line.replace("--baseline run.json", ""))).exits(0);
            let mut stored = folder.lines_with_results();
            for round in 0..12 {
                let child = spawn(&folder, &line);
                std::thread::sleep(Duration::from_micros(random.below(15_000 * (round + 1)) as u64));
                end(child, SIGNALS[round % 3]);
                let before = std::mem::replace(&mut stored, folder.lines_with_results());
                assert!(stored.is_superset(&before), "{command} lost {:?}", before.difference(&stored));
            }
            folder.run(&line).exits(0);
            assert_eq!(folder.stored().summary()["resumed"], stored.len());
            assert!(folder.stored().records().iter().map(|record| record["line"].as_u64().unwrap()).eq(1..=RECORDS));
            assert!(fs::read_dir(&folder.0).unwrap().count() <= 3, "killed runs have left copies");
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_full_disk_costs_no_result() {
        let folder = Folder::with_suite(&format!("{START} ;D3 8902\n{KINGS} ;D2 25\n").repeat(100));
        let line = format!("verify suite.epd {IN_PLACE}");
        folder.run(&format!("{line} --max-depth 2")).exits(0);
        let mut stored = folder.lines_with_results();
        for blocks in [0, 20, 90, 100] {
            let limited = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line}");
            Run::of(assert_cmd::Command::new("sh").args(["-c", &limited, BINARY]).current_dir(&folder.0)).exits(2);
            let before = std::mem::replace(&mut stored, folder.lines_with_results());
            assert!(stored.is_superset(&before), "with {blocks} blocks");
        }
        folder.run(&line).exits(0);
        assert_eq!(folder.stored().records().len(), 200);
    }
}

#[test]
fn a_users_file_of_one_line_is_not_taken_for_a_run_that_was_cut_short() {
    let folder = Folder::with_suite(&format!("{KINGS} ;D1 5\n"));
    for text in [r#"{"type":"FeatureCollection","features":[]}"#, "\0\0\0\0\0\0\0\0\0\0 notes"] {
        folder.write("run.json", text);
        folder.run(&format!("verify suite.epd {IN_PLACE}")).exits(2);
        assert_eq!(folder.read("run.json"), text);
    }
    for text in [r#"{"type":"rec"#, "{\"type\":\"record\",\"format_version\":1,\"fi\0\0\0"] {
        folder.write("run.json", text);
        folder.run(&format!("verify suite.epd {IN_PLACE}")).exits(0);
        assert_eq!(folder.lines_with_results(), [1].into());
    }
}
