//! Counting the units that are not done.

use std::sync::mpsc;
use std::time::Instant;

use plyforge_core::backend::cpu::LAST_PLIES;
use plyforge_core::backend::{HostConfig, Query, Roots, Stop, Watch, add_weighted};
use serde::Serialize;

use super::claim::Attempt;
use super::ledger::Ledger;
use super::result::Witness;
use super::unit::Batch;
use super::{Folder, Percentage, Plan, Rejected, Selection, Unit, UnitResult};
use crate::backend::{Config, Counter};
use crate::jobs::{Count, Ran};

/// Where no two groups merge, larger batches would gain nothing and only miss the cache.
const UNSHARED_BATCH_BYTES_PER_THREAD: u64 = 64 << 20;
/// More would wait for the one pass that cuts a batch.
const MOST_READERS: usize = 8;
/// A cap this small is left whole to the backend, which may refuse less.
const UNDIVIDED_MEMORY: u64 = 8 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct WorkRequest {
    pub selection: Selection,
    /// Count this sample again, where only other backends or devices have counted it.
    pub confirm: Option<Percentage>,
}

/// What the user is told while the work goes on.
pub enum Event {
    SetAside(Rejected),
    /// The unit's file cannot be used; the other units still run.
    BadUnit(Stop),
    /// The file system has none, so nothing keeps other workers off these units.
    NoLocks,
    Counted(Counted),
}

#[derive(Debug, Serialize)]
pub struct Counted {
    pub unit: usize,
    pub nodes: Count,
    pub seconds: f64,
    /// The result's file.
    pub result: String,
    /// Whether an earlier result for the unit says otherwise.
    pub conflict: bool,
}

/// What became of the chosen units.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct WorkTally {
    pub units: usize,
    pub counted: usize,
    pub already_done: usize,
    /// Held by other workers.
    pub busy: usize,
    /// To be confirmed, but by something other than this backend or device.
    pub needs_another: usize,
    pub errors: usize,
}

#[derive(Debug, Serialize)]
pub struct WorkSummary {
    #[serde(flatten)]
    pub tally: WorkTally,
    #[serde(flatten)]
    pub ran: Ran,
}

pub struct Worker<'a> {
    folder: &'a Folder,
    plan: &'a Plan,
    request: WorkRequest,
    counter: Counter,
    /// For the roots of one call to the backend.
    memory: u64,
    /// They check and store those roots.
    readers: rayon::ThreadPool,
    ledger: Ledger,
    /// The units still to look at, last first.
    queue: Vec<usize>,
    held_by_others: Vec<usize>,
    has_no_locks: bool,
    tally: WorkTally,
}

