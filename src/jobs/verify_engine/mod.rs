//! Checking someone else's engine against perft suites.

mod built_in;
mod check;
mod results;

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use built_in::suite as built_in_suite;
pub use check::Case;
pub use results::{CheckSummary, Checked, EngineCheck, Totals};

use super::bisect::{Budget, Oracle};
use super::resume::Earlier;
use super::verify::Caps;
use crate::backend::{Stop, Watch};
use crate::engine::perft::Client;
use crate::engine::process::in_order;
use crate::input::Entry;
use check::Checker;

const SHRINKING_TIME: Duration = Duration::from_secs(2);
/// A user who wants a quick answer has one when hangs and the like have cost this long,
const PATIENCE_WITH_FAULTS: Duration = Duration::from_secs(3);
/// or when the engine has failed at all and the run has lasted this long.
const PATIENCE_WITH_FAILURES: Duration = Duration::from_secs(5);

pub struct Request {
    pub caps: Caps,
    pub jobs: usize,
    /// Whether to skip the rest once failures have cost much time, as hangs do.
    pub may_cut_short: bool,
    pub earlier: Earlier<Checked>,
}

/// Gives each result to `emit` in order. A case comes with the share of the job that it completes.
pub fn run<B>(
    cases: impl Iterator<Item = (Entry<Case>, Option<f64>)>,
    request: Request,
    client: Client,
    oracle: &Oracle,
    watch: &Watch,
    mut emit: impl FnMut(Entry<EngineCheck>) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stop> {
    let Request { caps, jobs, may_cut_short, mut earlier } = request;
    let checker = Checker { oracle, caps, budget: Budget::new(SHRINKING_TIME), engine: identity(&client) };
    let patience = Patience { started: Instant::now(), lost_to_faults: Mutex::default() };
    let check = |case: &Case, earlier, client: &mut Client, halt: &Watch| {
        if may_cut_short && patience.is_over() {
            return Ok(checker.skipped("the engine had already failed, and the rest would have taken long"));
        }
        let started = Instant::now();
        checker.check(case, earlier, client, halt).inspect(|result| patience.note(result, started.elapsed()))
    };

    let mut clients: Vec<Client> = (1..jobs).map(|_| client.twin()).collect();
    clients.insert(0, client);
    let tasks = cases.map(|(entry, share)| (earlier.take(&entry.source), entry, share));
    let work = |client: &mut Client, (earlier, entry, share): (_, Entry<Case>, _), halt: &Watch| {
        let content = match entry.content {
            Ok(case) => Ok(check(&case, earlier, client, halt)?),
            Err(error) => Err(error),
        };
        Ok((Entry { source: entry.source, content }, share))
    };
    in_order(clients, tasks, watch, work, |(entry, share): (_, Option<f64>)| {
        watch.begin_step(share.unwrap_or(0.0), 0.0);
        watch.advance(0.0, 1.0);
        emit(entry)
    })
}

struct Patience {
    started: Instant,
    /// None until the engine has failed.
    lost_to_faults: Mutex<Option<Duration>>,
}

impl Patience {
    fn note(&self, result: &EngineCheck, took: Duration) {
        if let Some(diagnosis) = &result.diagnosis {
            let lost = if diagnosis.found.fault.is_some() { took } else { Duration::ZERO };
            *self.lost_to_faults.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default() += lost;
        }
    }

    fn is_over(&self) -> bool {
        let lost = *self.lost_to_faults.lock().unwrap_or_else(PoisonError::into_inner);
        lost.is_some_and(|lost| lost >= PATIENCE_WITH_FAULTS || self.started.elapsed() >= PATIENCE_WITH_FAILURES)
    }
}

/// A pass of one engine says nothing about another, or about other options.
fn identity(client: &Client) -> String {
    let launch = client.launch();
    let options = launch.options.iter().map(|option| format!(" [{option}]"));
    format!("{}{}", launch.command, options.collect::<String>())
}
