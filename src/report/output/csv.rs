//! CSV, with a header and no summary.

use std::borrow::Cow;
use std::io;

use serde_json::Value;

use super::text::printable;
use crate::input::Source;
use crate::notation::{Diagnostic, fen};
use crate::report::Report;

const BEFORE: [&str; 4] = ["file", "line", "id", "fen"];
const AFTER: [&str; 2] = ["warnings", "message"];

#[derive(Default)]
pub struct Csv {
    /// The columns of the last header, and whether it had those of a source.
    header: Option<(&'static [&'static str], bool)>,
}

impl Csv {
    pub fn record<R: Report>(
        &mut self,
        source: Option<&Source>,
        content: Result<&R, &Diagnostic>,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().buffer_capacity(256).flexible(true).from_writer(out);
        let header = (R::COLUMNS, source.is_some());
        if self.header.replace(header) != Some(header) {
            let (before, after) = if source.is_some() { (&BEFORE[..], &AFTER[..]) } else { Default::default() };
            writer.write_record([before, R::COLUMNS, after].concat())?;
        }
        let (before, after) = source.map(|source| source_cells(source, content.err())).unwrap_or_default();
        for mut row in rows(content)? {
            row.resize(R::COLUMNS.len(), String::new());
            for cell in before.iter().chain(&row).chain(&after) {
                writer.write_field(inert(cell).as_bytes())?;
            }
            writer.write_record(None::<&[u8]>)?;
        }
        writer.flush()
    }
}

fn source_cells(source: &Source, error: Option<&Diagnostic>) -> (Vec<String>, Vec<String>) {
    let warnings: Vec<&str> = source.warnings.iter().map(|warning| warning.message.as_str()).collect();
    let before = vec![
        source.file.to_string(),
        source.line.map(|line| line.to_string()).unwrap_or_default(),
        source.id.clone().unwrap_or_default(),
        source.position.as_ref().map(fen::write).unwrap_or_default(),
    ];
    (before, vec![warnings.join(" | "), error.map(ToString::to_string).unwrap_or_default()])
}

/// At least one, so that no record goes missing.
fn rows<R: Report>(content: Result<&R, &Diagnostic>) -> io::Result<Vec<Vec<String>>> {
    let fields = match content {
        Ok(report) => match report.rows() {
            Some(rows) if !rows.is_empty() => return Ok(rows),
            _ => serde_json::to_value(report)?,
        },
        Err(_) => serde_json::json!({"status": "error"}),
    };
    Ok(vec![R::COLUMNS.iter().map(|&column| cell(&fields[column])).collect()])
}

/// A JSON value as plain text; the items of a list are separated by spaces.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

/// `text` in a form that neither a spreadsheet nor a terminal will act on.
fn inert(text: &str) -> Cow<'_, str> {
    let is_number = text.strip_prefix('-').is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_digit() || b == b'.'));
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number { format!("'{text}").into() } else { text }
}
