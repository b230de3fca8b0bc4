//! Helpers for the tests that run the binary.

#![allow(dead_code, reason = "each test binary uses only some of these")]

use std::path::{Path, PathBuf};

use serde_json::Value;

pub const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
pub const BINARY: &str = env!("CARGO_BIN_EXE_plyforge");

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut assert_cmd::Command) -> Run {
        let output = command.output().unwrap();
        Run {
            status: output.status.code().expect("ended by a signal"),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    fn objects(&self, kind: &str) -> Vec<Value> {
        let objects = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        objects.filter(|object| object["type"] == kind).collect()
    }

    pub fn records(&self) -> Vec<Value> {
        self.objects("record")
    }

    pub fn summary(&self) -> Value {
        self.objects("summary").pop().expect("no summary")
    }
}

/// The binary, with `line` split into arguments as a shell would.
pub fn command(line: &str) -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(BINARY);
    command.args(shell_words::split(line).unwrap());
    command
}

pub fn plyforge(line: &str) -> Run {
    Run::of(&mut command(line))
}

pub fn plyforge_with_input(line: &str, input: impl Into<Vec<u8>>) -> Run {
    Run::of(command(line).write_stdin(input))
}

/// `path` as one word of a command line.
pub fn word(path: &Path) -> String {
    shell_words::quote(path.to_str().unwrap()).into_owned()
}

/// A file or folder of the public suites.
pub fn corpus(relative: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PLYFORGE_CORPUS").expect("PLYFORGE_CORPUS is not set")).join(relative)
}

/// A temporary folder to run the binary in.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(command(line).current_dir(&self.0))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }
}
