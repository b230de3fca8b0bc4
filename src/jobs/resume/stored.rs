//! The one reader of stored runs.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The version of JSON output, which every object carries as `format_version`.
pub const FORMAT_VERSION: u32 = 1;

const OBJECT_STARTS: [&[u8]; 2] = [br#"{"type":"record","format_version":"#, br#"{"type":"summary","format_version":"#];
/// A longer line is damaged.
const MAX_LINE: u64 = 64 << 20;
/// A file that begins with so many lines that are not ours is no run.
const MAX_FOREIGN_LINES: u64 = 100;

/// How the writer begins a record of a file, and the last two of the fields that all such records have.
const RECORD_START: &[u8] = br#"{"type":"record","format_version":1,"file":"#;
static FEN_FIELD: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#","fen":""#));
static WARNINGS_FIELD: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"","warnings":["#));

/// A job's result, as it is stored. Resuming it and replacing it are decided by this one relation.
pub trait Keyed: DeserializeOwned {
    /// Whether it is about the same thing under test as `other`, and answers all of that one's question.
    fn covers(&self, other: &Self) -> bool;
}

/// The fields that every object starts with.
#[derive(Default, Deserialize)]
pub struct Heading {
    #[serde(rename = "type")]
    pub kind: String,
    format_version: u32,
    #[serde(default)]
    pub file: String,
    pub line: Option<u64>,
    pub fen: Option<String>,
    /// The object's text up to the number of its line, if it is a record as we write them.
    #[serde(skip)]
    start: Vec<u8>,
}

impl Heading {
    /// Becomes the heading of `object`. Parsing all of each would make resuming a shallow record
    /// slower than counting it, so one that begins as the last did is only searched.
    pub fn read(&mut self, object: &[u8]) -> serde_json::Result<()> {
        if self.read_sibling(object).is_none() {
            *self = serde_json::from_slice(object)?;
            let field = br#","line":"#;
            let end = memchr::memmem::find(object, field).filter(|_| object.starts_with(RECORD_START));
            self.start = end.map(|at| object[..at + field.len()].to_vec()).unwrap_or_default();
        }
        Ok(())
    }

    /// Within a JSON string every quote is escaped, so a field's name cannot be mistaken.
    fn read_sibling(&mut self, object: &[u8]) -> Option<()> {
        let rest =
            object.strip_prefix(&self.start[..]).filter(|rest| !self.start.is_empty() && rest.ends_with(b"}\n"))?;
        let line = str::from_utf8(&rest[..memchr::memchr(b',', rest)?]).ok()?.parse().ok()?;
        let fen =
            str::from_utf8(rest.get(FEN_FIELD.find(rest)? + FEN_FIELD.needle().len()..WARNINGS_FIELD.find(rest)?)?)
                .ok()?;
        let own = self.fen.get_or_insert_default();
        own.clear();
        own.push_str(fen);
        self.line = Some(line);
        Some(())
    }
}

/// A record's own fields, for a `T` that has none of the heading's.
pub fn parse_result<T: DeserializeOwned>(record: &[u8]) -> Option<T> {
    let own = WARNINGS_FIELD
        .find(record)
        .filter(|_| record.starts_with(RECORD_START))
        .map(|at| [b"{", &record[at + 2..]].concat());
    serde_json::from_str(str::from_utf8(own.as_deref().unwrap_or(record)).ok()?).ok()
}

/// A run in UTF-8, or a part of one. Its clones share a handle, and must stay on one thread.
#[derive(Clone)]
pub struct StoredRun {
    file: Arc<File>,
    pub(super) bytes: Range<u64>,
}

impl StoredRun {
    /// A shell may have saved the run in any Unicode form, and it may come through a pipe.
    pub fn open(path: &Path) -> io::Result<StoredRun> {
        if path.is_file() && !StoredRun::has_byte_order_mark(path)? {
            return StoredRun::of(File::open(path)?);
        }
        let (mut text, mut copy) = (encoding_rs_io::DecodeReaderBytes::new(File::open(path)?), tempfile::tempfile()?);
        io::copy(&mut text, &mut copy)?;
        StoredRun::of(copy)
    }

    pub fn has_byte_order_mark(path: &Path) -> io::Result<bool> {
        let mut head = Vec::new();
        File::open(path)?.take(3).read_to_end(&mut head)?;
        Ok(encoding_rs::Encoding::for_bom(&head).is_some())
    }

    pub(super) fn of(file: File) -> io::Result<StoredRun> {
        Ok(StoredRun { bytes: 0..file.metadata()?.len(), file: Arc::new(file) })
    }

    pub(super) fn part(&self, bytes: Range<u64>) -> StoredRun {
        StoredRun { file: self.file.clone(), bytes }
    }

    /// Visits each object, with its bytes and their place, and gives the number of damaged lines.
    pub fn read_objects(&self, mut visit: impl FnMut(&Heading, &[u8], Range<u64>)) -> io::Result<u64> {
        let (mut damaged, mut is_run) = (0, false);
        let foreign = || io::Error::other("it is not from a run with --format json");
        self.scan(|heading, line, range| {
            is_run |= heading.is_some();
            match heading {
                Some(heading) => visit(heading, line, range),
                None if !is_run && damaged == MAX_FOREIGN_LINES => return Err(foreign()),
                None => damaged += 1,
            }
            Ok(())
        })?;
        if damaged > 0 && !is_run { Err(foreign()) } else { Ok(damaged) }
    }

    /// Visits each line. A damaged one has no heading, and a last one that a crash cut short is passed over.
    pub(super) fn scan(
        &self,
        mut visit: impl FnMut(Option<&Heading>, &[u8], Range<u64>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut run = BufReader::with_capacity(1 << 16, self.clone());
        let (mut line, mut heading, mut end) = (Vec::new(), Heading::default(), self.bytes.start);
        while !run.fill_buf()?.is_empty() {
            line.clear();
            let start = end;
            end += run.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? as u64;
            match heading.read(&line) {
                Ok(()) if heading.format_version > FORMAT_VERSION => {
                    return Err(io::Error::other("it was written by a later plyforge"));
                }
                Ok(()) => visit(Some(&heading), &line, start..end)?,
                Err(_) if line.trim_ascii().is_empty() || is_cut_short(&line) => {}
                Err(_) => visit(None, &line, start..end)?,
            }
        }
        Ok(())
    }
}

impl Read for StoredRun {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.file).seek(SeekFrom::Start(self.bytes.start))?;
        let length = (&*self.file).take(self.bytes.end - self.bytes.start).read(buffer)?;
        self.bytes.start += length as u64;
        Ok(length)
    }
}

/// After a power cut, the end of a file may read as zeros.
fn is_cut_short(line: &[u8]) -> bool {
    let text = &line[..line.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    !line.ends_with(b"\n") && OBJECT_STARTS.iter().any(|start| text.starts_with(start) || start.starts_with(text))
}
