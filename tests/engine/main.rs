//! `verify --engine`, `bisect`, `generate` and `uci`, against the faulty engine and real ones.

mod bisect;
#[path = "../common/mod.rs"]
mod common;
mod conform;
mod generate;
mod library;
mod manners;
mod naming;
#[cfg(unix)]
mod processes;
mod real;
#[cfg(unix)]
mod recipes;
mod scaffold;
mod server;
mod verify;
#[cfg(unix)]
mod xboard_player;

// The faulty engine's move generator, for `library`.
#[path = "../faulty_engine/board.rs"]
#[allow(dead_code, reason = "the engine uses the rest")]
mod board;
#[path = "../faulty_engine/faults.rs"]
#[allow(dead_code, reason = "the engine uses the rest")]
mod faults;
#[path = "../faulty_engine/moves.rs"]
mod moves;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;

/// Cargo builds examples for a plain `cargo test`, but not for `--test engine`, so it is asked to.
static FAULTY_ENGINE: LazyLock<PathBuf> = LazyLock::new(|| {
    let name = format!("examples/faulty-engine{}", std::env::consts::EXE_SUFFIX);
    let path = Path::new(common::BINARY).with_file_name(name);
    // The profile is read off the path, since a development build may have debug assertions off.
    let folder = Path::new(common::BINARY).parent().and_then(Path::file_name).unwrap().to_str().unwrap();
    if !path.exists() {
        let mut build = std::process::Command::new(env!("CARGO"));
        build.args([
            "build",
            "--example",
            "faulty-engine",
            "--profile",
            if folder == "debug" { "dev" } else { folder },
        ]);
        assert!(build.status().unwrap().success() && path.exists(), "{} was not built", path.display());
    }
    path
});

/// `--engine` and the faulty engine with these arguments.
fn faulty(arguments: &str) -> String {
    format!("--engine {}", shell_words::quote(&format!("{} {arguments}", common::word(&FAULTY_ENGINE))))
}

fn pieces(fen: &Value) -> usize {
    fen.as_str().unwrap().split(' ').next().unwrap().matches(char::is_alphabetic).count()
}
