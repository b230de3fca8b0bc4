//! The one path of records through a command: read ahead, worked on in batches, and handed on in order.
//! A record that could not be read passes the workers by, and keeps its place.

mod feed;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub use feed::Input;
use feed::{Feed, POLL_INTERVAL, lock};

use plyforge_core::backend::{Stop, Watch};

use crate::input::{Entry, Source};
use crate::notation::Diagnostic;

/// Batches of counts are sized to take about this long: little is lost to Ctrl-C, and a device stays full.
const BATCH_SECONDS: f64 = 0.5;
const FIRST_BATCH_NODES: f64 = 1e7;
const MAX_BATCH_GROWTH: f64 = 16.0;
const MAX_BATCH_RECORDS: usize = 8192;
/// How far the others may run ahead of one slow batch, for each worker.
const BATCHES_AHEAD: usize = 128;
const RECORDS_AHEAD: usize = 4096;

/// Why a run ended before its input did.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error("stopped at the first failure (--fail-fast)")]
    FailedFast,
    #[error(transparent)]
    Output(#[from] std::io::Error),
}

/// Takes the result for each task of a batch, in order. An error is that record's alone.
pub type Done<'a, R> = &'a mut dyn FnMut(Result<R, Diagnostic>) -> Result<(), Halt>;
/// Takes each record's result, in the order of the input.
pub type Emit<'a, R> = &'a mut dyn FnMut(Entry<R>) -> Result<(), Halt>;

pub enum Batching<T> {
    /// This many at a time. Progress is counted in records.
    Records(usize),
    /// The same, where a task takes the place of so many others besides.
    Weighed(usize, fn(&T) -> f64),
    /// Sized by time, from each task's expected nodes. The worker reports its own progress.
    Nodes(fn(&T) -> f64),
}

/// Has `workers` do `work` on batches of `input`, each on a thread of its own unless there is only one.
pub fn run<T: Send + 'static, R: Send, W: Send>(
    input: Input<T>,
    batching: Batching<T>,
    mut workers: Vec<W>,
    watch: &Watch,
    work: impl Fn(&mut W, Vec<T>, &Watch, Done<R>) -> Result<(), Halt> + Sync,
    emit: Emit<R>,
) -> Result<(), Halt> {
    let (mut feed, mut batch_cost) = match batching {
        Batching::Records(records) => (Feed::start(input, records, |_| 0.0)?, f64::INFINITY),
        Batching::Weighed(records, others) => (Feed::start(input, records, others)?, records as f64),
        Batching::Nodes(cost) => (Feed::start(input, MAX_BATCH_RECORDS, cost)?, FIRST_BATCH_NODES),
    };
    let counts_records = !matches!(batching, Batching::Nodes(_));
    let mut order = Order { waiting: VecDeque::new(), emit };
    let [worker] = &mut workers[..] else { return in_parallel(feed, batch_cost, workers, watch, work, order) };
    let for_worker = if counts_records { watch.muted() } else { watch.clone() };
    while let Some(batch) = watch.check().and_then(|()| feed.next_batch(batch_cost))? {
        let (started, records, tasks) = (Instant::now(), batch.entries.len(), order.admit(batch.entries)?);
        if tasks.is_empty() {
            continue;
        }
        watch.begin_step(batch.step.0, batch.step.1);
        work(worker, tasks, &for_worker, &mut |result| order.deliver(result))?;
        if counts_records {
            watch.advance(1.0, records as f64);
        } else {
            let fitting = batch.cost * BATCH_SECONDS / started.elapsed().as_secs_f64().max(1e-6);
            batch_cost = fitting.min(batch_cost.max(batch.cost) * MAX_BATCH_GROWTH).max(batch_cost / 2.0);
        }
    }
    Ok(())
}

