//! The file that `--log` keeps.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use plyforge_core::backend::Stop;

use super::group::lock;

pub const HEADING: &str = "# plyforge engine log";
const KEY: &str = "each line has a process's number, then $ (started), > (sent), < (received) or ! (standard error)";

/// Clones write to the same file.
#[derive(Clone)]
pub struct Log {
    file: Arc<Mutex<Box<dyn Write + Send>>>,
    started: Arc<AtomicU64>,
    process: u64,
}

impl Log {
    pub fn new(mut file: Box<dyn Write + Send>) -> io::Result<Log> {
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
