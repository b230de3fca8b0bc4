//! One adapter at work: it counts pieces, and starts afresh with smaller batches after a fault.

use super::Device;
#[cfg(test)]
use super::count::Sabotage;
use super::count::{Onlookers, Rig};
use super::device::Adapter;
use super::pieces::Piece;
use crate::backend::{Config, Profile, Stop};

const ATTEMPTS: u32 = 3;

pub struct Worker {
    pub adapter: &'static Adapter,
    config: Config,
    pub memory: u64,
    /// None after an error, until the next piece.
    rig: Option<Rig>,
    /// A device that has failed once is treated gently from then on.
    pub caution: u32,
    pub profile: Profile,
    /// What goes wrong with each of the next rigs.
    #[cfg(test)]
    pub sabotage: Vec<Sabotage>,
}

impl Worker {
    pub fn open(adapter: &'static Adapter, config: &Config, memory: u64) -> Result<Worker, Stop> {
        Ok(Worker {
            adapter,
            config: config.clone(),
            memory,
            rig: Some(Rig::new(Device::on(adapter)?, config, memory, 0)?),
            caution: 0,
            profile: Profile::default(),
            #[cfg(test)]
            sabotage: Vec::new(),
        })
    }

    /// For each tree of `piece`: its nodes from ply 1 on, or its columns of statistics.
    pub fn count(&mut self, piece: &Piece, onlookers: Onlookers) -> Result<Vec<Vec<u128>>, Stop> {
        let mut attempts = 1;
        loop {
            match self.attempt(piece, onlookers) {
                Err(Stop::Device(fault)) if attempts == ATTEMPTS => {
                    return Err(Stop::Device(format!(
                        "{fault}; smaller batches failed too, and --backend cpu needs no GPU"
                    )));
                }
                Err(Stop::Device(_)) => self.caution = (self.caution + 1).min(ATTEMPTS - 1),
                outcome => return outcome,
            }
            attempts += 1;
        }
    }

    fn attempt(&mut self, piece: &Piece, onlookers: Onlookers) -> Result<Vec<Vec<u128>>, Stop> {
        let mut rig = match self.rig.take() {
            Some(rig) => rig,
            None => Rig::new(Device::on(self.adapter)?, &self.config, self.cautious_memory(), self.caution)?,
        };
        #[cfg(test)]
        self.sabotage.pop().into_iter().for_each(|sabotage| rig.sabotage(sabotage));

        let outcome = rig.count(piece, onlookers, &mut self.profile);
        match outcome {
            Ok(_) => self.rig = Some(rig),
            Err(Stop::Device(_)) => onlookers.watch.advance(-rig.reported, 0.0),
            Err(_) => {}
        }
        outcome
    }

    /// The fault may have been a lack of memory; a small budget is left as it is.
    fn cautious_memory(&self) -> u64 {
        (self.memory >> (2 * self.caution)).max(self.memory.min(16 << 20))
    }
}
