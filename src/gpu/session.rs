//! Work on an adapter that outlasts a failure: the device is opened again, more gently, and the work repeated.

use std::sync::Arc;

use plyforge_core::backend::Stop;

use super::adapter::Adapter;
use super::device::Device;

const ATTEMPTS: u32 = 3;

/// An adapter's record of failures.
#[derive(Default)]
pub struct Attempts {
    /// Since work was last finished.
    failures: u32,
    /// For [`Device::open`]. An adapter that has failed once is treated gently from then on.
    pub backoff: u32,
}

impl Attempts {
    pub fn note_progress(&mut self) {
        self.failures = 0;
    }

    /// The warning that announces another attempt after `stop`, or the error that there will be none.
    pub fn after(&mut self, stop: Stop) -> Result<String, Stop> {
        let Stop::Device(fault) = stop else { return Err(stop) };
        self.failures += 1;
        if self.failures >= ATTEMPTS {
            return Err(Stop::Device(format!("{fault}; smaller batches failed too, and --backend cpu needs no GPU")));
        }
        self.backoff = (self.backoff + 1).min(ATTEMPTS - 1);
        Ok(format!("{fault}; trying again with smaller batches"))
    }
}

/// Hears of each retry.
pub type Announce = Arc<dyn Fn(&str) + Send + Sync>;
type Prepare<T> = Box<dyn Fn(Device) -> Result<T, Stop> + Send>;

/// `T` is what the work keeps on the device: its kernels and buffers.
pub struct Session<T> {
    pub adapter: Adapter,
    announce: Announce,
    prepare: Prepare<T>,
    /// None after any error, since work may still be in flight.
    state: Option<T>,
    attempts: Attempts,
}

impl<T> Session<T> {
    pub fn open(
        adapter: Adapter,
        announce: Announce,
        prepare: impl Fn(Device) -> Result<T, Stop> + Send + 'static,
    ) -> Result<Session<T>, Stop> {
        let (prepare, attempts) = (Box::new(prepare), Attempts::default());
        let mut session = Session { adapter, announce, prepare, state: None, attempts };
        session.run(|_| Ok(())).map(|()| session)
    }

    pub fn run<R>(&mut self, mut work: impl FnMut(&mut T) -> Result<R, Stop>) -> Result<R, Stop> {
        self.attempts.note_progress();
        loop {
            match self.attempt(&mut work) {
                Ok(result) => return Ok(result),
                Err(stop) => (self.announce)(&self.attempts.after(stop)?),
            }
        }
    }

    fn attempt<R>(&mut self, work: impl FnOnce(&mut T) -> Result<R, Stop>) -> Result<R, Stop> {
        let reopen = || (self.prepare)(Device::open(&self.adapter, self.attempts.backoff)?);
        let mut state = self.state.take().map_or_else(reopen, Ok)?;
        let result = work(&mut state)?;
        self.state = Some(state);
        Ok(result)
    }
}
