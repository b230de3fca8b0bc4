//! CSV, with a header and no summary.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Write};

use super::columns::Value;
use super::rows::Table;
use super::text::printable;
use crate::input::{Cell, ColumnType};

/// Making the library's writer takes far longer than a row does, so one serves the whole run.
pub struct Csv(Box<csv::Writer<Written>>);

/// The library lends its output only for reading.
#[derive(Default)]
struct Written(RefCell<Vec<u8>>);

impl Write for Written {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.get_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Default for Csv {
    fn default() -> Csv {
        Csv(Box::new(csv::WriterBuilder::new().flexible(true).from_writer(Written::default())))
    }
}

impl Table for Csv {
    fn begin(&mut self, columns: Vec<(String, ColumnType)>, out: &mut Vec<u8>) -> io::Result<()> {
        self.add_cells(&Vec::from_iter(columns.iter().map(|(name, _)| Value::Text(name))))?;
        self.end_row(out)
    }

    fn add_cells(&mut self, cells: &[Value]) -> io::Result<()> {
        Ok(cells.iter().try_for_each(|&cell| match cell {
            Value::Null | Value::Text("") | Value::Kept(Cell::Null) => self.0.write_field(""),
            Value::Flag(flag) => self.0.write_field(if flag { "true" } else { "false" }),
            Value::Integer(number) => self.0.write_field(itoa::Buffer::new().format(number)),
            Value::Float(number) | Value::Kept(&Cell::Float(number)) => self.0.write_field(format!("{number:?}")),
            Value::Text(text) => self.0.write_field(inert(text).as_bytes()),
            Value::Kept(Cell::Text(text)) => self.0.write_field(inert(text).as_bytes()),
            Value::Kept(cell) => self.0.write_field(inert(&cell.to_string()).as_bytes()),
        })?)
    }

    fn end_row(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        self.0.write_record(None::<&[u8]>)?;
        self.0.flush()?;
        out.append(&mut self.0.get_ref().0.borrow_mut());
        Ok(())
    }
}

/// `text` in a form that neither a spreadsheet nor a terminal will act on.
fn inert(text: &str) -> Cow<'_, str> {
    let is_number = text.strip_prefix('-').is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_digit() || b == b'.'));
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number { format!("'{text}").into() } else { text }
}
