//! The progress bar, which only a terminal sees.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::backend::Watch;
use crate::report::output::with_prefix;

const TICK: Duration = Duration::from_millis(150);
const STEPS: f64 = 1000.0;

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
        let (stop, stopped) = mpsc::channel();
        let (ticking, watch, started) = (bar.clone(), watch.clone(), Instant::now());
        let tick = move || {
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let (share, items) = watch.progress();
                ticking.set_message(rate_and_time_left(share, items, unit, started.elapsed().as_secs_f64()));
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

fn rate_and_time_left(share: f64, items: f64, unit: &str, seconds: f64) -> String {
    let rate = format!("{} {unit}/s", with_prefix(items / seconds));
    match Duration::try_from_secs_f64(seconds * (1.0 - share).max(0.0) / share) {
        Ok(left) if left.as_secs() < 1 << 40 => format!("{rate}, {:#} left", HumanDuration(left)),
        _ => rate,
    }
}
