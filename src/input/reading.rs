//! How a file was read, for its user to check.

use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;

use super::kept::NamedCell;

/// No more names than this are listed for one file.
const MAX_NAMES: usize = 256;

/// The dialect of a record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Epd,
    CountPerDepth,
    DepthThenCount,
    Training,
    Blocks,
    Problems,
    Table,
    Json,
    Parquet,
    Pgn,
    Pattern,
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Form::Epd => "FEN or EPD",
            Form::CountPerDepth => "FENs with a count for each depth",
            Form::DepthThenCount => "FENs with a depth and its count",
            Form::Training => "FENs with a score and a result",
            Form::Blocks => "blocks of lines",
            Form::Problems => "FENs with solutions",
            Form::Table => "a table",
            Form::Json => "JSON",
            Form::Parquet => "Parquet",
            Form::Pgn => "PGN",
            Form::Pattern => "lines of --pattern",
        }
    }
}

/// It comes with the first record of a file, and again if a later one needs another decision.
#[derive(Debug)]
pub struct Reading {
    /// Such as `read as PGN; the opponent moves first in puzzles, by their results`.
    pub summary: String,
    pub fields: FieldList,
}

/// The names of a file's fields, and whether any record used each. It is whole once the file has been read.
#[derive(Clone, Debug, Default)]
pub struct FieldList(Arc<Mutex<IndexMap<String, bool>>>);

impl FieldList {
    pub fn add(&self, fields: &[NamedCell]) {
        let mut names = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for NamedCell { name, is_used, .. } in fields {
            if let Some(was_used) = names.get_mut(name) {
                *was_used |= is_used;
            } else if names.len() < MAX_NAMES {
                names.insert(name.clone(), *is_used);
            }
        }
    }

    pub fn names(&self, used: bool) -> Vec<String> {
        let names = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        names.iter().filter(|&(_, &is_used)| is_used == used).map(|(name, _)| name.clone()).collect()
    }
}
