//! Markdown, for a pull request or the summary of a CI job: the totals, and then what did not pass.

use std::io::{self, Write};

use super::table::{Markup, Row, cell};
use crate::input::Source;
use crate::jobs::Account;
use crate::notation::{Diagnostic, fen};
use crate::report::{Report, Summary, Verdict};

/// A comment on a pull request holds about 65,000 characters.
pub const MOST_ROWS: usize = 50;

pub struct Markdown {
    command: &'static str,
    rows: Vec<Row>,
    not_passed: u64,
    pub run_errors: Vec<String>,
}

impl Markdown {
    pub fn new(command: &'static str) -> Markdown {
        Markdown { command, rows: Vec::new(), not_passed: 0, run_errors: Vec::new() }
    }

    pub fn record<R: Report>(&mut self, source: Option<&Source>, content: Result<&R, &Diagnostic>) {
        let why = match content.map(Report::verdict) {
            Ok(Verdict::Holds | Verdict::Skipped(_)) => return,
            Ok(Verdict::Fails(why) | Verdict::Misses(why)) => why,
            Err(error) => format!("error: {error}"),
        };
        self.not_passed += 1;
        if self.rows.len() < MOST_ROWS {
            let fen = source.and_then(|source| source.position.as_ref()).map(fen::write);
            self.rows.push(vec![cell("Record", source.map(Source::label)), cell("FEN", fen), cell("Why", why)]);
        }
    }

    pub fn write_document(
        &self,
        summary: &impl Summary,
        claims: Option<Account>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        writeln!(out, "### plyforge {}\n", self.command)?;
        self.run_errors.iter().try_for_each(|error| writeln!(out, "**Error:** {}\n", Markup::Markdown.inert(error)))?;
        claims.iter().try_for_each(|claims| Markup::Markdown.line(&claims.to_string(), out))?;
        summary.write_markdown(out)?;
        Markup::Markdown.table(&first_of("Not passed", self.rows.len(), self.not_passed as usize), &self.rows, 3, out)
    }
}

/// The title of a table that may be cut short.
pub fn first_of(title: &str, shown: usize, all: usize) -> String {
    if shown < all { format!("{title}: the first {shown} of {all}") } else { title.to_owned() }
}
