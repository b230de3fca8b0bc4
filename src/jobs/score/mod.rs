//! Scoring a player on test suites.

mod annotate;
mod attempt;
mod baseline;
mod counting;
mod judge;
mod players;
mod results;
mod saved;
pub mod statistics;
mod subtotals;
mod tally;
mod task;

pub use annotate::annotated;
pub use baseline::Baseline;
pub use counting::OwnCounter;
pub use players::Team;
pub use results::{Change, Effort, Expected, MateFindings, Scored, Status, Terms};
pub use saved::{SavedResult, SavedRun};
pub use subtotals::{Group, Subtotal};
pub use tally::{ScoreSummary, Tally};

use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
use super::resume::Earlier;
use super::verify::Caps;
use crate::backend::Watch;
use crate::chess::CastlingMode;
use crate::input::Entry;
use players::Player;
use task::Task;

/// How the records are scored, apart from who plays.
pub struct Request<'a> {
    pub castling: CastlingMode,
    /// Which counts of perft records are checked.
    pub caps: Caps,
    pub resume: Earlier,
    pub baseline: Option<&'a mut Baseline>,
}

pub fn run(
    input: Input,
    team: Team,
    counter: &mut OwnCounter,
    request: Request,
    watch: &Watch,
    emit: Emit<Scored>,
) -> Result<(), Halt> {
    let Request { castling, caps, mut resume, mut baseline } = request;
    let Team { players, terms, batch_size, .. } = team;
    let tasks =
        input.map(move |source, record| Task::new(record, castling, &caps, &terms).resumed(source, &mut resume));
    let work = |player: &mut Box<dyn Player>, tasks, watch: &Watch, done: Done<_>| {
        attempt::play_batch(player.as_mut(), tasks, watch, done)
    };
    pipeline::run(tasks, Batching::Records(batch_size), players, watch, work, &mut |mut entry: Entry<Task>| {
        if let Ok(task) = &mut entry.content {
            counter.complete(task)?;
            task.scored.change = baseline.as_mut().and_then(|run| run.compare(&task.position, &task.scored));
        }
        emit(entry.map(|task| task.scored))
    })
}
