//! How `generate` is reported.

use std::io::{self, Write};

use super::output::printable;
use super::{Report, Summary};
use crate::input::{Claims, ExpectedCount, Source, write_epd};
use crate::jobs::generate::{GenerateSummary, Generated};

impl Report for Generated {
    const COLUMNS: &'static [&'static str] = &["depth", "nodes"];

    /// The text is the suite.
    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let counts = self.counts.iter().map(|count| ExpectedCount { depth: count.depth, nodes: count.nodes.0 });
        let claims =
            Claims { counts: counts.collect(), stated_en_passant: self.stated_en_passant, ..Claims::default() };
        let id = source.and_then(|source| source.id.as_deref());
        writeln!(out, "{}", printable(&write_epd(&self.position, id, &claims)))
    }

    fn rows(&self) -> Option<Vec<Vec<String>>> {
        Some(self.counts.iter().map(|count| vec![count.depth.to_string(), count.nodes.to_string()]).collect())
    }
}

impl Summary for GenerateSummary {}
