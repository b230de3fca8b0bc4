//! Putting questions to one engine.

use std::time::{Duration, Instant};

use super::answer::Heard;
use super::dialect::Ending;
use super::{Dialect, Protocol, parse_answer};
use crate::backend::Watch;
use crate::diagnosis::{Answer, Generator, Question, Wait, spell};
use crate::engine::process::{Deadline, Engine, FaultKind, Launch, Process, Trouble};
use crate::notation::uci::CastlingStyle;

/// An answer may take this many times as long as the engine's pace so far suggests.
const LEEWAY: f64 = 20.0;
/// The pace that is assumed until one is measured, and the best that is ever relied on.
const UNKNOWN_PACE: f64 = 1e-6;
const BEST_PACE: f64 = 2e-8;
/// How long a total may trail a `readyok` that followed nonsense.
const SECOND_THOUGHTS: Duration = Duration::from_millis(50);

/// The time that an engine's answers have taken.
#[derive(Clone, Copy, Debug, Default)]
struct Pace {
    seconds: f64,
    nodes: f64,
    /// What any question costs, such as starting a script's interpreter.
    quickest: Option<f64>,
}

impl Pace {
    fn add(&mut self, elapsed: Duration, nodes: u128) {
        let seconds = elapsed.as_secs_f64();
        let quickest = self.quickest.map_or(seconds, |quickest| quickest.min(seconds));
        *self = Pace {
            seconds: self.seconds + seconds - quickest,
            nodes: self.nodes + nodes as f64,
            quickest: Some(quickest),
        };
    }

    fn allowance(&self, nodes: u128) -> Duration {
        const PRIOR_NODES: f64 = 1000.0;
        let pace = ((self.seconds + UNKNOWN_PACE * PRIOR_NODES) / (self.nodes + PRIOR_NODES)).max(BEST_PACE);
        let seconds = LEEWAY * pace * nodes as f64 + 3.0 * self.quickest.unwrap_or(0.0);
        Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
    }
}

pub struct Client {
    pub(super) engine: Engine,
    pub(super) dialect: Dialect,
    pace: Pace,
}

impl Client {
    pub(super) fn new(engine: Engine, dialect: Dialect) -> Client {
        Client { engine, dialect, pace: Pace::default() }
    }

    /// A client for a second process of the same engine, which starts at its first question.
    pub fn twin(&self) -> Client {
        Client { engine: self.engine.twin(), dialect: self.dialect.clone(), pace: self.pace }
    }

    pub fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    pub fn launch(&self) -> &Launch {
        self.engine.launch()
    }

    pub fn warnings(&self) -> Vec<String> {
        let Dialect { name, protocol, is_guess, .. } = &self.dialect;
        let mut warnings = match protocol {
            Protocol::Perftree if self.launch().options.is_empty() => Vec::new(),
            Protocol::Perftree => vec!["a perftree script takes no --option".to_owned()],
            _ => self.engine.warnings(),
        };
        if *is_guess {
            warnings.push(format!("{name} gave no count for the start position; going on with --protocol {protocol}"));
        }
        warnings
    }

    pub(super) fn note_overhead(&mut self, elapsed: Duration) {
        self.pace.add(elapsed, 0);
    }

    pub(super) fn put(&mut self, question: &Question) -> Result<(), Trouble> {
        self.engine.forget_lines();
        if self.dialect.knows_chess960 {
            self.engine.set_chess960(self.dialect.is_chess960(question))?;
        }
        self.dialect.commands(question).iter().try_for_each(|line| self.engine.send(line))?;
        if self.dialect.ending != Ending::Total {
            self.engine.send("isready")?;
        }
        Ok(())
    }

