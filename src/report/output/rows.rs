//! Results as the rows of a table, for CSV and Parquet alike.

use std::io;

use super::columns::{Value, type_of};
use crate::input::{ColumnType, Source};
use crate::notation::{Diagnostic, fen};
use crate::report::Report;

const BEFORE: [&str; 4] = ["file", "line", "id", "fen"];
const AFTER: [&str; 2] = ["warnings", "message"];

/// Takes the cells of each row, in the order of the columns.
pub type EachRow<'a> = &'a mut dyn FnMut(&[Value]) -> io::Result<()>;

pub trait Table {
    fn begin(&mut self, columns: Vec<(String, ColumnType)>, out: &mut Vec<u8>) -> io::Result<()>;

    fn add_cells(&mut self, cells: &[Value]) -> io::Result<()>;

    fn end_row(&mut self, out: &mut Vec<u8>) -> io::Result<()>;
}

#[derive(Default)]
pub struct Rows<T> {
    pub table: T,
    /// The command's own columns in the last header, and whether it had those of a source.
    header: Option<(&'static [&'static str], bool)>,
    kept_columns: usize,
    fen: Vec<u8>,
}

impl<T: Table> Rows<T> {
    pub fn record<R: Report>(
        &mut self,
        source: Option<&Source>,
        content: Result<&R, &Diagnostic>,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let is_known = |(own, has_source): (&[&str], bool)| {
            has_source == source.is_some() && (std::ptr::eq(own, R::COLUMNS) || own == R::COLUMNS)
        };
        if !self.header.is_some_and(is_known) {
            self.header = Some((R::COLUMNS, source.is_some()));
            let kept = source.and_then(|source| source.kept.as_ref()).map_or(&[][..], |kept| &kept.columns);
            self.kept_columns = kept.len();
            self.table.begin(columns(R::COLUMNS, source.is_some(), kept), out)?;
        }
        let Some(source) = source else {
            return own_rows(content, &mut |own| {
                add_padded(&mut self.table, own, R::COLUMNS.len())?;
                self.table.end_row(out)
            });
        };
        self.fen.clear();
        if let Some(position) = &source.position {
            fen::append(position, &mut self.fen);
        }
        let before = [
            Value::Text(&source.file),
            Value::integer(source.line.map(|line| line as i64)),
            Value::text(source.id.as_deref()),
            Value::Text(str::from_utf8(&self.fen).unwrap_or_default()),
        ];
        let kept = source.kept.as_ref().map_or(&[][..], |kept| &kept.cells);
        let warnings = Vec::from_iter(source.warnings.iter().map(|warning| warning.message.as_str())).join(" | ");
        let after = [Value::Text(&warnings), Value::text(content.err().map(|error| error.message.as_str()))];
        own_rows(content, &mut |own| {
            self.table.add_cells(&before)?;
            add_padded(&mut self.table, own, R::COLUMNS.len())?;
            for column in 0..self.kept_columns {
                self.table.add_cells(&[kept.get(column).map_or(Value::Null, Value::Kept)])?;
            }
            self.table.add_cells(&after)?;
            self.table.end_row(out)
        })
    }
}

fn add_padded(table: &mut impl Table, cells: &[Value], length: usize) -> io::Result<()> {
    table.add_cells(&cells[..length.min(cells.len())])?;
    (cells.len()..length).try_for_each(|_| table.add_cells(&[Value::Null]))
}

/// A kept field whose name is taken gets `input_` before it.
fn columns(own: &[&str], has_source: bool, kept: &[(String, ColumnType)]) -> Vec<(String, ColumnType)> {
    let (before, after) = if has_source { (&BEFORE[..], &AFTER[..]) } else { Default::default() };
    let typed = |name: &&str| (name.to_string(), type_of(name));
    let mut columns: Vec<_> = before.iter().chain(own).map(typed).collect();
    for (name, kept_type) in kept {
        let mut name = name.clone();
        while after.contains(&name.as_str()) || columns.iter().any(|(taken, _)| *taken == name) {
            name.insert_str(0, "input_");
        }
        columns.push((name, *kept_type));
    }
    columns.extend(after.iter().map(typed));
    columns
}

fn own_rows<R: Report>(content: Result<&R, &Diagnostic>, each_row: EachRow) -> io::Result<()> {
    let status = |column: &&str| Value::text((*column == "status").then_some("error"));
    match content {
        Ok(report) => report.write_rows(each_row),
        Err(_) => each_row(&Vec::from_iter(R::COLUMNS.iter().map(status))),
    }
}

/// The rows of a report that has them as text, or else one of its JSON fields, so that no record goes missing.
pub fn write_as_text<R: Report + ?Sized>(report: &R, each_row: EachRow) -> io::Result<()> {
    let rows = match report.rows() {
        Some(rows) if !rows.is_empty() => rows,
        _ => {
            let fields = serde_json::to_value(report)?;
            vec![R::COLUMNS.iter().map(|&column| plain_text(&fields[column])).collect()]
        }
    };
    rows.iter().try_for_each(|row| each_row(&Vec::from_iter(row.iter().map(|cell| Value::Text(cell)))))
}

/// The items of a list are separated by spaces.
pub fn plain_text(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::Null => String::new(),
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Array(items) => items.iter().map(plain_text).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}
