//! `lint`: reading files only to see what is irregular in them.

use serde::Serialize;

use crate::input::{Entry, write_epd};

/// A record that could be read.
#[derive(Clone, Debug, Serialize)]
pub struct LintResult {
    pub status: &'static str,
    /// The record as clean EPD, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub epd: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct LintSummary {
    pub records: u64,
    pub errors: u64,
    pub warnings: u64,
    /// Whether the results are EPD, which the summary must stay out of.
    #[serde(skip)]
    pub normalize: bool,
}

impl LintSummary {
    /// Counts `entry`, and gives its result.
    pub fn check(&mut self, entry: Entry) -> Entry<LintResult> {
        self.records += u64::from(entry.source.line.is_some());
        self.errors += u64::from(entry.content.is_err());
        self.warnings += entry.source.warnings.len() as u64;
        let Entry { source, content } = entry;
        let content = content.map(|record| LintResult {
            status: "ok",
            epd: self.normalize.then(|| write_epd(&record.position, source.id.as_deref(), &record.claims)),
        });
        Entry { source, content }
    }
}
