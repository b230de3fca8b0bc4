//! Checking someone else's engine against perft suites.

mod case;
mod check;
mod coverage;
mod results;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use case::{Case, built_in_suite};
pub use coverage::Coverage;
pub use results::{CheckSummary, EngineCheck, Totals};

use plyforge_core::backend::Watch;

use super::bisect::Oracle;
use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
use super::resume::Earlier;
use super::verify::{Caps, Checked, CheckedCount, Status, Subject};
use crate::diagnosis::ShrinkBudget;
use crate::engine::perft::Client;
use crate::engine::process::Deadline;
use crate::input::Entry;
use check::{Checker, with_account};

const SHRINKING_TIME: Duration = Duration::from_secs(2);
/// A user who wants a quick answer has one when hangs and the like have cost this long,
const PATIENCE_WITH_FAULTS: Duration = Duration::from_secs(3);
/// or when the engine has failed at all and the run has lasted this long.
const PATIENCE_WITH_FAILURES: Duration = Duration::from_secs(5);

pub struct Request {
    pub caps: Caps,
    /// That of `--time`.
    pub deadline: Option<Deadline>,
    pub jobs: usize,
    /// Whether to skip the rest once failures have cost much time, as hangs do.
    pub may_cut_short: bool,
    pub earlier: Earlier,
    /// Without the engine, which the client tells.
    pub subject: Subject,
}

pub fn run(
    cases: Input<Case>,
    request: Request,
    client: Client,
    oracle: &Oracle,
    watch: &Watch,
    emit: Emit<EngineCheck>,
) -> Result<(), Halt> {
    let Request { caps, deadline, jobs, may_cut_short, mut earlier, subject } = request;
    let subject = Subject { engine: Some(client.identity()), build: Some(client.launch().fingerprint()), ..subject };
    let checker =
        Checker { oracle, caps, deadline, budget: ShrinkBudget::new(SHRINKING_TIME), subject: subject.clone() };
    let patience = Patience { started: Instant::now(), lost_to_faults: Mutex::default() };
    let check = |case: &Case, earlier, client: &mut Client, halt: &Watch| {
        if may_cut_short && patience.is_over() {
            let skipped = checker.skipped("the engine had already failed, and the rest would have taken long");
            return Ok(with_account(case, caps, 1, skipped));
        }
        let started = Instant::now();
        checker.check(case, earlier, client, halt).inspect(|result| patience.note(result, started.elapsed()))
    };

    let mut clients: Vec<Client> = (1..jobs).map(|_| client.twin()).collect();
    clients.insert(0, client);
    let tasks = cases.map(move |source, case| {
        // Where the counts are ours, which ones are wanted is only known later.
        let wanted = case.counts.iter().filter(|count| count.depth > 0 && caps.admit(count));
        let counts = wanted.map(|count| CheckedCount::new(count, count.nodes)).collect();
        let pass = Checked { status: Status::Pass, counts, stats: Vec::new(), subject: subject.clone() };
        (case, earlier.find(source, &pass, Checked::has_passed))
    });
    let work = |client: &mut Client, tasks: Vec<(Case, _)>, watch: &Watch, done: Done<_>| {
        tasks.into_iter().try_for_each(|(case, earlier)| done(Ok(check(&case, earlier, client, watch)?)))
    };
    // The further checks have no end, so the run ends at the first that there is no time for.
    let mut is_spent = false;
    let outcome = pipeline::run(tasks, Batching::Records(1), clients, watch, work, &mut |entry: Entry<EngineCheck>| {
        let is_unreached = entry.content.as_ref().is_ok_and(|it| it.is_further && it.checked.status == Status::Skipped);
        is_spent = is_unreached && (patience.is_over() || deadline.is_some_and(|deadline| deadline.has_passed()));
        if is_spent { Err(Halt::FailedFast) } else { emit(entry) }
    });
    if is_spent { Ok(()) } else { outcome }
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
