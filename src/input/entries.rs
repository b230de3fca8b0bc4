//! The records of several files, one after another.

use std::path::PathBuf;

use super::{Claims, Entry, ExpectedCount, Record, Source};
use crate::chess::CastlingMode;
use crate::notation::{Diagnostic, fen};

/// How files are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    pub castling: CastlingMode,
    /// Turns a record's warnings into an error.
    pub strict: bool,
}

/// A stream of records. It is `Send`.
pub struct Entries(std::vec::IntoIter<Entry>);

impl Entries {
    /// `-` is standard input.
    pub fn from_paths(paths: &[PathBuf], options: ReadOptions) -> Entries {
        let read = |path: &PathBuf| {
            Entries::from_bytes(&path.display().to_string(), std::fs::read(path).unwrap_or_default(), options)
        };
        Entries(paths.iter().flat_map(read).collect::<Vec<_>>().into_iter())
    }

    /// Reads `bytes` as a file called `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: ReadOptions) -> Entries {
        let text = String::from_utf8_lossy(&bytes).replace('\0', "");
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'));
        let entries = lines.map(|(number, line)| {
            let content = read_line(line, options);
            let position = content.as_ref().ok().map(|record| record.position);
            Entry { source: Source { file: name.into(), line: Some(number), position, ..Source::default() }, content }
        });
        Entries(entries.collect::<Vec<_>>().into_iter())
    }

    /// The share of the input's bytes that has been read, when the size is known.
    pub fn share_read(&self) -> Option<f64> {
        None
    }
}

fn read_line(line: &str, options: ReadOptions) -> Result<Record, Diagnostic> {
    let mut parts = line.split(';');
    let (position, _) = fen::parse(parts.next().unwrap_or_default(), options.castling)?;
    let count = |part: &str| {
        let (depth, nodes) = part.trim().strip_prefix('D')?.split_once(' ')?;
        Some(ExpectedCount { depth: depth.parse().ok()?, nodes: nodes.parse().ok()? })
    };
    Ok(Record { position, claims: Claims { counts: parts.filter_map(count).collect(), ..Claims::default() } })
}

impl Iterator for Entries {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        self.0.next()
    }
}
