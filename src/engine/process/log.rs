//! The file that `--log` keeps.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::group::lock;
use crate::backend::Stop;

const HEADING: &str = "# plyforge engine log";
const KEY: &str = "each line has a process's number, then $ (started), > (sent), < (received) or ! (standard error)";

/// Clones write to the same file.
#[derive(Clone, Debug)]
pub struct Log {
    file: Arc<Mutex<File>>,
    started: Arc<AtomicU64>,
    process: u64,
}

impl Log {
    /// Replaces an earlier log and nothing else, so a slip cannot cost a suite or a saved run.
    pub fn create(path: &Path) -> io::Result<Log> {
        let mut beginning = Vec::new();
        if path.is_file() {
            File::open(path)?.take(HEADING.len() as u64).read_to_end(&mut beginning)?;
        }
        if !beginning.is_empty() && beginning != HEADING.as_bytes() {
            return Err(io::Error::other("the file exists and is not an earlier log"));
        }
        let mut file = File::create(path)?;
        writeln!(file, "{HEADING}: {KEY}")?;
        Ok(Log { file: Arc::new(Mutex::new(file)), started: Arc::default(), process: 0 })
    }

    /// The same file, under the next process's number.
    pub(super) fn next_process(&self) -> Log {
        Log { process: self.started.fetch_add(1, Ordering::Relaxed) + 1, ..self.clone() }
    }

    pub(super) fn write(&self, mark: char, text: &str) -> Result<(), Stop> {
        let mut line = format!("{} {mark} ", self.process);
        for c in text.chars() {
            if c.is_control() && c != '\t' { line.extend(c.escape_default()) } else { line.push(c) }
        }
        line.push('\n');
        lock(&self.file).write_all(line.as_bytes()).map_err(|error| Stop::Usage(format!("cannot write --log: {error}")))
    }
}
