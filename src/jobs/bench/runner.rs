//! Whatever can be timed.

use plyforge_core::backend::Watch;

use super::results::{Contender, Lap};
use super::workload::Work;
use crate::diagnosis::{Fault, FaultKind, Trouble};
use crate::notation::fen;

/// A shorter time says more of the clock and the scheduler than of the work.
const LEAST_SECONDS: f64 = 0.1;

pub trait Runner {
    /// What it is. Its start-up and compile times are known once it has run.
    fn contender(&self) -> &Contender;

    /// Whether it counts with transpositions merged, or without.
    fn can(&self, merged: bool) -> bool;

    fn run(&mut self, work: &Work, watch: &Watch) -> Result<Lap, Trouble>;

    /// Gives up its device, memory or process until the next run.
    fn rest(&mut self);

    /// A run that is repeated until it has taken long enough to time. Its time is their mean.
    fn timed_run(&mut self, work: &Work, watch: &Watch) -> Result<Lap, Trouble> {
        let mut lap = self.checked_run(work, watch)?;
        let (mut seconds, mut repeats) = (lap.seconds, 1.0);
        while seconds < LEAST_SECONDS {
            lap = self.checked_run(work, &watch.muted())?;
            (seconds, repeats) = (seconds + lap.seconds, repeats + 1.0);
        }
        Ok(Lap { seconds: seconds / repeats, ..lap })
    }

    /// A run whose every count is right.
    fn checked_run(&mut self, work: &Work, watch: &Watch) -> Result<Lap, Trouble> {
        let lap = self.run(work, watch)?;
        let counted = (0..).map(|index| lap.nodes.get(index));
        let Some(((position, right), wrong)) =
            work.records.iter().zip(counted).find(|((_, right), nodes)| Some(right) != *nodes)
        else {
            return Ok(lap);
        };
        let wrong = wrong.map_or("nothing".to_owned(), u128::to_string);
        let message = format!("counted {wrong} for depth {} of {}, not {right}", work.depth, fen::write(position));
        Err(Fault { kind: FaultKind::Nonsense, message, last_lines: Vec::new() }.into())
    }
}