fn in_parallel<T: Send + 'static, R: Send, W: Send>(
    mut feed: Feed<T>,
    batch_cost: f64,
    workers: Vec<W>,
    watch: &Watch,
    work: impl Fn(&mut W, Vec<T>, &Watch, Done<R>) -> Result<(), Halt> + Sync,
    mut order: Order<R>,
) -> Result<(), Halt> {
    let (most_batches, most_records) = (workers.len() * BATCHES_AHEAD, workers.len() * RECORDS_AHEAD);
    let (batches, queue) = mpsc::channel::<(Vec<T>, mpsc::Sender<_>)>();
    // The workers' watch is interrupted however the run ends.
    let (queue, halt) = (Mutex::new(queue), Watch::default());
    let serve = |mut worker: W| {
        let next_batch = || lock(&queue).recv().ok().filter(|_| !halt.is_interrupted());
        while let Some((tasks, reply)) = next_batch() {
            let mut results = Vec::new();
            let outcome = work(&mut worker, tasks, &halt, &mut |result| {
                results.push(result);
                Ok(())
            });
            let _ = reply.send((results, outcome));
        }
    };
    let mut coordinate = move || {
        let mut replies = VecDeque::new();
        loop {
            let has_room =
                replies.len() < most_batches && order.waiting.len() < most_records && !watch.is_interrupted();
            let batch = if has_room { feed.next_batch(batch_cost)? } else { None };
            let patience = if batch.is_some() { Duration::ZERO } else { POLL_INTERVAL };
            match batch {
                Some(batch) if !batch.entries.is_empty() => {
                    let (reply, receiver) = mpsc::channel();
                    replies.push_back((receiver, batch.step, batch.entries.len() as f64));
                    let _ = batches.send((order.admit(batch.entries)?, reply));
                }
                None if replies.is_empty() => return Ok(watch.check()?),
                _ => {}
            }
            while let Some((receiver, step, records)) = replies.front() {
                let (results, outcome) = match receiver.recv_timeout(patience) {
                    Err(RecvTimeoutError::Timeout) if !watch.is_interrupted() => break,
                    reply => reply.map_err(|_| Stop::Interrupted)?,
                };
                results.into_iter().try_for_each(|result| order.deliver(result)).and(outcome)?;
                watch.begin_step(step.0, step.1);
                watch.advance(1.0, *records);
                replies.pop_front();
                if !patience.is_zero() {
                    break;
                }
            }
        }
    };
    std::thread::scope(|scope| {
        let start = |worker| std::thread::Builder::new().spawn_scoped(scope, || serve(worker)).map(drop);
        let started = workers.into_iter().try_for_each(start);
        let started =
            started.map_err(|error| Stop::Usage(format!("cannot start a thread ({error}); lower --jobs")).into());
        let outcome = started.and_then(move |()| coordinate());
        halt.interrupt();
        outcome
    })
}

/// The records that wait for a result or, if they could not be read, for their turn.
struct Order<'a, R> {
    waiting: VecDeque<(Source, Option<Diagnostic>)>,
    emit: Emit<'a, R>,
}

impl<R> Order<'_, R> {
    /// Gives the tasks among `entries`.
    fn admit<T>(&mut self, entries: Vec<Entry<T>>) -> Result<Vec<T>, Halt> {
        let mut tasks = Vec::with_capacity(entries.len());
        for Entry { source, content } in entries {
            self.waiting.push_back((source, content.map(|task| tasks.push(task)).err()));
        }
        self.emit_unreadable().map(|()| tasks)
    }

    fn deliver(&mut self, content: Result<R, Diagnostic>) -> Result<(), Halt> {
        let Some((source, _)) = self.waiting.pop_front() else { return Ok(()) };
        (self.emit)(Entry { source, content })?;
        self.emit_unreadable()
    }

    fn emit_unreadable(&mut self) -> Result<(), Halt> {
        while let Some((source, Some(error))) = self.waiting.pop_front_if(|(_, error)| error.is_some()) {
            (self.emit)(Entry { source, content: Err(error) })?;
        }
        Ok(())
    }
}
