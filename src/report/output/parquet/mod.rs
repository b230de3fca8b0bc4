//! Parquet, written by row group. One group is encoded on a thread of its own while the next is filled.

mod column;

use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;

use parquet::basic::{Compression, ZstdLevel};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::columns::Value;
use super::rows::Table;
use crate::input::{ColumnType, Scalar};
use column::Column;

const GROUP_ROWS: usize = 1 << 16;
const GROUP_BYTES: usize = 32 << 20;

/// The file, which keeps its index in memory, and the columns of a group that has been written to it.
type Encoder = (SerializedFileWriter<Vec<u8>>, Vec<Column>);

#[derive(Default)]
pub struct Parquet {
    pub uses_snappy: bool,
    columns: Vec<Column>,
    rows: usize,
    /// The cells of the present row so far.
    filled: usize,
    encoding: Option<JoinHandle<Result<Encoder>>>,
}

impl Table for Parquet {
    fn begin(&mut self, columns: Vec<(String, ColumnType)>, _: &mut Vec<u8>) -> io::Result<()> {
        if self.encoding.is_some() {
            return Err(io::Error::other("these results have several shapes, and Parquet has one; use --format json"));
        }
        let codec = if self.uses_snappy { Compression::SNAPPY } else { Compression::ZSTD(ZstdLevel::default()) };
        self.columns = columns.into_iter().map(|(name, kind)| Column::new(name, kind)).collect();
        let spare = self.columns.clone();
        self.encoding = Some(std::thread::Builder::new().spawn(move || Ok((open(&spare, codec)?, spare)))?);
        Ok(())
    }

    fn add_cells(&mut self, cells: &[Value]) -> io::Result<()> {
        for (column, &cell) in self.columns[self.filled..].iter_mut().zip(cells) {
            column.push(cell)?;
        }
        self.filled += cells.len();
        Ok(())
    }

    fn end_row(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        (self.rows, self.filled) = (self.rows + 1, 0);
        let bytes = || self.columns.iter().map(Column::bytes).sum::<usize>();
        if self.rows == GROUP_ROWS || self.rows.is_multiple_of(16) && bytes() >= GROUP_BYTES {
            self.end_group(out)?;
        }
        Ok(())
    }
}

impl Parquet {
    pub fn finish(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        if self.encoding.is_none() {
            // Readers refuse a file with no column.
            self.begin(vec![("status".to_owned(), Scalar::Text.single())], out)?;
        }
        if self.rows > 0 {
            self.end_group(out)?;
        }
        let (file, _) = self.wait(out)?;
        out.append(&mut file.into_inner()?);
        Ok(())
    }

    fn end_group(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        let (mut file, spare) = self.wait(out)?;
        let mut full = std::mem::replace(&mut self.columns, spare);
        let encode = move || write_group(&mut file, &mut full).map(|()| (file, full));
        (self.encoding, self.rows) = (Some(std::thread::Builder::new().spawn(encode)?), 0);
        Ok(())
    }

    /// Waits for the last group, and gives its bytes to `out`.
    fn wait(&mut self, out: &mut Vec<u8>) -> io::Result<Encoder> {
        let encoded = self.encoding.take().and_then(|thread| thread.join().ok());
        let (mut file, spare) = encoded.ok_or_else(|| io::Error::other("the Parquet encoder has stopped"))??;
        file.flush()?;
        out.append(file.inner_mut());
        Ok((file, spare))
    }
}

fn open(columns: &[Column], codec: Compression) -> Result<SerializedFileWriter<Vec<u8>>> {
    let fields = columns.iter().map(|column| column.field().map(Arc::new)).collect::<Result<_>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder()
        .set_created_by(concat!("plyforge version ", env!("CARGO_PKG_VERSION")).to_owned())
        .set_compression(codec)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true)
        // These seldom repeat.
        .set_column_dictionary_enabled("fen".into(), false)
        .set_column_dictionary_enabled("id".into(), false);
    // Ranges let a reader pass over whole groups. Those of text cost more to find than they save.
    let ranged = columns.iter().filter(|column| column.kind.scalar != Scalar::Text);
    let properties = ranged.fold(properties, |properties, column| {
        properties.set_column_statistics_enabled(column.name.as_str().into(), EnabledStatistics::Chunk)
    });
    SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build()))
}

/// Leaves the columns empty.
fn write_group(file: &mut SerializedFileWriter<Vec<u8>>, columns: &mut [Column]) -> Result<()> {
    let mut group = file.next_row_group()?;
    for column in columns {
        let mut writer = group.next_column()?.ok_or_else(|| ParquetError::General("a column is missing".to_owned()))?;
        column.drain_into(&mut writer)?;
        writer.close()?;
    }
    group.close().map(drop)
}
