//! The progress bar, which only a terminal sees.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle, WeakProgressBar};

use crate::backend::Watch;
use crate::report::output::with_prefix;

const TICK: Duration = Duration::from_millis(150);
const STEPS: f64 = 1000.0;
/// Less of a job says too little about the rest.
const LEAST_SHARE_FOR_TIME_LEFT: f64 = 0.02;

/// The bar that is on the terminal now.
static SHOWN: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// Writes to standard error from any thread, around the bar if there is one.
pub fn say(text: &str) {
    let bar = SHOWN.lock().ok().and_then(|shown| shown.as_ref()?.upgrade()).unwrap_or_else(ProgressBar::hidden);
    let _ = bar.suspend(|| anstream::stderr().write_all(text.as_bytes()));
}

/// Follows a [`Watch`] until it is dropped.
pub struct Progress {
    bar: ProgressBar,
    ticker: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn hidden() -> Progress {
        Progress { bar: ProgressBar::hidden(), ticker: None }
    }

    /// `unit` names the watch's items, such as `nodes`.
    pub fn follow(watch: &Watch, unit: &'static str) -> Progress {
        if !std::io::stderr().is_terminal() {
            return Progress::hidden();
        }
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg}");
        let bar = ProgressBar::new(STEPS as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        SHOWN.lock().into_iter().for_each(|mut shown| *shown = Some(bar.downgrade()));
        let (stop, stopped) = mpsc::channel();
        let (ticking, watch, started) = (bar.clone(), watch.clone(), Instant::now());
        let tick = move || {
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let (share, items) = watch.progress();
                ticking.set_message(message(&watch.stage(), share, items, unit, started.elapsed().as_secs_f64()));
                ticking.set_position((share.min(1.0) * STEPS) as u64);
            }
        };
        Progress { bar, ticker: std::thread::Builder::new().spawn(tick).ok().map(|thread| (stop, thread)) }
    }

    /// Takes the bar away while `write` uses the terminal.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        if self.ticker.is_some() { self.bar.suspend(write) } else { write() }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.ticker.take() {
            drop(stop);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}

/// The stage, the rate and the time left, as far as each is known.
fn message(stage: &str, share: f64, items: f64, unit: &str, seconds: f64) -> String {
    let stage = (!stage.is_empty()).then(|| stage.to_owned());
    let rate = (items > 0.0).then(|| format!("{} {unit}/s", with_prefix(items / seconds)));
    let left = Duration::try_from_secs_f64(seconds * (1.0 - share).max(0.0) / share).ok();
    // A job of days may take long over its first hundredths, and a minute of it says enough.
    let is_telling = share >= LEAST_SHARE_FOR_TIME_LEFT || items > 0.0 && seconds > 60.0;
    let left = left.filter(|left| is_telling && left.as_secs() < 1 << 40);
    let left = left.map(|left| format!("{:#} left", HumanDuration(left)));
    [stage, rate, left].into_iter().flatten().collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_known_is_shown() {
        assert_eq!(message("merging", 0.001, 0.0, "nodes", 1.0), "merging");
        assert_eq!(message("", 0.0, 0.0, "nodes", 100.0), "");
        let shown = message("counting", 0.25, 2e9, "nodes", 10.0);
        assert!(shown.starts_with("counting; 200") && shown.ends_with("nodes/s; 30s left"), "{shown}");
    }
}
