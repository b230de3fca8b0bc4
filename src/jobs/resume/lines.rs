//! The lines of a stored run.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The version of JSON output, which every object carries as `format_version`.
pub const FORMAT_VERSION: u32 = 1;

/// How the writer begins a record of a file, and the last two of the fields that all such records have.
const RECORD_START: &[u8] = br#"{"type":"record","format_version":1,"file":"#;
static FEN_FIELD: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#","fen":""#));
static WARNINGS_FIELD: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"","warnings":["#));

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

/// Visits each object, with its bytes and their place. A last line that a crash cut short is passed over.
pub fn scan(run: impl Read, mut visit: impl FnMut(&Heading, &[u8], Range<u64>) -> io::Result<()>) -> io::Result<()> {
    let (mut run, mut line, mut heading, mut end) =
        (BufReader::with_capacity(1 << 16, run), Vec::new(), Heading::default(), 0);
    for number in 1u64.. {
        line.clear();
        let start = end;
        end += run.read_until(b'\n', &mut line)? as u64;
        let refuse = |why| Err(io::Error::other(format!("line {number} {why}")));
        match heading.read(&line) {
            Ok(()) if heading.format_version > FORMAT_VERSION => return refuse("was written by a later plyforge"),
            Ok(()) => visit(&heading, &line, start..end)?,
            // After a power cut, the end of a file may read as zeros.
            Err(error) if (error.is_eof() || line.ends_with(&[0])) && run.fill_buf()?.is_empty() => break,
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(_) => return refuse("is not from a run with --format json"),
        }
    }
    Ok(())
}

/// Visits the type and the text of each object of a run, which a shell may have saved in any Unicode form.
pub fn read_objects(path: &Path, mut visit: impl FnMut(&str, &[u8])) -> io::Result<()> {
    let text = encoding_rs_io::DecodeReaderBytes::new(std::fs::File::open(path)?);
    scan(text, |heading, line, _| {
        visit(&heading.kind, line);
        Ok(())
    })
}
