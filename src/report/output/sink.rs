//! Buffered output that never holds a result for long.

use std::borrow::Borrow;
use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const CAPACITY: usize = 1 << 16;
/// A result that comes this long after the last write goes out at once.
const SLOW: Duration = Duration::from_millis(2);
/// How long the last results of a burst may wait.
const TICK: Duration = Duration::from_millis(100);

/// It writes whole results only, so a run that is killed leaves whole lines.
pub struct Sink {
    shared: Arc<Mutex<Buffer>>,
    /// Dropping it ends the thread that flushes. Without one, nothing is held back.
    ticker: Option<mpsc::Sender<()>>,
}

struct Buffer {
    out: Box<dyn Write + Send>,
    pending: Vec<u8>,
    flushed: Option<Instant>,
    /// After a failure nothing more is written, and every write gives it again.
    failure: Option<io::Error>,
}

impl Sink {
    /// A terminal is written at once, because its progress bar must be out of the way.
    pub fn new(out: Box<dyn Write + Send>, is_terminal: bool) -> Sink {
        let shared = Arc::new(Mutex::new(Buffer { out, pending: Vec::new(), flushed: None, failure: None }));
        let (ticker, dropped) = mpsc::channel();
        let buffer = shared.clone();
        let tick = move || {
            while dropped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                lock(&buffer).flush();
            }
        };
        let is_ticking = !is_terminal && std::thread::Builder::new().spawn(tick).is_ok();
        Sink { shared, ticker: is_ticking.then_some(ticker) }
    }

    /// Writes what is pending, and lets go of the file.
    pub fn close(&self) -> io::Result<()> {
        let mut buffer = lock(&self.shared);
        buffer.flush();
        buffer.out = Box::new(io::sink());
        buffer.status()
    }
}

impl Write for &Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut buffer = lock(&self.shared);
        buffer.pending.extend_from_slice(bytes);
        if self.ticker.is_none()
            || buffer.pending.len() >= CAPACITY
            || buffer.flushed.is_none_or(|at| at.elapsed() >= SLOW)
        {
            buffer.flush();
        }
        buffer.status().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut buffer = lock(&self.shared);
        buffer.flush();
        buffer.status()
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        lock(&self.shared).flush();
    }
}

impl Buffer {
    fn flush(&mut self) {
        if !self.pending.is_empty() && self.failure.is_none() {
            self.failure = self.out.write_all(&self.pending).and_then(|()| self.out.flush()).err();
            self.flushed = Some(Instant::now());
        }
        self.pending.clear();
    }

    fn status(&self) -> io::Result<()> {
        self.failure.as_ref().map(unwritable).map_or(Ok(()), Err)
    }
}

pub fn unwritable(error: impl Borrow<io::Error>) -> io::Error {
    io::Error::new(error.borrow().kind(), format!("cannot write the results: {}", error.borrow()))
}

fn lock(shared: &Mutex<Buffer>) -> MutexGuard<'_, Buffer> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