    fn converse(&mut self, question: &Question, allowed: Duration, watch: &Watch) -> Result<Answer, Trouble> {
        self.put(question)?;
        let (mut heard, mut deadline) = (Heard::default(), Deadline::after(allowed));
        let nodes = loop {
            let is_nonsense = self.is_nonsense(&heard);
            if is_nonsense && heard.ready {
                deadline = deadline.at_most(SECOND_THOUGHTS);
            }
            match self.engine.read_line(deadline, watch) {
                Ok(line) => heard.add(&line),
                Err(Trouble::Fault(mut fault)) if fault.kind == FaultKind::Hang && is_nonsense => {
                    (fault.kind, fault.message) =
                        (FaultKind::Nonsense, "printed something that is no count".to_owned());
                    return Err(fault.into());
                }
                Err(trouble) => return Err(trouble),
            }
            if heard.is_flood() {
                return Err(self.engine.fault(FaultKind::Flood, "flooded its output").into());
            }
            let total = match self.dialect.ending {
                Ending::Total => heard.total(),
                Ending::TotalAndReady => heard.total().filter(|_| heard.ready),
                Ending::Ready if heard.moves.is_empty() && self.is_nonsense(&heard) => None,
                Ending::Ready => heard.sum(question.depth).filter(|_| heard.ready),
            };
            if let Some(nodes) = total {
                break nodes;
            }
        };
        self.dialect.habits.learn(&heard.noise);
        let answer = heard.into_answer(nodes, question.depth, self.dialect.divides);
        answer.map_err(|message| self.engine.fault(FaultKind::Nonsense, message).into())
    }

    fn is_nonsense(&self, heard: &Heard) -> bool {
        heard.refused || !heard.noise.is_within(&self.dialect.habits)
    }

    pub(super) fn run_script(&self, question: &Question, allowed: Duration, watch: &Watch) -> Result<Answer, Trouble> {
        let mut script = Process::spawn(&self.dialect.script_call(&self.launch().command, question))?;
        script.close_input();
        let (deadline, mut output) = (Deadline::after(allowed), String::new());
        while let Some(line) = script.read_line(deadline, watch)? {
            output.extend([&line, "\n"]);
        }
        if !script.wait_for_exit().is_none_or(|status| status.success()) {
            return Err(script.crash().into());
        }
        parse_answer(&output, question.depth).map_err(|message| script.fault(FaultKind::Nonsense, message).into())
    }
}

impl Generator for Client {
    fn restart(&mut self) {
        self.engine.quit();
    }

    fn ask(&mut self, question: &Question, about: u128, wait: Wait, watch: &Watch) -> Result<Answer, Trouble> {
        let fitted = Duration::from_millis([2500, 1000, 100][wait as usize]).saturating_add(self.pace.allowance(about));
        let allowed = match self.launch().timeout {
            Some(timeout) if wait == Wait::Explore => timeout.min(fitted),
            timeout => timeout.unwrap_or(fitted),
        };
        let is_script = self.dialect.protocol == Protocol::Perftree;
        if !is_script {
            self.engine.start(watch)?;
        }
        let started = Instant::now();
        let answer = if is_script {
            self.run_script(question, allowed, watch)
        } else {
            self.converse(question, allowed, watch)
        }?;
        self.pace.add(started.elapsed(), about);
        Ok(answer)
    }

    fn style(&self, question: &Question) -> CastlingStyle {
        self.dialect.style(question)
    }

    fn by_hand(&self, question: &Question) -> Vec<String> {
        self.dialect.by_hand(&self.launch().command, question)
    }

    fn reproduction(&self, question: &Question) -> String {
        let (launch, dialect) = (self.launch(), self.dialect());
        let mut words = vec!["plyforge".to_owned(), "bisect".to_owned(), question.start.fen()];
        let mut flag = |name: &str, value: String| words.extend([name.to_owned(), value]);
        if !question.moves.is_empty() {
            flag("--moves", spell(&question.moves, dialect.style(question)).join(" "));
        }
        flag("--depth", question.depth.to_string());
        flag("--engine", launch.command.to_string());
        launch.options.iter().for_each(|option| flag("--option", option.to_string()));
        if dialect.protocol != Protocol::GoPerft {
            flag("--protocol", dialect.protocol.to_string());
        }
        if let Some(timeout) = launch.timeout {
            flag("--timeout", timeout.as_secs_f64().to_string());
        }
        if dialect.always_chess960 {
            flag("--castling", "chess960".to_owned());
        }
        shell_words::join(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_engine_is_given_longer() {
        let allowance_at = |nodes_a_second: u128| {
            let mut pace = Pace::default();
            pace.add(Duration::from_millis(1), 20);
            pace.add(Duration::from_secs(1), nodes_a_second);
            pace.allowance(1_000_000).as_secs_f64()
        };
        assert!(allowance_at(10_000) > 1000.0);
        assert!((0.1..1.0).contains(&allowance_at(1_000_000_000)));
        assert_eq!(Pace::default().allowance(u128::MAX), Duration::MAX);
    }
}
