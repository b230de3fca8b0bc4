//! A run of `score` that was saved as JSON, by position and claims, so that its suite may be moved or reordered.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;

use super::results::{Change, Effort, Expected, Status, Terms};
use crate::jobs::resume::read_objects;

/// A position, its claims, and how often the run had met both before.
pub type Key = (String, Expected, u32);

#[derive(Deserialize)]
struct Line {
    file: String,
    line: Option<u64>,
    id: Option<String>,
    fen: String,
    expected: Expected,
    max_points: u32,
    solved_at: Option<Effort>,
    #[serde(flatten)]
    outcome: Change,
    #[serde(flatten)]
    terms: Terms,
}

pub struct SavedResult {
    pub file: String,
    pub line: Option<u64>,
    pub id: Option<String>,
    pub outcome: Change,
    pub max_points: u32,
    pub solved_at: Option<Effort>,
}

pub struct SavedRun {
    pub results: IndexMap<Key, SavedResult>,
    pub terms: Terms,
    /// Whether some results were found on other terms.
    pub is_mixed: bool,
    pub is_complete: bool,
}

impl SavedRun {
    pub fn load(path: &Path) -> io::Result<SavedRun> {
        let (mut by_place, mut all_terms, mut is_complete) = (IndexMap::new(), IndexSet::new(), false);
        read_objects(path, |kind, bytes| {
            is_complete = kind == "summary"
                && serde_json::from_slice::<serde_json::Value>(bytes).is_ok_and(|summary| summary["complete"] == true);
            let Ok(Line { file, line, id, fen, expected, max_points, solved_at, outcome, terms }) =
                serde_json::from_slice(bytes)
            else {
                return;
            };
            if outcome.status != Status::Skipped {
                // A killed run may have a later line for a record, which counts.
                let result = SavedResult { file: file.clone(), line, id, outcome, max_points, solved_at };
                by_place.insert((file, line, fen, expected), (result, all_terms.insert_full(terms).0));
            }
        })?;
        let no_result = || io::Error::other("it holds no result of `plyforge score --format json`");
        let first = by_place.values().next().ok_or_else(no_result)?.1;
        let is_mixed = by_place.values().any(|(_, terms)| *terms != first);
        let mut met: HashMap<(String, Expected), u32> = HashMap::with_capacity(by_place.len());
        let results = by_place.into_iter().map(|((_, _, fen, expected), (result, _))| {
            let times = *met.entry((fen.clone(), expected.clone())).and_modify(|times| *times += 1).or_default();
            ((fen, expected, times), result)
        });
        Ok(SavedRun { results: results.collect(), terms: all_terms[first].clone(), is_mixed, is_complete })
    }

    /// What a reader should know before setting this run, called `name`, beside one on `other` terms.
    pub fn caveats(&self, name: &str, other_name: &str, other: &Terms) -> Vec<String> {
        let differs = |what: &str, ours: String, theirs: String| {
            (ours != theirs).then(|| format!("the {what} differ: {name} has {ours}, and {other_name} has {theirs}"))
        };
        let caveats = [
            differs("limits", self.terms.limits_in_words(), other.limits_in_words()),
            differs("options", self.terms.options_in_words(), other.options_in_words()),
            self.is_mixed.then(|| format!("{name} holds results of several players or limits")),
            (!self.is_complete).then(|| format!("{name} was not finished")),
        ];
        caveats.into_iter().flatten().collect()
    }
}
