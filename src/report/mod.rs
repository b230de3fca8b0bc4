//! Results as text, JSON, CSV, Parquet, JUnit, Markdown and SVG.

pub mod analyze;
pub mod bench;
pub mod bisect;
pub mod compare;
pub mod conform;
pub mod deep;
pub mod device_page;
pub mod devices;
pub mod estimate;
pub mod generate;
mod label;
pub mod lint;
pub mod mate;
pub mod output;
pub mod perft;
pub mod score;
pub mod verify;
pub mod verify_engine;

use std::io::{self, Write};

use serde::Serialize;

use crate::input::Source;
use crate::jobs::Account;

/// How a failure stands out in text.
const ALARM: anstyle::Style = anstyle::AnsiColor::Red.on_default().bold();

/// What a record means for JUnit and for the exit status.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    /// A failure in JUnit, and exit status 1.
    Fails(String),
    /// A failure in JUnit that leaves the exit status alone, as an unsolved test position does.
    Misses(String),
    Skipped(String),
}

/// The result for one record. Its JSON is its `Serialize` form, which must be an object; the
/// writer adds `type` and `format_version` and, for an entry, the fields of its source.
pub trait Report: Serialize {
    /// The columns of CSV and Parquet after those of the source. `output::columns` gives their types.
    const COLUMNS: &'static [&'static str];

    /// What a result that comes from no file is called in JUnit.
    fn name(&self) -> Option<&str> {
        None
    }

    fn verdict(&self) -> Verdict {
        Verdict::Holds
    }

    /// What became of the record's claims, for a command that checks them.
    fn account(&self) -> Account {
        Account::default()
    }

    /// Whether `--failed` lists the record.
    fn is_unsettled(&self) -> bool {
        matches!(self.verdict(), Verdict::Fails(_) | Verdict::Misses(_))
    }

    /// False if the result took no work: it was resumed, or its record was skipped.
    fn is_new(&self) -> bool {
        true
    }

    /// `source` is none for a result that comes from no entry. Text from users goes through
    /// [`output::printable`]; `anstyle` colours are dropped where they are not wanted.
    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()>;

    /// The rows as text; none gives one row of the JSON fields that `COLUMNS` names.
    fn rows(&self) -> Option<Vec<Vec<String>>> {
        None
    }

    /// The same, for a command whose results come too fast to be made text first.
    fn write_rows(&self, each_row: output::EachRow) -> io::Result<()> {
        output::write_as_text(self, each_row)
    }
}

/// The last object of a run.
pub trait Summary: Serialize {
    fn write_text(&self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    /// The text, with the account of claims before its last line, which has the totals of records.
    fn write_text_with(&self, claims: Option<Account>, out: &mut dyn Write) -> io::Result<()> {
        let mut text = Vec::new();
        self.write_text(&mut text)?;
        let last_line = memchr::memrchr(b'\n', text.trim_ascii_end()).map_or(0, |end| end + 1);
        out.write_all(&text[..last_line])?;
        claims.iter().try_for_each(|claims| writeln!(out, "{claims}"))?;
        out.write_all(&text[last_line..])
    }

    /// By default, the lines of the text.
    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut text = Vec::new();
        self.write_text(&mut text)?;
        let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&text)).to_string();
        text.lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .try_for_each(|line| output::Markup::Markdown.line(line, out))
    }
}

/// For an output that ends with its last record.
impl Summary for () {}
