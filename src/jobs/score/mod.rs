//! Scoring a player on test suites.

mod annotate;
mod attempt;
mod baseline;
mod counting;
mod judge;
mod mates;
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
pub use players::{Player, Team};
pub use results::{Change, Effort, Expected, MateFindings, Scored, Status, Terms, written};
pub use saved::{SavedResult, SavedRun};
pub use subtotals::{Group, Subtotal};
pub use tally::{ScoreSummary, Tally};

use plyforge_core::backend::Watch;

use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
use super::resume::Earlier;
use super::verify::Caps;
use crate::chess::CastlingMode;
use crate::input::{ClaimKind, Entry};
use task::Task;

/// How the records are scored, apart from who plays.
pub struct Request<'a> {
    pub castling: CastlingMode,
    /// Which counts of perft records are checked.
    pub caps: Caps,
    /// Whether a record with nothing to score is an unchecked claim, as it is to a gate.
    pub needs_claims: bool,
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
    let Request { castling, caps, needs_claims, mut resume, mut baseline } = request;
    let Team { players, terms, batch_size, .. } = team;
    let tasks = input.map(move |source, record| {
        // A claim that could not be read is in the account already.
        let needs_claims = needs_claims && source.unread_claims(&[ClaimKind::Play]) == 0;
        Task::new(record, castling, &caps, needs_claims, &terms).resumed(source, &mut resume)
    });
    let work = |player: &mut Box<dyn Player>, tasks, watch: &Watch, done: Done<_>| {
        attempt::play_batch(player.as_mut(), tasks, watch, done)
    };
    pipeline::run(tasks, Batching::Records(batch_size), players, watch, work, &mut |mut entry: Entry<Task>| {
        if let Ok(task) = &mut entry.content
            && let Some(error) = counter.complete(task)?
        {
            entry.content = Err(error);
        }
        emit(entry.map(|mut task| {
            task.scored.account = task.account();
            task.scored.change = baseline.as_mut().and_then(|run| run.compare(&task.position, &task.scored));
            task.scored
        }))
    })
}
