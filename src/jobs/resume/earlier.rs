//! Finding a record's results in a stored run. Both are in the order of the input, so the run is
//! read alongside it and never held in memory.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::stored::{Heading, Keyed, StoredRun, parse_result};
use crate::input::Source;
use crate::jobs::replace::waiting_file;
use crate::notation::fen;

/// Reads one stretch of records.
struct Cursor {
    reader: BufReader<StoredRun>,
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
    stretches: HashMap<String, Vec<StoredRun>>,
    cursors: Vec<Cursor>,
    /// The file, line and FEN of the last look-up, and the lines that it found.
    place: (String, u64, String),
    found: Vec<u8>,
    /// The lines that could not be read. Their records are worked on again.
    pub damaged: u64,
    /// The file and the line of each record that the run itself has failed.
    pub failures: HashSet<(String, u64)>,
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
        let (damaged, failures) = (earlier.damaged, earlier.failures.clone());
        // Whoever removes a run means to start afresh.
        if !earlier.stretches.is_empty() {
            // Either may hold no run: another format's output, or damaged lines alone.
            for side_file in [waiting_file(path), displaced_file(path)] {
                let _ = earlier.add_if_present(&side_file);
            }
        }
        Ok(Earlier { damaged, failures, ..earlier })
    }

    pub(super) fn add_if_present(&mut self, path: &Path) -> io::Result<()> {
        match StoredRun::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            run => self.add(&run?),
        }
    }

    pub(super) fn add(&mut self, run: &StoredRun) -> io::Result<()> {
        let (mut last_line, failure) = (u64::MAX, memchr::memmem::Finder::new(br#""status":"fail""#));
        self.damaged += run.read_objects(|heading, bytes, range| {
            let Some(line) = heading.line else { return };
            if failure.find(bytes).is_some() {
                self.failures.insert((heading.file.clone(), line));
            }
            let has_fallen = std::mem::replace(&mut last_line, line) > line;
            match self.stretches.get_mut(&heading.file).and_then(|parts| parts.last_mut()) {
                Some(last) if last.bytes.end == range.start && !has_fallen => last.bytes.end = range.end,
                _ => self.stretches.entry(heading.file.clone()).or_default().push(run.part(range)),
            }
        })?;
        Ok(())
    }

    pub(super) fn covers(&self, file: &str) -> bool {
        self.stretches.contains_key(file)
    }

    /// A result for the same position at the same line of the same file that covers `question`, and `is_usable`.
    pub fn find<T: Keyed>(&mut self, source: &Source, question: &T, is_usable: impl Fn(&T) -> bool) -> Option<T> {
        let position = source.position.as_ref().filter(|_| self.covers(&source.file))?;
        let lines = self.lines_at(&source.file, source.line?, &fen::write(position));
        lines.filter_map(parse_result).find(|stored: &T| stored.covers(question) && is_usable(stored))
    }

    pub(super) fn lines_at(&mut self, file: &str, line: u64, fen: &str) -> impl Iterator<Item = &[u8]> + use<'_> {
        if self.place.0 != file || line < self.place.1 {
            let start = |part: &StoredRun| {
                let reader =
                    BufReader::with_capacity((part.bytes.end - part.bytes.start).min(1 << 16) as usize, part.clone());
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
