//! Counting perft records: for the built-in player, and so that an engine is not held to a wrong count.

use plyforge_core::backend::{Description, Stop, Tree, Watch};

use super::task::Task;
use crate::backend::{Config, Counter};
use crate::notation::Diagnostic;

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

    /// Gives the error of a record that no engine can be scored on.
    pub(super) fn complete(&mut self, task: &mut Task) -> Result<Option<Diagnostic>, Stop> {
        let is_ours = task.scored.terms.engine.is_none();
        // What an engine was not asked for decides nothing.
        let counts = &task.claims.counts[..if is_ours { task.claims.counts.len() } else { task.scored.counts.len() }];
        let Some(deepest) = counts.last().filter(|_| !task.scored.resumed) else { return Ok(None) };
        let counter = match &mut self.counter {
            Some(counter) => counter,
            unopened => unopened.insert(Counter::open(&self.config)?),
        };
        let by_ply = counter.count(&[Tree::of(&task.position, deepest.depth)], &self.watch)?.concat();
        let nodes = Vec::from_iter(counts.iter().map(|count| by_ply[usize::from(count.depth)]));
        if is_ours {
            task.record_counts(nodes);
            return Ok(None);
        }
        Ok(counts.iter().zip(nodes).find(|(count, nodes)| count.nodes != *nodes).map(|(count, nodes)| {
            let (depth, expected) = (count.depth, count.nodes);
            Diagnostic::new(
                "count",
                format!("the file is wrong at depth {depth}: it says {expected}, and it is {nodes}"),
            )
        }))
    }
}
