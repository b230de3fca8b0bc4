//! One adapter at work: it counts pieces, and starts afresh with smaller batches after a fault.

use super::Device;
#[cfg(test)]
use super::count::Sabotage;
use super::count::{DeviceCounter, Observers};
use super::device::Adapter;
use super::pieces::Assignment;
use crate::backend::{Config, Profile, Stop};

const ATTEMPTS: u32 = 3;

pub struct GpuWorker {
    pub adapter: &'static Adapter,
    config: Config,
    pub memory: u64,
    /// None after an error, until the next piece.
    counter: Option<DeviceCounter>,
    /// A device that has failed once is treated gently from then on.
    pub backoff: u32,
    pub profile: Profile,
    /// What goes wrong with each of the next attempts.
    #[cfg(test)]
    pub sabotage: Vec<Sabotage>,
}

impl GpuWorker {
    pub fn open(adapter: &'static Adapter, config: &Config, memory: u64) -> Result<GpuWorker, Stop> {
        Ok(GpuWorker {
            adapter,
            config: config.clone(),
            memory,
            counter: Some(DeviceCounter::new(Device::on(adapter)?, config, memory, 0)?),
            backoff: 0,
            profile: Profile::default(),
            #[cfg(test)]
            sabotage: Vec::new(),
        })
    }

    /// For each tree of `piece`: its nodes from ply 1 on, or its columns of statistics.
    pub fn count(&mut self, piece: &Assignment, observers: Observers) -> Result<Vec<Vec<u128>>, Stop> {
        let mut attempts = 1;
        loop {
            match self.attempt(piece, observers) {
                Err(Stop::Device(fault)) if attempts == ATTEMPTS => {
                    return Err(Stop::Device(format!(
                        "{fault}; smaller batches failed too, and --backend cpu needs no GPU"
                    )));
                }
                Err(Stop::Device(_)) => self.backoff = (self.backoff + 1).min(ATTEMPTS - 1),
                outcome => return outcome,
            }
            attempts += 1;
        }
    }

    fn attempt(&mut self, piece: &Assignment, observers: Observers) -> Result<Vec<Vec<u128>>, Stop> {
        let mut counter = match self.counter.take() {
            Some(counter) => counter,
            None => DeviceCounter::new(Device::on(self.adapter)?, &self.config, self.reduced_memory(), self.backoff)?,
        };
        #[cfg(test)]
        self.sabotage.pop().into_iter().for_each(|sabotage| counter.sabotage(sabotage));

        let outcome = counter.count(piece, observers, &mut self.profile);
        match outcome {
            Ok(_) => self.counter = Some(counter),
            Err(Stop::Device(_)) => observers.watch.advance(-counter.reported, 0.0),
            Err(_) => {}
        }
        outcome
    }

    /// The fault may have been a lack of memory; a small budget is left as it is.
    fn reduced_memory(&self) -> u64 {
        (self.memory >> (2 * self.backoff)).max(self.memory.min(16 << 20))
    }
}