impl<'a> Worker<'a> {
    pub fn new(folder: &'a Folder, plan: &'a Plan, request: WorkRequest, config: &Config) -> Result<Worker<'a>, Stop> {
        let mut queue = request.selection.units(plan)?;
        if let Some(sample) = request.confirm.map(|percentage| percentage.sample(plan)) {
            queue.retain(|unit| sample.binary_search(unit).is_ok());
        }
        queue.reverse();
        // A quarter of the memory holds the unit in hand, and the roots that are made from it.
        let memory = config.memory.map(|memory| memory - memory.saturating_sub(UNDIVIDED_MEMORY) / 4);
        let for_counting = Config { memory, ..config.clone() };
        let (ledger, counter) = (Ledger::read(folder, plan)?, Counter::open(&for_counting)?);
        let tally = WorkTally { units: queue.len(), ..WorkTally::default() };
        let (mut memory, held_by_others) = (config.host_memory() / 10, Vec::new());
        if plan.depth - plan.ply <= LAST_PLIES {
            memory = memory.min(UNSHARED_BATCH_BYTES_PER_THREAD * config.thread_count() as u64);
        }
        let mut worker = Worker {
            folder,
            plan,
            request,
            counter,
            memory,
            readers: HostConfig { threads: config.thread_count().min(MOST_READERS), ..config.host() }.thread_pool()?,
            ledger,
            queue,
            held_by_others,
            has_no_locks: false,
            tally,
        };
        worker.drop_what_is_done();
        Ok(worker)
    }

    /// Works until there is something to tell. None at the end.
    pub fn step(&mut self, watch: &Watch) -> Result<Option<Event>, Stop> {
        if let Some(rejected) = self.ledger.rejected.pop() {
            self.folder.set_aside(&rejected.path)?;
            return Ok(Some(Event::SetAside(rejected)));
        }
        while let Some(unit) = self.queue.pop() {
            watch.check()?;
            let claim = match self.folder.claim(unit)? {
                Attempt::Granted(claim) => Some(claim),
                Attempt::HeldByAnother => {
                    self.held_by_others.push(unit);
                    continue;
                }
                Attempt::Unsupported if std::mem::replace(&mut self.has_no_locks, true) => None,
                Attempt::Unsupported => {
                    self.queue.push(unit);
                    return Ok(Some(Event::NoLocks));
                }
            };
            if claim.as_ref().is_none_or(|claim| claim.was_claimed_before) {
                self.ledger.refresh(self.folder, self.plan)?;
                self.drop_what_is_done();
            }
            if self.wants(unit) {
                return self.settle(unit, watch).map(Some);
            }
        }
        Ok(None)
    }

    /// Queues the units that other workers held, in case those died. Returns whether there are any.
    pub fn return_to_busy_units(&mut self) -> bool {
        self.queue.append(&mut self.held_by_others);
        !self.queue.is_empty()
    }

    /// Of the chosen units, those that this worker need not look at again.
    pub fn fraction_done(&self) -> f64 {
        1.0 - (self.queue.len() + self.held_by_others.len()) as f64 / self.tally.units.max(1) as f64
    }

    pub fn summary(&self, started: Instant) -> WorkSummary {
        let tally = WorkTally { busy: self.held_by_others.len(), ..self.tally };
        WorkSummary { tally, ran: Ran::counting(started, &self.counter) }
    }

    /// Whether this worker should count `unit`. If not, the reason is tallied.
    fn wants(&mut self, unit: usize) -> bool {
        let confirms = self.request.confirm.is_some();
        let is_done = if confirms { self.ledger.is_confirmed(unit) } else { self.ledger.is_done(unit) };
        let is_ours = |result: &UnitResult| !result.by.is_independent_of(&Witness::here(self.counter.description()));
        let needs_another = !is_done && self.ledger.results(unit).any(is_ours);
        self.tally.already_done += usize::from(is_done);
        self.tally.needs_another += usize::from(needs_another);
        !is_done && !needs_another
    }

    fn drop_what_is_done(&mut self) {
        self.queue = std::mem::take(&mut self.queue).into_iter().filter(|&unit| self.wants(unit)).collect();
    }

    /// Counts a unit that this worker holds, and writes its result.
    fn settle(&mut self, unit: usize, watch: &Watch) -> Result<Event, Stop> {
        let started = Instant::now();
        let is_invalid = || Stop::Usage(format!("unit {unit} is not a list of valid positions in format 1"));
        let columns = match self.folder.unit_bytes(self.plan, unit) {
            Ok(file) => self.count(file, watch)?.ok_or_else(is_invalid),
            Err(error) => Err(error),
        };
        let columns = match columns {
            Ok(columns) => columns,
            Err(error) => {
                self.tally.errors += 1;
                return Ok(Event::BadUnit(error));
            }
        };
        let mut total = 0;
        columns[0].iter().try_for_each(|&branch| add_weighted(&mut total, 1, branch))?;
        let stats_of = |branch: usize| std::array::from_fn(|column| Count(columns[1 + column][branch]));
        let result = UnitResult {
            plan: self.plan.hash.clone(),
            unit,
            nodes: columns[0].iter().copied().map(Count).collect(),
            stats: self.plan.stats.then(|| (0..self.plan.branches()).map(stats_of).collect()),
            by: Witness::here(self.counter.description()),
            plyforge: env!("CARGO_PKG_VERSION").to_owned(),
            milliseconds: started.elapsed().as_millis() as u64,
        };
        let file = self.folder.write_result(&result)?;
        self.tally.counted += 1;
        Ok(Event::Counted(Counted {
            unit,
            nodes: Count(total),
            seconds: started.elapsed().as_secs_f64(),
            result: file.display().to_string(),
            conflict: self.ledger.results(unit).any(|earlier| !earlier.agrees_with(&result)),
        }))
    }

    /// Each column of the last ply, by branch. None if `file` is no unit.
    fn count(&mut self, file: Vec<u8>, watch: &Watch) -> Result<Option<Vec<Vec<u128>>>, Stop> {
        let Some(unit) = Unit::parse(file, self.plan.branches()) else { return Ok(None) };
        let depth = self.plan.depth - self.plan.ply;
        let metric = self.plan.metric();
        let mut columns = vec![vec![0; self.plan.branches()]; metric.width()];
        let units = self.tally.units as f64;
        let mut done = self.fraction_done() - 1.0 / units;
        let batches = unit.batches(depth, self.memory);
        // The next batch is unpacked while one is counted, so that no core waits for that.
        std::thread::scope(|scope| {
            let (sender, unpacked) = mpsc::sync_channel(0);
            let readers = &self.readers;
            let unpack = move || readers.install(move || batches.map_while(|batch| sender.send(batch).ok()).count());
            let spawned = std::thread::Builder::new().spawn_scoped(scope, unpack);
            spawned.map_err(|error| Stop::Usage(format!("cannot start a thread ({error}); lower --threads")))?;
            for batch in unpacked {
                let Some(Batch { roots, factors, fraction }) = batch else { return Ok(None) };
                watch.begin_step(done, fraction / units);
                done += fraction / units;
                let query = Query { roots: Roots::Stored(&roots.into()), depth, metric };
                // Where the backend does not see the weights, their mean stands for them until the batch is done.
                let weight =
                    if factors.are_all_one() { 1.0 } else { self.plan.paths.0 as f64 / self.plan.positions as f64 };
                let unshown =
                    |nodes: &[u128]| nodes.iter().map(|&nodes| nodes as f64).sum::<f64>() - watch.progress().1;
                let before = unshown(&columns[0]);
                let counts = self.counter.answer(query, &watch.weighted(weight))?;
                for (column, totals) in columns.iter_mut().enumerate() {
                    factors.add_to(totals, counts.iter().map(|counts| metric.at(counts, depth)[column]))?;
                }
                watch.advance(0.0, unshown(&columns[0]) - before);
            }
            Ok(Some(columns))
        })
    }
}
