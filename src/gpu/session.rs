//! Work on an adapter that outlasts a failure: the device is opened again, more gently, and the work repeated.

use std::sync::Arc;

use plyforge_core::backend::Stop;

use super::adapter::Adapter;
use super::device::Device;

const ATTEMPTS: u32 = 3;

#[derive(Clone)]
pub enum Retries {
    /// The caller has somewhere else to take the work.
    Never,
    /// Each retry is announced to this.
    Announced(Arc<dyn Fn(&str) + Send + Sync>),
}

type Prepare<T> = Box<dyn Fn(Device) -> Result<T, Stop> + Send>;

/// `T` is what the work keeps on the device: its kernels and buffers.
pub struct Session<T> {
    pub adapter: Adapter,
    retries: Retries,
    prepare: Prepare<T>,
    /// None after any error, since work may still be in flight.
    state: Option<T>,
    /// An adapter that has failed once is treated gently from then on.
    backoff: u32,
}

impl<T> Session<T> {
    pub fn open(
        adapter: Adapter,
        retries: Retries,
        prepare: impl Fn(Device) -> Result<T, Stop> + Send + 'static,
    ) -> Result<Session<T>, Stop> {
        let mut session = Session { adapter, retries, prepare: Box::new(prepare), state: None, backoff: 0 };
        session.run(|_| Ok(())).map(|()| session)
    }

    pub fn run<R>(&mut self, mut work: impl FnMut(&mut T) -> Result<R, Stop>) -> Result<R, Stop> {
        self.run_resuming(&mut (), |()| 0.0, |state, ()| work(state))
    }

    /// For work that keeps a `checkpoint` on the host. Only failures with no `progress` between them add up.
    pub fn run_resuming<C, R>(
        &mut self,
        checkpoint: &mut C,
        progress: impl Fn(&C) -> f64,
        mut work: impl FnMut(&mut T, &mut C) -> Result<R, Stop>,
    ) -> Result<R, Stop> {
        let (mut failures, mut furthest) = (0, 0.0);
        loop {
            let outcome = self.attempt(|state| work(state, checkpoint));
            let (Err(Stop::Device(fault)), Retries::Announced(warn)) = (&outcome, &self.retries) else {
                return outcome;
            };
            if progress(checkpoint) > furthest {
                (failures, furthest) = (0, progress(checkpoint));
            }
            failures += 1;
            if failures == ATTEMPTS {
                return Err(Stop::Device(format!(
                    "{fault}; smaller batches failed too, and --backend cpu needs no GPU"
                )));
            }
            warn(&format!("{fault}; trying again with smaller batches"));
            self.backoff = (self.backoff + 1).min(ATTEMPTS - 1);
        }
    }

    fn attempt<R>(&mut self, work: impl FnOnce(&mut T) -> Result<R, Stop>) -> Result<R, Stop> {
        let reopen = || (self.prepare)(Device::open(&self.adapter, self.backoff)?);
        let mut state = self.state.take().map_or_else(reopen, Ok)?;
        work(&mut state).inspect(|_| self.state = Some(state))
    }
}
