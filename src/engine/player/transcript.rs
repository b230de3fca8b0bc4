//! A search of a UCI engine, watched as it is, for the probes of `conform` and `score`.

use std::time::{Duration, Instant};

use plyforge_core::backend::{Stop, Watch};

use super::listener::{Event, Listener};
use crate::chess::{CastlingMode, Position};
use crate::diagnosis::Trouble;
use crate::engine::process::{Deadline, Engine};
use crate::notation::{fen, moves};
use crate::search::play::Thought;

/// A quiet middlegame that is in no opening book, so an engine has no reason to end a search early.
pub const MIDDLEGAME: &str = "fen r2q1rk1/1p1bbppp/p1n1pn2/3p4/2PP3P/PPN2N2/1B2BPP1/R2Q1RK1 w - - 1 14";
const MOST_LINES_KEPT: usize = 2000;

pub struct Transcript {
    pub position: Position,
    listener: Listener,
    started: Instant,
    pub lines: Vec<String>,
    /// The last that it has told of, or its answer.
    pub thought: Option<Thought>,
    /// The word after `bestmove`, if that has come and is no legal move.
    pub illegal_answer: Option<String>,
    pub is_over: bool,
}

impl Transcript {
    /// Starts a new game and a search. `set_up` is what follows the word `position`.
    pub fn start(engine: &mut Engine, set_up: &str, go: &str, watch: &Watch) -> Result<Transcript, Trouble> {
        let (start, line) = set_up.split_once(" moves ").unwrap_or((set_up, ""));
        let unreadable = |error: crate::notation::Diagnostic| Stop::Usage(error.to_string());
        let (start, _) = fen::parse(start.trim_start_matches("fen "), CastlingMode::Standard).map_err(unreadable)?;
        let line = moves::parse_line(&start, line).map_err(unreadable)?;
        let position = line.into_iter().fold(start, |position, played| position.after(played));
        super::search::new_game(engine, false, watch)?;
        engine.send(&format!("position {set_up}"))?;
        engine.send(go)?;
        let (listener, started) = (Listener::new(&position), Instant::now());
        Ok(Transcript {
            position,
            listener,
            started,
            lines: Vec::new(),
            thought: None,
            illegal_answer: None,
            is_over: false,
        })
    }

    /// Reads until the search is over, `time` has passed, or it `is_enough`. Gives whether that last is so.
    pub fn read(
        &mut self,
        engine: &mut Engine,
        time: Duration,
        is_enough: impl Fn(&Transcript) -> bool,
        watch: &Watch,
    ) -> Result<bool, Trouble> {
        let deadline = Deadline::after(time);
        while !self.is_over && !is_enough(self) && !deadline.has_passed() {
            let Some(line) = engine.line_within(Duration::MAX, deadline, watch)? else { break };
            match self.listener.read(&line, self.seconds()) {
                Event::Nothing => {}
                Event::Thought(thought) => self.thought = Some(thought),
                Event::Answer(thought) => (self.thought, self.is_over) = (Some(thought), true),
                Event::IllegalAnswer(word) => (self.illegal_answer, self.is_over) = (Some(word), true),
            }
            self.lines.truncate(MOST_LINES_KEPT);
            self.lines.push(line);
        }
        Ok(is_enough(self))
    }

    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Leaves the engine fit for another search.
    pub fn end(&self, engine: &mut Engine) {
        if !self.is_over {
            engine.kill();
        }
    }
}
