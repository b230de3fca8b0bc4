//! The progress bar, which only a terminal sees.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle, WeakProgressBar};
use plyforge_core::backend::Watch;

use crate::report::output::with_prefix;

const TICK: Duration = Duration::from_millis(150);
const STEPS: f64 = 1000.0;
/// Less of a job says too little about the rest.
const LEAST_SHARE_FOR_TIME_LEFT: f64 = 0.05;
/// Unless that much has taken this long: a job of days is slow to get there.
const TELLING_SECONDS: f64 = 60.0;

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
        // What was done before says nothing of the pace.
        let (share_before, items_before) = watch.progress();
        let tick = move || {
            let mut stage = Stage::default();
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let ((share, items), seconds) = (watch.progress(), started.elapsed().as_secs_f64());
                let (name, now) = (
                    watch.stage(),
                    Moment { seconds, share: (share - share_before) / (1.0 - share_before).max(f64::EPSILON) },
                );
                if name != stage.name {
                    stage = Stage { name, began: now };
                }
                ticking.set_message(message(&stage, now, items - items_before, unit));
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

#[derive(Clone, Copy, Default)]
struct Moment {
    seconds: f64,
    share: f64,
}

#[derive(Default)]
struct Stage {
    name: String,
    began: Moment,
}

/// The stage, the rate and the time left, as far as each is known.
fn message(stage: &Stage, now: Moment, items: f64, unit: &str) -> String {
    let name = (!stage.name.is_empty()).then(|| stage.name.clone());
    let rate = (items > 0.0).then(|| format!("{} {unit}/s", with_prefix(items / now.seconds)));
    let is_telling = now.share >= LEAST_SHARE_FOR_TIME_LEFT || items > 0.0 && now.seconds > TELLING_SECONDS;
    let left = time_left(stage.began, now).filter(|_| is_telling).map(|left| format!("{:#} left", HumanDuration(left)));
    [name, rate, left].into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// The shares of stages are guesses, so a stage that has lasted a while is judged by its own pace.
fn time_left(stage_began: Moment, now: Moment) -> Option<Duration> {
    let has_lasted = now.seconds - stage_began.seconds >= now.seconds / 5.0 && now.share > stage_began.share;
    let since = if has_lasted { stage_began } else { Moment::default() };
    let left = (now.seconds - since.seconds) * (1.0 - now.share).max(0.0) / (now.share - since.share);
    Duration::try_from_secs_f64(left).ok().filter(|left| left.as_secs() < 1 << 40)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: f64, share: f64) -> Moment {
        Moment { seconds, share }
    }

    #[test]
    fn only_what_is_known_is_shown() {
        let stage = |name: &str| Stage { name: name.to_owned(), ..Stage::default() };
        assert_eq!(message(&stage("merging"), at(100.0, 0.01), 0.0, "nodes"), "merging");
        assert_eq!(message(&stage(""), at(100.0, 0.0), 0.0, "nodes"), "");
        let shown = message(&stage("counting"), at(10.0, 0.25), 2e9, "nodes");
        assert!(shown.starts_with("counting; 200") && shown.ends_with("nodes/s; 30s left"), "{shown}");
    }

    #[test]
    fn a_slow_first_stage_does_not_inflate_the_time_left() {
        assert_eq!(time_left(at(20.0, 0.0625), at(25.0, 0.125)), Some(Duration::from_secs(70)));
        // Stages that come and go are judged together.
        assert_eq!(time_left(at(24.0, 0.499), at(25.0, 0.5)), Some(Duration::from_secs(25)));
    }
}
