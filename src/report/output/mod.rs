//! Writing any command's results in the chosen format.

use std::borrow::Cow;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Report, Summary};
use crate::input::{Entry, Source};
use crate::jobs::resume::FORMAT_VERSION;
use crate::notation::fen;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Junit,
}

/// `text` with its control characters escaped, so that it cannot steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub struct Writer {
    pub format: Format,
    pub out: Box<dyn Write + Send>,
}

impl Writer {
    pub fn entry<R: Report>(&mut self, entry: &Entry<R>) -> io::Result<()> {
        let Source { file, line, id, position, warnings } = &entry.source;
        let warnings: Vec<String> = warnings.iter().map(ToString::to_string).collect();
        let source = json!({"file": **file, "line": line, "id": id, "fen": position.as_ref().map(fen::write), "warnings": warnings});
        match (&entry.content, self.format) {
            (Ok(report), Format::Text) => report.write_text(Some(&entry.source), &mut self.out),
            (Err(_), Format::Text) => Ok(()),
            (Ok(report), _) => self.json("record", [source, serde_json::to_value(report)?]),
            (Err(error), _) => self.json("record", [source, json!({"status": "error", "message": error.message})]),
        }
    }

    pub fn record<R: Report>(&mut self, report: &R) -> io::Result<()> {
        match self.format {
            Format::Text => report.write_text(None, &mut self.out),
            _ => self.json("record", [serde_json::to_value(report)?]),
        }
    }

    pub fn finish(&mut self, summary: &impl Summary) -> io::Result<()> {
        match self.format {
            Format::Text => summary.write_text(&mut self.out)?,
            _ => self.json("summary", [serde_json::to_value(summary)?])?,
        }
        self.out.flush()
    }

    fn json(&mut self, kind: &str, parts: impl IntoIterator<Item = Value>) -> io::Result<()> {
        let heading = json!({"type": kind, "format_version": FORMAT_VERSION});
        let fields = [heading].into_iter().chain(parts).filter_map(|part| part.as_object().cloned());
        writeln!(self.out, "{}", Value::Object(fields.flatten().collect()))
    }
}

/// Three digits and a decimal prefix, such as `1.25 G`.
pub fn with_prefix(value: f64) -> String {
    let prefixes = ["", " k", " M", " G", " T", " P", " E"];
    let power = ((value.max(1.0).log10() / 3.0) as usize).min(prefixes.len() - 1);
    let scaled = value / 1000f64.powi(power as i32);
    let decimals = if scaled < 10.0 { 2 } else { usize::from(scaled < 100.0) };
    format!("{scaled:.decimals$}{}", prefixes[power])
}
