//! Asking an engine for its best move.

mod listener;
mod reply;
mod xboard;

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

pub use listener::{Event, Listener};
pub use reply::Reply;

use super::process::{Deadline, Engine, FaultKind, Interface, Trouble};
use crate::backend::Watch;
use crate::chess::Position;
use crate::notation::fen;
use crate::search::play::{Limits, Thought};

/// What an engine gets on top of what its limits should take.
const GRACE: Duration = Duration::from_secs(10);

/// Hears what a player favours on the way. To break is to take that thought as the answer.
pub type Follow<'a> = &'a mut dyn FnMut(&Thought) -> ControlFlow<()>;

/// Starts the engine if it is not running, and clears what it remembers.
pub fn new_game(engine: &mut Engine, chess960: bool, watch: &Watch) -> Result<(), Trouble> {
    engine.start(watch)?;
    engine.set_chess960(engine.offers_chess960() && chess960 || engine.always_plays_chess960())?;
    engine.new_game(watch)
}

/// The engine's answer for `position`, which must have a legal move.
pub fn best_move(
    engine: &mut Engine,
    position: &Position,
    limits: &Limits,
    mate_in: Option<u32>,
    watch: &Watch,
    on_thought: Follow,
) -> Result<Thought, Trouble> {
    if engine.interface() == Interface::Xboard {
        let allowed = patience(limits, engine.launch().timeout);
        return xboard::best_move(engine, position, limits, allowed, watch, on_thought);
    }
    engine.send(&format!("position fen {}", fen::write(position)))?;
    engine.send(&go_command(limits, mate_in))?;
    let (started, deadline) = (Instant::now(), Deadline::after(patience(limits, engine.launch().timeout)));
    let (mut listener, mut enough) = (Listener::new(position), None);
    loop {
        let line = engine.read_line(deadline, watch)?;
        match listener.read(&line, started.elapsed().as_secs_f64()) {
            Event::Thought(thought) if enough.is_none() && on_thought(&thought).is_break() => {
                // What it says until it has stopped depends on the clock, and is passed over.
                enough = Some(thought);
                engine.send("stop")?;
            }
            Event::Nothing | Event::Thought(_) => {}
            Event::Answer(thought) => return Ok(enough.unwrap_or(thought)),
            Event::IllegalAnswer(word) => {
                return Err(engine
                    .fault(FaultKind::Nonsense, format!("played '{word}', which is no legal move"))
                    .into());
            }
        }
    }
}

fn go_command(limits: &Limits, mate_in: Option<u32>) -> String {
    let given = [
        ("mate", mate_in.map(u64::from)),
        ("depth", limits.depth.map(u64::from)),
        ("nodes", limits.nodes),
        ("movetime", limits.movetime),
    ];
    let words = given.into_iter().filter_map(|(name, limit)| Some(format!(" {name} {}", limit?)));
    format!("go{}", words.collect::<String>())
}

/// `timeout` runs from the end of the move time. Without one, even a very slow engine is on time:
/// a thousand nodes a second, or a second that doubles with each ply.
fn patience(limits: &Limits, timeout: Option<Duration>) -> Duration {
    let movetime = limits.movetime.map(Duration::from_millis);
    let by_depth = limits.depth.map(|depth| Duration::from_secs(1 << depth.min(32)));
    let fitted = [movetime, limits.nodes.map(Duration::from_millis), by_depth].into_iter().flatten().min();
    match timeout {
        Some(timeout) => timeout.saturating_add(movetime.unwrap_or_default()),
        None => GRACE.saturating_add(fitted.unwrap_or_default()),
    }
}
