//! Following one search, and holding it to its limits.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use plyforge_core::backend::Watch;

use super::listener::{Event, Listener};
use super::xboard;
use crate::chess::Position;
use crate::diagnosis::{FaultKind, Trouble};
use crate::engine::process::{Deadline, Engine, Interface};
use crate::notation::fen;
use crate::search::play::{Limits, Thought};

/// What an engine gets on top of what its limits should take.
const GRACE: Duration = Duration::from_secs(10);
/// How long an engine that is past its limits has to obey `stop`, and a result line to be followed by more.
const STOP_TIME: Duration = Duration::from_secs(1);
/// Engines look at their limits only every few thousand nodes, on each thread.
const SPARE_NODES: u64 = 10_000;
const SPARE_SECONDS: f64 = 0.1;

/// Hears what a player favours on the way. To break is to take that thought as the answer.
pub type Follow<'a> = &'a mut dyn FnMut(&Thought) -> ControlFlow<()>;

/// Starts the engine if it is not running, and clears what it remembers.
pub fn new_game(engine: &mut Engine, chess960: bool, watch: &Watch) -> Result<(), Trouble> {
    engine.renew_if_spent();
    engine.start(watch)?;
    engine.set_chess960(engine.offers_chess960() && chess960 || engine.always_plays_chess960())?;
    engine.new_game(watch)
}

/// Whether `thought` has had clearly more than `limits` allow.
pub fn is_past(limits: &Limits, thought: &Thought) -> bool {
    let most_nodes = limits.nodes.map(|nodes| nodes.saturating_add(nodes / 4 + SPARE_NODES));
    let exceeds = |spent: Option<u64>, most: Option<u64>| spent.zip(most).is_some_and(|(spent, most)| spent > most);
    exceeds(thought.nodes, most_nodes)
        || exceeds(thought.depth.map(u64::from), limits.depth.map(u64::from))
        || most_time(limits).is_some_and(|most| thought.seconds > most.as_secs_f64())
}

fn most_time(limits: &Limits) -> Option<Duration> {
    limits.movetime.map(|time| Duration::from_secs_f64(time as f64 * 1.25e-3 + SPARE_SECONDS))
}

/// The engine's answer for `position`, which must have a legal move. An engine that runs past its limits is stopped,
/// and its last thought within them is the answer.
pub fn best_move(
    engine: &mut Engine,
    position: &Position,
    limits: &Limits,
    mate_in: Option<u32>,
    watch: &Watch,
    on_thought: Follow,
) -> Result<Thought, Trouble> {
    let is_xboard = engine.interface() == Interface::Xboard;
    if is_xboard {
        xboard::start(engine, position, limits, watch)?;
    } else {
        engine.send(&format!("position fen {}", fen::write(position)))?;
        engine.send(&go_command(limits, mate_in))?;
    }
    let (started, deadline) = (Instant::now(), Deadline::after(patience(limits, engine.launch().timeout)));
    let (mut uci, mut thinking) = (Listener::new(position), xboard::Listener::new(position));
    // That protocol takes only whole seconds, so there the engine is always told when to move.
    let mut alarm =
        if is_xboard { limits.movetime.map(Duration::from_millis) } else { most_time(limits) }.map(Deadline::after);
    let mut search = Search { limits, kept: None, is_settled: false, has_run_on: false, is_stopped: false };
    loop {
        let line = match alarm {
            Some(alarm) => engine.line_within(Duration::MAX, alarm, watch)?,
            // A result may be left over from the last position, so it counts only if nothing follows.
            None if thinking.has_ended_the_game => engine.line_within(STOP_TIME, deadline, watch)?,
            None => Some(engine.read_line(deadline, watch)?),
        };
        let seconds = started.elapsed().as_secs_f64();
        let event =
            line.as_ref().map(|line| if is_xboard { thinking.read(line, seconds) } else { uci.read(line, seconds) });
        match event {
            None if search.has_run_on => return restart_with(search.kept, engine, watch),
            None if thinking.has_ended_the_game && alarm.is_none() => {
                return Err(nonsense(engine, "ended the game without naming a move"));
            }
            None => {
                alarm = None;
                search.stop(engine)?;
            }
            Some(Event::Answer(thought)) => return Ok(search.answer(thought)),
            Some(Event::IllegalAnswer(word)) => {
                return Err(nonsense(engine, &format!("played '{word}', which is no legal move")));
            }
            Some(Event::Thought(thought)) => {
                let had_run_on = search.has_run_on;
                if search.follow(thought, is_xboard, on_thought) {
                    search.stop(engine)?;
                }
                alarm = if search.has_run_on && !had_run_on { Some(Deadline::after(STOP_TIME)) } else { alarm };
            }
            Some(Event::Nothing) => {}
        }
    }
}

struct Search<'a> {
    limits: &'a Limits,
    /// The last thought within the limits, or else the first.
    kept: Option<Thought>,
    /// Whether that is the answer. What an engine says until it has stopped depends on the clock.
    is_settled: bool,
    has_run_on: bool,
    is_stopped: bool,
}

impl Search<'_> {
    /// Whether the engine should now stop. One that `knows_no_nodes` is stopped at the thought that reaches the limit.
    fn follow(&mut self, thought: Thought, knows_no_nodes: bool, on_thought: Follow) -> bool {
        self.has_run_on |= is_past(self.limits, &thought);
        if !self.is_settled && (self.kept.is_none() || !self.has_run_on) {
            let has_the_nodes = self.limits.nodes.is_some_and(|most| thought.nodes >= Some(most));
            self.is_settled = on_thought(&thought).is_break() || has_the_nodes && knows_no_nodes;
            if self.is_settled || self.kept.is_none() || !has_the_nodes {
                self.kept = Some(thought);
            }
        }
        self.is_settled |= self.has_run_on;
        self.is_settled
    }

    fn stop(&mut self, engine: &mut Engine) -> Result<(), Trouble> {
        if std::mem::replace(&mut self.is_stopped, true) {
            return Ok(());
        }
        engine.send(if engine.interface() == Interface::Xboard { "?" } else { "stop" })
    }

    fn answer(self, last: Thought) -> Thought {
        self.kept.filter(|_| self.is_settled || is_past(self.limits, &last)).unwrap_or(last)
    }
}

/// For an engine that goes on thinking whatever it is told.
fn restart_with(answer: Option<Thought>, engine: &mut Engine, watch: &Watch) -> Result<Thought, Trouble> {
    let answer = answer.ok_or_else(|| nonsense(engine, "does not stop"))?;
    let chess960 = engine.is_set_to_chess960();
    engine.kill();
    new_game(engine, chess960, watch).map(|()| answer)
}

fn nonsense(engine: &mut Engine, message: &str) -> Trouble {
    engine.fault(FaultKind::Nonsense, message).into()
}

pub(super) fn go_command(limits: &Limits, mate_in: Option<u32>) -> String {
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
