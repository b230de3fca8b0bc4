//! Finding a record's results in a stored run. Both are in the order of the input, so the run is
//! read alongside it and never held in memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::lines::{Heading, parse_result, scan};
use crate::input::Source;
use crate::notation::fen;

/// A part of a file. Several share its handle, on one thread.
#[derive(Clone)]
pub struct Part(pub Arc<File>, pub Range<u64>);

impl Read for Part {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).seek(SeekFrom::Start(self.1.start))?;
        (&*self.0).take(self.1.end - self.1.start).read(buffer).inspect(|&length| self.1.start += length as u64)
    }
}

/// Reads one stretch of records.
struct Cursor {
    reader: BufReader<Part>,
    bytes: Vec<u8>,
    heading: Heading,
    /// The line of the input that `bytes` is the result for; none at the end.
    line: Option<u64>,
}

impl Cursor {
    /// What cannot be read now is worked out again, so an error only ends the stretch.
    fn advance(&mut self) {
        self.bytes.clear();
        let read = self.reader.read_until(b'\n', &mut self.bytes).ok();
        self.line = read.and_then(|_| self.heading.read(&self.bytes).ok()).map(|()| self.heading.line.unwrap_or(0));
    }

    fn fen(&self) -> &str {
        self.heading.fen.as_deref().unwrap_or_default()
    }
}

/// The results of earlier runs, by where their records stand.
#[derive(Default)]
pub struct Earlier {
    /// For each input file, the stretches of its records in which the line never falls. Each resumed run adds one.
    stretches: HashMap<String, Vec<Part>>,
    cursors: Vec<Cursor>,
    /// The file, line and FEN of the last look-up, and the lines that it found.
    place: (String, u64, String),
    found: Vec<u8>,
}

/// Where results wait that a later run had no use for.
pub fn displaced_file(run: &Path) -> PathBuf {
    run.with_added_extension("displaced")
}

impl Earlier {
    /// A missing file is an empty run, so that one command both starts and resumes.
    pub fn open(path: &Path) -> io::Result<Earlier> {
        let mut earlier = Earlier::default();
        earlier.add_if_present(path)?;
        // Whoever removes a run means to start afresh.
        if !earlier.stretches.is_empty() {
            earlier.add_if_present(&displaced_file(path))?;
        }
        Ok(earlier)
    }

    fn add_if_present(&mut self, path: &Path) -> io::Result<()> {
        let mut file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            other => other?,
        };
        if !file.metadata()?.is_file() {
            let mut pipe = std::mem::replace(&mut file, tempfile::tempfile()?);
            io::copy(&mut pipe, &mut file)?;
        }
        self.add(file)
    }

    pub(super) fn add(&mut self, run: File) -> io::Result<()> {
        let (run, mut last_line) = (Arc::new(run), 0);
        scan(Part(run.clone(), 0..u64::MAX), |heading, _, range| {
            let Some(line) = heading.line else { return Ok(()) };
            let has_fallen = std::mem::replace(&mut last_line, line) > line;
            match self.stretches.get_mut(&heading.file).and_then(|parts| parts.last_mut()) {
                Some(last) if last.1.end == range.start && !has_fallen => last.1.end = range.end,
                _ => self.stretches.entry(heading.file.clone()).or_default().push(Part(run.clone(), range)),
            }
            Ok(())
        })
    }

    pub(super) fn covers(&self, file: &str) -> bool {
        self.stretches.contains_key(file)
    }

    /// A result for the same position at the same line of the same file, which `answers` today's
    /// question: the record's claims and the limits may have changed.
    pub fn find<T: DeserializeOwned>(&mut self, source: &Source, answers: impl Fn(&T) -> bool) -> Option<T> {
        let position = source.position.as_ref().filter(|_| self.covers(&source.file))?;
        let lines = self.lines_at(&source.file, source.line?, &fen::write(position));
        lines.filter_map(parse_result).find(answers)
    }

    pub(super) fn lines_at(&mut self, file: &str, line: u64, fen: &str) -> impl Iterator<Item = &[u8]> + use<'_> {
        if self.place.0 != file || line < self.place.1 {
            let start = |part: &Part| {
                let reader = BufReader::with_capacity((part.1.end - part.1.start).min(1 << 16) as usize, part.clone());
                Cursor { reader, bytes: Vec::new(), heading: Heading::default(), line: Some(0) }
            };
            self.cursors = self.stretches.get(file).into_iter().flatten().map(start).collect();
            self.place = (file.to_owned(), 0, String::new());
        }
        if (self.place.1, self.place.2.as_str()) != (line, fen) {
            self.place.1 = line;
            fen.clone_into(&mut self.place.2);
            self.found.clear();
            for cursor in &mut self.cursors {
                // Another position on this line may be a later record's, as in a JSON document of one line.
                while cursor.line.is_some_and(|at| at < line || at == line && [fen, ""].contains(&cursor.fen())) {
                    if cursor.line == Some(line) && cursor.fen() == fen {
                        self.found.extend(cursor.bytes.trim_ascii_end());
                        self.found.push(b'\n');
                    }
                    cursor.advance();
                }
            }
        }
        let mut start = 0;
        let found = &self.found;
        memchr::memchr_iter(b'\n', found).map(move |end| &found[std::mem::replace(&mut start, end + 1)..end])
    }
}
