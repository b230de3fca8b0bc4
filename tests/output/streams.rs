//! Pipes, signals and full disks.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use crate::common::*;

fn spawn(format: &str) -> Child {
    let mut command = Command::new(BINARY);
    command.args(["lint", "-", "--normalize", "--format", format]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Feeds `child` records until it ends.
fn feed(child: &mut Child) -> std::thread::JoinHandle<()> {
    let mut input = child.stdin.take().unwrap();
    std::thread::spawn(move || while writeln!(input, "{START}").is_ok() {})
}

#[test]
fn results_arrive_while_the_input_is_still_open() {
    let mut child = spawn("json");
    child.stdin.as_mut().unwrap().write_all(format!("{START}\n").repeat(5).as_bytes()).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.nth(4).unwrap().unwrap().contains("\"line\":5"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for format in ["text", "json", "csv"] {
        let mut child = spawn(format);
        let feeder = feed(&mut child);
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        feeder.join().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "<stdin>: read as FEN or EPD\n");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_says_that_it_is_not_complete() {
    use rustix::process::{Pid, Signal, kill_process};
    for (format, sign) in [("json", "\"complete\":false}"), ("junit", "<error message=\"interrupted\"/>")] {
        let mut child = spawn(format);
        // A warning shows that the run has begun, and so that it handles signals.
        writeln!(child.stdin.as_mut().unwrap(), "4k3/8/8/8/8/8/8/4K3 w K -").unwrap();
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        let feeder = feed(&mut child);
        let output = child.wait_with_output().unwrap();
        feeder.join().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert!(String::from_utf8_lossy(&output.stdout).contains(sign));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let run = plyforge_with_input("lint - --output /dev/full", START).exits(2);
    assert!(run.stderr.contains("cannot write the results"), "{run:?}");
}
