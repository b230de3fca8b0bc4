//! Reading a suite ahead of the counting, and cutting it into batches of about equal work.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::Caps;
use crate::backend::{Stop, Tree, Watch};
use crate::chess::Position;
use crate::input::{Entries, Entry, ExpectedCount, Record};

const CHUNK_RECORDS: usize = 256;
/// The most records in a batch, and about the most that wait in memory.
const BATCH_RECORDS: usize = 8192;
/// What a record costs besides its nodes, in nodes.
const RECORD_COST: f64 = 1000.0;
const INTERRUPT_POLL: Duration = Duration::from_millis(50);

/// The counts of one record that are to be checked.
pub struct Task {
    position: Position,
    pub wanted: Vec<ExpectedCount>,
    /// How many the caps left out.
    pub left_out: usize,
}

impl Task {
    fn new(record: Record, caps: Caps) -> Task {
        let mut wanted = record.claims.counts;
        let all = wanted.len();
        wanted.retain(|count| caps.admit(count));
        Task { position: record.position, left_out: all - wanted.len(), wanted }
    }

    /// One traversal to the deepest count gives all the others too.
    pub fn tree(&self) -> Option<Tree> {
        Some(Tree::of(&self.position, self.wanted.iter().map(|count| count.depth).max()?))
    }

    pub fn cost(&self) -> f64 {
        RECORD_COST + self.wanted.last().map_or(0.0, |count| count.nodes as f64)
    }
}

fn cost(entry: &Entry<Task>) -> f64 {
    entry.content.as_ref().map_or(RECORD_COST, Task::cost)
}

struct Chunk {
    entries: Vec<Entry<Task>>,
    share_read: Option<f64>,
    is_last: bool,
}

pub struct Feed {
    chunks: Receiver<Chunk>,
    waiting: VecDeque<Entry<Task>>,
    has_ended: bool,
    share_read: Option<f64>,
    cost_read: f64,
    cost_taken: f64,
}

impl Feed {
    /// The reading thread is never joined: it may be waiting for standard input when the run ends.
    pub fn start(mut entries: Entries, caps: Caps) -> Result<Feed, Stop> {
        let (sender, chunks) = mpsc::sync_channel(BATCH_RECORDS / CHUNK_RECORDS);
        let read = move || loop {
            let chunk: Vec<_> =
                entries.by_ref().take(CHUNK_RECORDS).map(|entry| entry.map(|record| Task::new(record, caps))).collect();
            let is_last = chunk.len() < CHUNK_RECORDS;
            if sender.send(Chunk { entries: chunk, share_read: entries.share_read(), is_last }).is_err() || is_last {
                break;
            }
        };
        std::thread::Builder::new()
            .spawn(read)
            .map_err(|error| Stop::Usage(format!("cannot start a thread: {error}")))?;
        Ok(Feed {
            chunks,
            waiting: VecDeque::new(),
            has_ended: false,
            share_read: None,
            cost_read: 0.0,
            cost_taken: 0.0,
        })
    }

    /// The next records, up to about `nodes` of work, and at least one. Begins a step of `watch`.
    pub fn next_batch(&mut self, nodes: f64, watch: &Watch) -> Result<Option<Vec<Entry<Task>>>, Stop> {
        self.top_up(watch)?;
        let (mut taken, mut batch_cost) = (0, 0.0);
        for cost in self.waiting.iter().take(BATCH_RECORDS).map(cost) {
            if taken > 0 && batch_cost + cost > nodes {
                break;
            }
            taken += 1;
            batch_cost += cost;
        }
        let share_read = if self.has_ended { Some(1.0) } else { self.share_read };
        let share_of_cost = share_read.unwrap_or(0.0) / self.cost_read.max(1.0);
        watch.begin_step(self.cost_taken * share_of_cost, batch_cost * share_of_cost);
        self.cost_taken += batch_cost;
        Ok((taken > 0).then(|| self.waiting.drain(..taken).collect()))
    }

    /// Waits for a full batch, unless the input is slow and there is something to count.
    fn top_up(&mut self, watch: &Watch) -> Result<(), Stop> {
        while !self.has_ended && self.waiting.len() < BATCH_RECORDS {
            match self.chunks.recv_timeout(INTERRUPT_POLL) {
                Ok(chunk) => {
                    self.cost_read += chunk.entries.iter().map(cost).sum::<f64>();
                    (self.share_read, self.has_ended) = (chunk.share_read, chunk.is_last);
                    self.waiting.extend(chunk.entries);
                }
                Err(RecvTimeoutError::Timeout) if self.waiting.is_empty() => watch.check()?,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => return Err(Stop::Usage("the input broke off".to_owned())),
            }
        }
        watch.check()
    }
}
