//! Reading ahead of the work, and cutting the records into batches.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use plyforge_core::backend::Stop;

use crate::input::{Entries, Entry, Source};
use crate::notation::Diagnostic;

/// How long a wait lasts before it looks for an interruption, or makes do with a short batch.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The share of the input that has been read, if that is known, given the number of records so far.
type ShareRead = Box<dyn Fn(u64) -> Option<f64>>;

pub struct Input<T = crate::input::Record> {
    entries: Box<dyn Iterator<Item = Entry<T>> + Send>,
    share_read: ShareRead,
}

impl From<Entries> for Input {
    fn from(entries: Entries) -> Input {
        let share_read = entries.share_read();
        Input { entries: Box::new(entries), share_read: Box::new(move |_| share_read()) }
    }
}

impl<T: 'static> Input<T> {
    /// The first `length` of `entries`, which come from no file.
    pub fn of_list(entries: impl Iterator<Item = Entry<T>> + Send + 'static, length: u64) -> Input<T> {
        let entries = Box::new((0..length).zip(entries).map(|(_, entry)| entry));
        Input { entries, share_read: Box::new(move |read| Some(read as f64 / length as f64)) }
    }

    /// With the entries that `comes_first` picks before the others, among the first `window`, which are read at once.
    pub fn reordered(mut self, window: usize, comes_first: impl Fn(&Source) -> bool) -> Input<T>
    where
        T: Send,
    {
        let mut first = Vec::from_iter(self.entries.by_ref().take(window));
        first.sort_by_cached_key(|entry| !comes_first(&entry.source));
        Input { entries: Box::new(first.into_iter().chain(self.entries)), ..self }
    }

    pub fn inspect(self, look: impl FnMut(&Entry<T>) + Send + 'static) -> Input<T> {
        Input { entries: Box::new(self.entries.inspect(look)), ..self }
    }

    /// `prepare` runs on the reading thread.
    pub fn map<U>(self, mut prepare: impl FnMut(&Source, T) -> U + Send + 'static) -> Input<U> {
        self.try_map(move |source, record| Ok(prepare(source, record)))
    }

    /// The same, where an error fails that record alone.
    pub fn try_map<U>(self, mut prepare: impl FnMut(&Source, T) -> Result<U, Diagnostic> + Send + 'static) -> Input<U> {
        let entries = self.entries.map(move |entry| Entry {
            content: entry.content.and_then(|record| prepare(&entry.source, record)),
            source: entry.source,
        });
        Input { entries: Box::new(entries), share_read: self.share_read }
    }
}

pub struct Batch<T> {
    pub entries: Vec<Entry<T>>,
    pub cost: f64,
    /// The shares of the whole job that come before this batch, and that it stands for.
    pub step: (f64, f64),
}

struct Queue<T> {
    entries: VecDeque<Entry<T>>,
    cost_read: f64,
    records_read: u64,
    is_closed: bool,
}

pub struct Feed<T> {
    queue: Arc<(Mutex<Queue<T>>, Condvar)>,
    /// It is never joined: it may be waiting for standard input when the run ends.
    reader: std::thread::JoinHandle<()>,
    share_read: ShareRead,
    batch_records: usize,
    /// What a record costs beyond the 1 that each does.
    cost: fn(&T) -> f64,
    cost_taken: f64,
}

impl<T: Send + 'static> Feed<T> {
    pub fn start(input: Input<T>, batch_records: usize, cost: fn(&T) -> f64) -> Result<Feed<T>, Stop> {
        let queue = Queue { entries: VecDeque::new(), cost_read: 0.0, records_read: 0, is_closed: false };
        let queue = Arc::new((Mutex::new(queue), Condvar::new()));
        let (shared, Input { entries, share_read }) = (queue.clone(), input);
        let read = move || {
            let (queue, changed) = &*shared;
            for entry in entries {
                let is_full = |queue: &mut Queue<T>| queue.entries.len() >= 2 * batch_records && !queue.is_closed;
                let mut queue = changed.wait_while(lock(queue), is_full).unwrap_or_else(PoisonError::into_inner);
                if queue.is_closed {
                    return;
                }
                queue.cost_read += 1.0 + entry.content.as_ref().map_or(0.0, cost);
                queue.records_read += 1;
                queue.entries.push_back(entry);
                if queue.entries.len() == batch_records {
                    changed.notify_all();
                }
            }
            lock(queue).is_closed = true;
            changed.notify_all();
        };
        let reader = std::thread::Builder::new().spawn(read);
        let reader = reader.map_err(|error| Stop::Usage(format!("cannot start a thread: {error}")))?;
        Ok(Feed { queue, reader, share_read, batch_records, cost, cost_taken: 0.0 })
    }

    /// The next records, up to about `most_cost`; none at the end. While the input stalls the batch is empty.
    pub fn next_batch(&mut self, most_cost: f64) -> Result<Option<Batch<T>>, Stop> {
        let (queue, changed) = &*self.queue;
        let is_short = |queue: &mut Queue<T>| {
            let has_enough =
                queue.entries.len() >= self.batch_records || queue.cost_read - self.cost_taken >= most_cost;
            !queue.is_closed && (queue.entries.is_empty() || !has_enough)
        };
        let mut queue =
            changed.wait_timeout_while(lock(queue), POLL_INTERVAL, is_short).unwrap_or_else(PoisonError::into_inner).0;
        if queue.entries.is_empty() && queue.is_closed {
            return Ok(None);
        } else if queue.entries.is_empty() && self.reader.is_finished() {
            return Err(Stop::Usage("the input broke off".to_owned()));
        }
        let (mut taken, mut cost) = (0, 0.0);
        for next in queue
            .entries
            .iter()
            .take(self.batch_records)
            .map(|entry| 1.0 + entry.content.as_ref().map_or(0.0, self.cost))
        {
            if taken > 0 && cost + next > most_cost {
                break;
            }
            (taken, cost) = (taken + 1, cost + next);
        }
        let share_read = if queue.is_closed { 1.0 } else { (self.share_read)(queue.records_read).unwrap_or_default() };
        let share_of_cost = share_read / queue.cost_read.max(1.0);
        let step = (self.cost_taken * share_of_cost, cost * share_of_cost);
        self.cost_taken += cost;
        changed.notify_all();
        Ok(Some(Batch { entries: queue.entries.drain(..taken).collect(), cost, step }))
    }
}

impl<T> Drop for Feed<T> {
    fn drop(&mut self) {
        lock(&self.queue.0).is_closed = true;
        self.queue.1.notify_all();
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
