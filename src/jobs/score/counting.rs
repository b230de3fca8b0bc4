//! Counting perft records for the built-in player.

use super::task::Task;
use crate::backend::{Config, Counter, Description, Stop, Tree, Watch};

/// It takes one record at a time, with every thread.
pub struct OwnCounter {
    config: Config,
    /// Opened by the first record that needs it.
    counter: Option<Counter>,
    watch: Watch,
}

impl OwnCounter {
    pub fn new(config: Config, watch: &Watch) -> OwnCounter {
        OwnCounter { config, counter: None, watch: watch.muted() }
    }

    /// None if nothing has been counted.
    pub fn description(&self) -> Option<Description> {
        self.counter.as_ref().map(Counter::description)
    }

    pub(super) fn complete(&mut self, task: &mut Task) -> Result<(), Stop> {
        let is_ours = task.scored.terms.engine.is_none() && !task.scored.resumed;
        let Some(deepest) = task.claims.counts.last().filter(|_| is_ours) else { return Ok(()) };
        let counter = match &mut self.counter {
            Some(counter) => counter,
            unopened => unopened.insert(Counter::open(&self.config)?),
        };
        let by_ply = counter.count(&[Tree::of(&task.position, deepest.depth)], &self.watch)?.concat();
        let nodes = task.claims.counts.iter().map(|count| by_ply[usize::from(count.depth)]).collect();
        task.record_counts(nodes);
        Ok(())
    }
}
