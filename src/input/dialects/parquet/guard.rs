//! Bounds on what a Parquet file can make the library do. It takes the sizes that a file states on trust.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Once};

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use crate::input::bytes::Seekable;

const MAX_FOOTER: u32 = 64 << 20;
/// For the largest page of each column of a row group, all together.
const MAX_PAGES: u64 = 256 << 20;
const MAX_DICTIONARY: u32 = 1 << 22;
/// For the pages that one batch of rows takes from a column of lists.
const MAX_LIST_ITEMS: u64 = 1 << 24;

/// An error whose message stands by itself.
fn refusal(message: String) -> ParquetError {
    ParquetError::NYI(message)
}

/// Does `work`, and gives an error where damage makes the library panic.
pub fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_CONTAINED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CONTAINED.get() {
                report(info);
            }
        }));
    });
    IS_CONTAINED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(false);
    outcome.unwrap_or_else(|_| Err(ParquetError::General("its parts contradict each other".to_owned())))
}

pub fn metadata(file: &Seekable) -> Result<ParquetMetaData> {
    let end = file.source.get_bytes(file.source.len().saturating_sub(8), 8).ok();
    let length = end.as_ref().and_then(|end| end.strip_suffix(b"PAR1")?.try_into().ok()).map(u32::from_le_bytes);
    match length {
        None => Err(ParquetError::General("its end is missing, as when its writer was killed".to_owned())),
        Some(..=MAX_FOOTER) => ParquetMetaDataReader::new().parse_and_finish(&file.source),
        Some(_) => Err(refusal(format!("its Parquet footer is larger than the limit of {} MiB", MAX_FOOTER >> 20))),
    }
}

/// The file, as the reader of one column sees it.
struct Chunks {
    file: Arc<Seekable>,
    largest_page: AtomicU64,
    /// The sum of that over the columns.
    budget: Arc<AtomicU64>,
}

/// The header of a page, which cannot be read if the page is too large.
struct Heading(Option<BufReader<std::fs::File>>);

impl Read for Heading {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let message = || format!("a page is damaged, or those of one row pass the limit of {} MiB", MAX_PAGES >> 20);
        self.0.as_mut().ok_or_else(|| io::Error::other(message()))?.read(buffer)
    }
}

/// A header starts with two numbers in Thrift's compact form: the kind of its page, and its size once decompressed.
fn stated_size(header: &[u8]) -> Option<u64> {
    let [0x15, _, 0x15, digits @ ..] = header else { return None };
    let last = digits.iter().take(5).position(|&digit| digit < 0x80)?;
    Some(digits[..=last].iter().rev().fold(0, |size, &digit| size << 7 | u64::from(digit & 0x7f)) / 2)
}

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.file.source.len()
    }
}

impl ChunkReader for Chunks {
    type T = Heading;

    /// The library also asks for the place after a header that it has, and then reads nothing.
    fn get_read(&self, start: u64) -> Result<Heading> {
        let mut reader = BufReader::with_capacity(1024, self.file.source.try_clone()?);
        reader.seek(SeekFrom::Start(start))?;
        let growth = stated_size(reader.fill_buf()?).map(|size| size.saturating_sub(self.largest_page.load(Relaxed)));
        let growth = growth.filter(|growth| self.budget.load(Relaxed) + growth <= MAX_PAGES);
        for sum in [&self.largest_page, &self.budget] {
            sum.fetch_add(growth.unwrap_or(0), Relaxed);
        }
        Ok(Heading(growth.map(|_| reader)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if length as u64 > MAX_PAGES {
            return Err(refusal(format!("a Parquet page is larger than the limit of {} MiB", MAX_PAGES >> 20)));
        }
        self.file.bytes_read.fetch_add(length as u64, Relaxed);
        self.file.source.get_bytes(start, length)
    }
}

/// The pages of one column in one row group.
pub struct Pages {
    reader: SerializedPageReader<Chunks>,
    /// For a column of lists, the items of the pages read since this was last cleared.
    pub items: Option<Arc<AtomicU64>>,
}

impl Pages {
    pub fn open(
        file: &Arc<Seekable>,
        chunk: &ColumnChunkMetaData,
        rows: usize,
        budget: &Arc<AtomicU64>,
    ) -> Result<Pages> {
        use Compression::{GZIP, SNAPPY, UNCOMPRESSED, ZSTD};
        if !matches!(chunk.compression(), UNCOMPRESSED | SNAPPY | GZIP(_) | ZSTD(_)) {
            let codec = chunk.compression_codec();
            return Err(refusal(format!("it is compressed with {codec:?}; write it with zstd, Snappy or gzip")));
        }
        let chunks = Chunks { file: file.clone(), largest_page: AtomicU64::new(0), budget: budget.clone() };
        let items = (chunk.column_descr().max_rep_level() > 0).then(Arc::default);
        Ok(Pages { reader: SerializedPageReader::new(Arc::new(chunks), chunk, rows, None)?, items })
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.reader.get_next_page()? else { return Ok(None) };
        let values = page.num_values();
        let is_too_long = match &self.items {
            _ if page.is_dictionary_page() => values > MAX_DICTIONARY || values as usize > 8 * page.buffer().len(),
            Some(items) => items.fetch_add(values.into(), Relaxed) + u64::from(values) > MAX_LIST_ITEMS,
            None => false,
        };
        if is_too_long {
            return Err(refusal(format!("a Parquet page is damaged, or its {values} values pass the limit")));
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.reader.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.reader.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.reader.at_record_boundary()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}
