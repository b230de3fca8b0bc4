//! An earlier run to compare with.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use serde::Deserialize;

use super::{Change, Expected, Scored, Status};
use crate::chess::Position;
use crate::jobs::resume::read_objects;
use crate::notation::fen;

#[derive(Deserialize)]
struct Row {
    fen: String,
    expected: Expected,
    #[serde(flatten)]
    outcome: Change,
}

/// Results by position and claims, so that a suite may be moved or reordered.
pub struct Baseline(HashMap<(String, Expected), Change>);

impl Baseline {
    pub fn load(path: &Path) -> io::Result<Baseline> {
        let mut baseline = Baseline(HashMap::new());
        read_objects(path, |_, line| {
            let row = serde_json::from_slice::<Row>(line).ok().filter(|row| row.outcome.status != Status::Skipped);
            baseline.0.extend(row.map(|row| ((row.fen, row.expected), row.outcome)));
        })?;
        if baseline.0.is_empty() {
            return Err(io::Error::other("it holds no result of `plyforge score --format json`"));
        }
        Ok(baseline)
    }

    /// None unless both runs scored this.
    pub(super) fn compare(&self, position: &Position, now: &Scored) -> Option<Change> {
        self.0.get(&(fen::write(position), now.expected.clone())).filter(|_| now.status != Status::Skipped).cloned()
    }
}
