//! A run of `score` that was saved as JSON, by position and claims, so that its suite may be moved or reordered.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::Value;

use super::results::{Change, Effort, Expected, Status, Terms};
use crate::jobs::resume::StoredRun;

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

/// The part of the last object that tells whether the file is whole.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Totals {
    complete: bool,
    records: u64,
    errors: u64,
    kept: u64,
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
    /// Records whose lines are damaged or gone.
    pub damaged: u64,
    /// Records that the run could not read, or had a claim of and skipped.
    pub unscored: u64,
}

impl SavedRun {
    pub fn load(path: &Path) -> io::Result<SavedRun> {
        let (mut by_place, mut all_terms) = (IndexMap::new(), IndexSet::new());
        let (mut totals, mut sound, mut unsound, mut unscored) = (None, 0, 0, 0);
        let unreadable = StoredRun::open(path)?.read_objects(|heading, bytes, _| {
            totals = None;
            match serde_json::from_slice(bytes) {
                Ok(Line { file, line, id, fen, expected, max_points, solved_at, outcome, terms }) => {
                    sound += 1;
                    if outcome.status == Status::Skipped {
                        return unscored += u64::from(expected != Expected::default());
                    }
                    // A killed run may have a later line for a record, which counts.
                    let result = SavedResult { file: file.clone(), line, id, outcome, max_points, solved_at };
                    by_place.insert((file, line, fen, expected), (result, all_terms.insert_full(terms).0));
                }
                Err(_) if heading.kind == "summary" => totals = serde_json::from_slice::<Totals>(bytes).ok(),
                Err(_) if serde_json::from_slice::<Value>(bytes).is_ok_and(|line| line["status"] == "error") => {
                    unscored += 1;
                }
                Err(_) => unsound += 1,
            }
        })?;
        let stated = totals.as_ref().map(|it| it.records.saturating_add(it.kept).saturating_sub(it.errors));
        let damaged = u64::max(unreadable + unsound, stated.unwrap_or(0).saturating_sub(sound));
        let is_complete = totals.is_some_and(|totals| totals.complete);
        let no_result = || io::Error::other("it holds no result of `plyforge score --format json`");
        let first = by_place.values().next().ok_or_else(no_result)?.1;
        let is_mixed = by_place.values().any(|(_, terms)| *terms != first);
        let mut met: HashMap<(String, Expected), u32> = HashMap::with_capacity(by_place.len());
        let results = by_place.into_iter().map(|((_, _, fen, expected), (result, _))| {
            let times = *met.entry((fen.clone(), expected.clone())).and_modify(|times| *times += 1).or_default();
            ((fen, expected, times), result)
        });
        Ok(SavedRun {
            results: results.collect(),
            terms: all_terms[first].clone(),
            is_mixed,
            is_complete,
            damaged,
            unscored,
        })
    }

    /// Why this run, called `name`, may lack results.
    pub fn gaps(&self, name: &str) -> Vec<String> {
        let gaps = [
            (!self.is_complete).then(|| format!("{name} was not finished")),
            (self.damaged > 0).then(|| format!("{name} has damaged or missing lines: {}", self.damaged)),
        ];
        gaps.into_iter().flatten().collect()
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
        ];
        caveats.into_iter().flatten().chain(self.gaps(name)).collect()
    }
}
