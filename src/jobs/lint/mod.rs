//! `lint`: reading files only to see what is irregular in them.

use plyforge_core::backend::Watch;
use serde::Serialize;

use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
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
    pub fn add(&mut self, entry: &Entry<LintResult>) {
        self.records += u64::from(entry.source.line.is_some());
        self.errors += u64::from(entry.content.is_err());
        self.warnings += entry.source.warnings.len() as u64;
    }
}

/// Reading is all the work there is.
pub fn run(input: Input, normalize: bool, watch: &Watch, emit: Emit<LintResult>) -> Result<(), Halt> {
    let input = input.map(move |source, record| LintResult {
        status: "ok",
        epd: normalize.then(|| write_epd(&record.position, source.id.as_deref(), &record.claims)),
    });
    let pass = |(): &mut (), results: Vec<_>, _: &Watch, done: Done<_>| results.into_iter().map(Ok).try_for_each(done);
    pipeline::run(input, Batching::Records(1024), vec![()], watch, pass, emit)
}
