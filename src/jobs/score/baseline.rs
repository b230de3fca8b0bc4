//! An earlier run to compare with.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use serde::Deserialize;

use super::{Change, Expected, Scored, Status};
use crate::chess::Position;
use crate::jobs::resume::Earlier;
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
        // A missing file is an empty run to `Earlier`, but nobody means to compare with that.
        path.metadata()?;
        let rows = Earlier::<Row>::load(path)?.into_results().filter(|row| row.outcome.status != Status::Skipped);
        let baseline = Baseline(rows.map(|row| ((row.fen, row.expected), row.outcome)).collect());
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
