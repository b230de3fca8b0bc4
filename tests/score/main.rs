//! `plyforge score`, run as a user would.

#[path = "../common/mod.rs"]
mod common;

mod built_in;
mod claims;
mod compare;
#[cfg(unix)]
mod engines;
mod real_suites;
mod runs;
mod suites;

use common::Run;
use serde_json::Value;

/// White mates with Ra8.
const BACK_RANK: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";
/// White mates in two: Re8+ Rxe8 Rxe8.
const TWO_ROOKS: &str = "2r3k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - -";
/// White wins the queen with Nc7+.
const FORK: &str = "q3k3/8/8/3N4/8/8/4P3/4K3 w - -";
const OPENING: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";

/// Scores `suite`, given on standard input, with JSON output.
fn score(options: &str, suite: &str) -> Run {
    common::plyforge_with_input(&format!("score - --format json {options}"), suite)
}

/// One field of every record; `pointer` is a JSON pointer.
fn column(run: &Run, pointer: &str) -> Value {
    run.records().iter().map(|record| record.pointer(pointer).cloned().unwrap_or_default()).collect()
}
