//! Taking up the results of an earlier run, from its JSON output.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::input::Source;
use crate::notation::fen;

/// The version of JSON output, which every object carries as `format_version`.
pub const FORMAT_VERSION: u32 = 1;

/// What the fields common to all records say.
#[derive(Deserialize)]
struct Heading {
    #[serde(rename = "type")]
    kind: String,
    format_version: u32,
    file: Option<String>,
    line: Option<u64>,
    fen: Option<String>,
}

#[derive(PartialEq, Eq, Hash)]
struct Place {
    file: String,
    line: Option<u64>,
    fen: String,
}

/// The results of an earlier run, by where their records stand. The caller must still see that a
/// result answers the same question: the record's claims and the limits may have changed.
pub struct Earlier<T> {
    results: HashMap<Place, T>,
}

impl<T> Default for Earlier<T> {
    fn default() -> Earlier<T> {
        Earlier { results: HashMap::new() }
    }
}

impl<T: DeserializeOwned> Earlier<T> {
    /// A missing file is an empty run, so that one command both starts and resumes. A last line
    /// that a crash cut short is passed over, as are records that are no `T`.
    pub fn load(path: &Path) -> io::Result<Earlier<T>> {
        let mut earlier = Earlier::default();
        let file = match std::fs::File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(earlier),
            other => other?,
        };
        let mut lines = (1u64..).zip(BufReader::new(file).split(b'\n')).peekable();
        while let Some((number, line)) = lines.next() {
            let line = line?;
            let heading: Heading = match serde_json::from_slice(&line) {
                Ok(heading) => heading,
                Err(_) if line.trim_ascii().is_empty() => continue,
                Err(error) if error.is_eof() && lines.peek().is_none() => break,
                Err(_) => return Err(io::Error::other(format!("line {number} is not from a run with --format json"))),
            };
            if heading.format_version > FORMAT_VERSION {
                return Err(io::Error::other(format!("line {number} was written by a later plyforge")));
            }
            if let ("record", Some(file), Some(fen), Ok(result)) =
                (heading.kind.as_str(), heading.file, heading.fen, serde_json::from_slice(&line))
            {
                earlier.results.insert(Place { file, line: heading.line, fen }, result);
            }
        }
        Ok(earlier)
    }
}

impl<T> Earlier<T> {
    pub fn into_results(self) -> impl Iterator<Item = T> {
        self.results.into_values()
    }

    /// The result for the same position at the same line of the same file.
    pub fn take(&mut self, source: &Source) -> Option<T> {
        if self.results.is_empty() {
            return None;
        }
        let fen = fen::write(source.position.as_ref()?);
        self.results.remove(&Place { file: source.file.to_string(), line: source.line, fen })
    }
}
