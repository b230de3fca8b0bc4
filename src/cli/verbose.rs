//! The log of what is chosen and why: on standard error for `--verbose`, and kept for `devices --report`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;

use super::progress;
use crate::report::output::printable;

/// A report has no use for more.
const MOST_KEPT_LINES: usize = 1000;

struct Logger {
    is_shown: AtomicBool,
    kept: Mutex<Option<Vec<String>>>,
    started: Mutex<Option<Instant>>,
}

static LOGGER: Logger = Logger { is_shown: AtomicBool::new(false), kept: Mutex::new(None), started: Mutex::new(None) };

pub fn show() {
    LOGGER.is_shown.store(true, Relaxed);
    start();
}

/// Runs `work`, and gives the lines that were logged meanwhile.
pub fn kept<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    *LOGGER.kept.lock() = Some(Vec::new());
    start();
    (work(), LOGGER.kept.lock().take().unwrap_or_default())
}

fn start() {
    LOGGER.started.lock().get_or_insert_with(Instant::now);
    // It fails only if it was set before.
    let _ = log::set_logger(&LOGGER);
    log::set_max_level(log::LevelFilter::Info);
}

impl log::Log for Logger {
    /// What libraries log may hold paths, which a report must not.
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("plyforge")
    }

    fn log(&self, record: &log::Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let seconds = self.started.lock().map_or(0.0, |started| started.elapsed().as_secs_f64());
        let line = format!("[{seconds:8.3}] {}", record.args());
        if self.is_shown.load(Relaxed) {
            progress::say(&format!("{}\n", printable(&line)));
        }
        if let Some(kept) = self.kept.lock().as_mut().filter(|kept| kept.len() < MOST_KEPT_LINES) {
            kept.push(line);
        }
    }

    fn flush(&self) {}
}
