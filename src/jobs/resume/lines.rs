//! The lines of a stored run.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

/// The version of JSON output, which every object carries as `format_version`.
pub const FORMAT_VERSION: u32 = 1;

/// The fields that every object starts with.
#[derive(Deserialize)]
pub struct Heading<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    format_version: u32,
    #[serde(default, borrow)]
    pub file: Cow<'a, str>,
    pub line: Option<u64>,
    pub fen: Option<&'a str>,
}

impl<'a> Heading<'a> {
    /// `head` is scratch space. What follows the heading is not parsed, which would take twice as long.
    pub fn of(line: &[u8], head: &'a mut Vec<u8>) -> serde_json::Result<Heading<'a>> {
        static LAST_FIELD: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"","warnings":["#));
        let is_whole_record = line.starts_with(br#"{"type":"record""#) && line.ends_with(b"}\n");
        let end = LAST_FIELD.find(line).filter(|_| is_whole_record).map(|quote| quote + 1);
        head.clear();
        head.extend_from_slice(&line[..end.unwrap_or(line.len())]);
        head.extend(end.map(|_| b'}'));
        serde_json::from_slice(head)
    }
}

/// Visits each object, with its bytes and their place. A last line that a crash cut short is passed over.
pub fn scan(run: impl Read, mut visit: impl FnMut(Heading, &[u8], Range<u64>) -> io::Result<()>) -> io::Result<()> {
    let (mut run, mut line, mut head, mut end) = (BufReader::with_capacity(1 << 16, run), Vec::new(), Vec::new(), 0);
    for number in 1u64.. {
        line.clear();
        let start = end;
        end += run.read_until(b'\n', &mut line)? as u64;
        let refuse = |why| Err(io::Error::other(format!("line {number} {why}")));
        match Heading::of(&line, &mut head) {
            Ok(heading) if heading.format_version > FORMAT_VERSION => return refuse("was written by a later plyforge"),
            Ok(heading) => visit(heading, &line, start..end)?,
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
