//! Scoring a player on test suites.

mod attempt;
mod baseline;
mod counting;
mod judge;
mod players;
mod results;
mod tally;
mod task;

use std::ops::ControlFlow;

pub use baseline::Baseline;
pub use counting::OwnCounter;
pub use players::Team;
pub use results::{Change, Expected, MateFindings, Scored, Status, Terms};
pub use tally::{ScoreSummary, Tally};

use super::resume::Earlier;
use super::verify::Caps;
use crate::backend::{Stop, Watch};
use crate::chess::CastlingMode;
use crate::engine::process::in_order;
use crate::input::{Entries, Entry};
use players::Player;
use task::Task;

/// How the records are scored, apart from who plays.
pub struct Request {
    pub castling: CastlingMode,
    /// Which counts of perft records are checked.
    pub caps: Caps,
    pub resume: Earlier<Scored>,
    pub baseline: Option<Baseline>,
}

/// Gives `emit` the result for each entry, in order, until it breaks.
pub fn run<B>(
    mut entries: Entries,
    team: Team,
    counter: &mut OwnCounter,
    request: Request,
    watch: &Watch,
    mut emit: impl FnMut(&Entry<Scored>) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stop> {
    let Request { castling, caps, mut resume, baseline } = request;
    let Team { players, terms, batch_size, .. } = team;
    let batches = std::iter::from_fn(|| {
        let assign = |entry: Entry| {
            let earlier = resume.take(&entry.source);
            entry.map(|record| Task::new(record, castling, &caps, &terms, earlier))
        };
        let batch: Vec<_> = entries.by_ref().take(batch_size).map(assign).collect();
        (!batch.is_empty()).then(|| (batch, entries.share_read()))
    });
    let work = |player: &mut Box<dyn Player>, (batch, share), halt: &Watch| {
        Ok((attempt::play_batch(player.as_mut(), batch, halt)?, share))
    };

    let outcome = in_order(players, batches, watch, work, |(batch, share): (Vec<Entry<Task>>, Option<f64>)| {
        watch.begin_step(share.unwrap_or_default(), 0.0);
        for mut entry in batch {
            if let Ok(task) = &mut entry.content {
                if let Err(stop) = counter.complete(task) {
                    return ControlFlow::Break(Err(stop));
                }
                task.scored.change = baseline.as_ref().and_then(|run| run.compare(&task.position, &task.scored));
            }
            watch.advance(0.0, 1.0);
            emit(&entry.map(|task| task.scored)).map_break(Ok)?;
        }
        ControlFlow::Continue(())
    });
    match outcome? {
        ControlFlow::Break(reason) => reason.map(ControlFlow::Break),
        ControlFlow::Continue(()) => Ok(ControlFlow::Continue(())),
    }
}
