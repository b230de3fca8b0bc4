//! No engine, and no child of one, outlives plyforge.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{BINARY, START, plyforge, word};
use crate::faulty;

const HANGS: &str = "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1";

fn eventually(what: &str, condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// An orphan that nobody reaps, as in a container without an init, has ended all the same.
fn is_running(pid: &str) -> bool {
    if cfg!(target_os = "linux") {
        return std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    }
    rustix::process::test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_ok()
}

fn all_end(log: &Path) {
    let log = std::fs::read_to_string(log).unwrap();
    let pids: Vec<&str> = log.lines().filter_map(|line| line.strip_prefix("pid ")).collect();
    assert!(pids.len() >= 2, "{log}");
    eventually("the engines and their children end", || !pids.iter().any(|pid| is_running(pid)));
}

#[test]
fn none_is_left_after_a_run_with_restarts() {
    for engine in ["", "--fault crash", "--dialect perftree"] {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let run =
            plyforge(&format!("bisect '{HANGS}' -d 1 {}", faulty(&format!("--child --log {} {engine}", word(&log)))));
        assert_eq!(run.stdout.contains("crashed (exit status: 70)"), engine.contains("crash"), "{run:#?}");
        all_end(&log);
    }
}

#[test]
fn none_is_left_after_a_signal() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let folder = tempfile::tempdir().unwrap();
        let [log, suite, results] = ["log", "suite.epd", "run.json"].map(|name| folder.path().join(name));
        std::fs::write(&suite, format!("{START} ;D1 20\n{HANGS} ;D1 7\n")).unwrap();
        let engine = faulty(&format!("--child --fault hang --log {}", word(&log)));
        let line =
            format!("verify {} --jobs 1 --timeout 200 --format json -o {} {engine}", word(&suite), word(&results));
        let mut child =
            Command::new(BINARY).args(shell_words::split(&line).unwrap()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the engine hangs", || {
            std::fs::read_to_string(&log).is_ok_and(|log| log.contains(&format!("{HANGS}\ngo")))
        });

        kill_process(Pid::from_child(&child), signal).unwrap();
        let status = child.wait().unwrap();
        all_end(&log);
        if signal != Signal::KILL {
            let results = std::fs::read_to_string(results).unwrap();
            assert_eq!(status.code(), Some(130));
            assert!(results.contains(r#""status":"pass""#) && results.contains(r#""complete":false"#), "{results}");
        }
    }
}
