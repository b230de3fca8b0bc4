//! Parquet files, row group by row group. A row is read as that of any table, and its number stands for a line.

mod guard;
mod leaf;

use std::fmt::Write;
use std::io;
use std::sync::Arc;

use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ParquetMetaData;

use super::column::Column;
use super::header::Header;
use crate::input::bytes::Seekable;
use crate::input::cell::{Cell, ColumnType};
use crate::input::draft::Draft;
use crate::input::options::ReadOptions;
use crate::input::reading::Form;
use crate::notation::{Diagnostic, Word};
use leaf::Leaf;

const BATCH_ROWS: usize = 256;
const MAX_COLUMNS: usize = 4096;

pub struct Rows {
    file: Arc<Seekable>,
    metadata: ParquetMetaData,
    header: Header,
    types: Vec<ColumnType>,
    options: Arc<ReadOptions>,
    /// Those of the present row group; none for a column that nothing needs.
    leaves: Vec<Option<Leaf>>,
    next_group: usize,
    /// The rows of the group that are not yet decoded, and those that are decoded and not yet read.
    undecoded: usize,
    decoded: usize,
    number: u64,
    /// The cells of the present row, and the row as one line for messages to point into.
    cells: Vec<Cell>,
    text: String,
}

pub fn read(file: Seekable, options: &Arc<ReadOptions>) -> io::Result<Rows> {
    let metadata = guard::contained(|| guard::metadata(&file)).map_err(|error| io::Error::other(cause(error)))?;
    let columns = metadata.file_metadata().schema_descr().columns();
    if columns.len() > MAX_COLUMNS {
        return Err(io::Error::other(format!("it has more than the limit of {MAX_COLUMNS} columns")));
    }
    let header = Header::of_table(columns.iter().map(|column| leaf::name(column)).collect(), options);
    header.check_names(options).map_err(io::Error::other)?;
    if !header.has_positions() {
        let advice = format!("--columns fen=NAME or moves=NAME names one of {}", header.listed());
        return Err(io::Error::other(format!("no column is named 'fen' or 'moves'; {advice}")));
    }
    Ok(Rows {
        file: Arc::new(file),
        types: columns.iter().map(|column| leaf::column_type(column)).collect(),
        metadata,
        header,
        options: options.clone(),
        leaves: Vec::new(),
        next_group: 0,
        undecoded: 0,
        decoded: 0,
        number: 0,
        cells: Vec::new(),
        text: String::new(),
    })
}

fn cause(error: ParquetError) -> String {
    match error {
        ParquetError::NYI(limit) => limit,
        ParquetError::General(cause) | ParquetError::EOF(cause) => format!("bad Parquet data: {cause}"),
        ParquetError::External(cause) => format!("bad Parquet data: {cause}"),
        other => format!("bad Parquet data: {other}"),
    }
}

impl Rows {
    /// False at the end of the file.
    fn decode_batch(&mut self) -> Result<bool> {
        while self.undecoded == 0 {
            self.leaves.clear();
            let Some(group) = self.metadata.row_groups().get(self.next_group) else { return Ok(false) };
            (self.undecoded, self.next_group) = (usize::try_from(group.num_rows())?, self.next_group + 1);
            let budget = Arc::default();
            for (index, chunk) in group.columns().iter().enumerate() {
                let pages = self.needs(index).then(|| guard::Pages::open(&self.file, chunk, self.undecoded, &budget));
                self.leaves.push(pages.transpose()?.map(|pages| Leaf::new(chunk.column_descr_ptr(), pages)));
            }
        }
        self.decoded = self.undecoded.min(BATCH_ROWS);
        self.undecoded -= self.decoded;
        self.leaves.iter_mut().flatten().try_for_each(|leaf| leaf.decode(self.decoded)).map(|()| true)
    }

    fn needs(&self, column: usize) -> bool {
        let Some((name, meaning)) = self.header.names.get(column).zip(self.header.columns.get(column)) else {
            return false;
        };
        let may_claim = *meaning != Column::Ignored && (self.options.reads_claims() || *meaning != Column::Other);
        may_claim || self.options.keep.wants(name) || name.eq_ignore_ascii_case("result")
    }

    fn read_row(&mut self) -> Draft {
        let mut draft = Draft { form: Form::Parquet, ..Draft::at(self.number) };
        self.cells.clear();
        self.text.clear();
        let mut spans = Vec::with_capacity(self.leaves.len());
        for (leaf, name) in self.leaves.iter_mut().zip(&self.header.names) {
            let cell = leaf.as_mut().map_or(Some(Cell::Null), Leaf::next_cell).unwrap_or_else(|| {
                let message = format!("{} is longer than the limit of 1 MiB", Word::whole(name));
                draft.error = Some(Diagnostic::new("limit", message));
                Cell::Null
            });
            let start = self.text.len();
            match &cell {
                Cell::Text(text) if !text.contains('\n') => self.text.push_str(text),
                Cell::Text(_) | Cell::List(_) => self.text.push_str(&cell.to_string().replace('\n', " ")),
                // pandas has no other way to leave a number out.
                Cell::Float(number) if number.is_nan() => {}
                _ => _ = write!(self.text, "{cell}"),
            }
            spans.push(start..self.text.len());
            self.text.push(',');
            self.cells.push(cell);
        }
        let row = Word::whole(&self.text);
        let values: Vec<Word> = spans.into_iter().map(|span| row.part(&self.text[span]).trimmed()).collect();
        let outcome = self.header.read_row(&mut draft, &values, &self.options);
        let mut declared = Vec::new();
        let take = |index: usize| {
            declared.push((&self.header.names[index], self.types[index]));
            std::mem::take(&mut self.cells[index])
        };
        self.header.see_row(&mut draft, &values, take, &self.options);
        let mut declared = declared.into_iter().peekable();
        for field in &mut draft.fields {
            field.declared = declared.next_if(|(name, _)| **name == field.name).map(|(_, found)| found);
        }
        draft.take_outcome(outcome, &self.text, self.number);
        draft
    }
}

impl Iterator for Rows {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        self.number += 1;
        if self.decoded == 0 {
            match guard::contained(|| self.decode_batch()) {
                Ok(has_rows) => has_rows.then_some(())?,
                Err(error) => {
                    (self.next_group, self.undecoded, self.decoded) = (usize::MAX, 0, 0);
                    let message = format!("cannot read the rest of the file: {}", cause(error));
                    return Some(Draft::failed(Some(self.number), Diagnostic::new("file", message)));
                }
            }
        }
        self.decoded -= 1;
        Some(self.read_row())
    }
}
