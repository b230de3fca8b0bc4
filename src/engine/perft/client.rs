//! Putting questions to one engine.

use std::time::{Duration, Instant};

use plyforge_core::backend::Watch;

use super::command::run_command;
use super::dialect::Dialect;
use super::form::{Form, Protocol};
use super::pace::Pace;
use super::reading::{Counts, Total};
use crate::diagnosis::{Answer, FaultKind, Generator, Question, Shown, Trouble, Wait, spell};
use crate::engine::process::{Deadline, Engine, Interface, Launch, Quoting};
use crate::notation::uci::CastlingStyle;

/// More lines than any divide needs, with all the chatter that may come with it.
pub(super) const MOST_LINES: usize = 20_000;
/// Beyond this many lines, an engine that runs out of time was flooding its output, if slowly.
const MOST_CHATTER: usize = 500;
const MOST_USUAL_WORDS: usize = 64;
/// How long a total may trail the reply to a ping.
const LATE_TOTAL: Duration = Duration::from_millis(50);

pub struct Client {
    pub(super) engine: Engine,
    pub(super) dialect: Dialect,
    pub(super) pace: Pace,
    /// Whether it has given no total in time for a mate or a stalemate. That may still come, as the next answer.
    may_owe_a_total: bool,
}

impl Client {
    pub(super) fn new(engine: Engine, dialect: Dialect) -> Client {
        Client { engine, dialect, pace: Pace::default(), may_owe_a_total: false }
    }

    /// A client for a second process of the same engine, which starts at its first question.
    pub fn twin(&self) -> Client {
        Client { pace: self.pace, ..Client::new(self.engine.twin(), self.dialect.clone()) }
    }

    pub fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    pub fn launch(&self) -> &Launch {
        self.engine.launch()
    }

    pub fn warnings(&self) -> Vec<String> {
        match self.dialect.form {
            Form::Command(_) if self.launch().options.is_empty() => Vec::new(),
            Form::Command(_) => vec!["a program that is run for each question takes no --option".to_owned()],
            Form::Lines { .. } => self.engine.warnings(),
        }
    }

    /// The command line and all else that the user has said about what to send. A pass says nothing of any other.
    pub fn identity(&self) -> String {
        let launch = self.launch();
        let options = launch.options.iter().map(|option| format!(" [{option}]"));
        let init = launch.init.iter().map(|line| format!(" [--init {line}]"));
        let ask = self.dialect.ask.iter().map(|line| format!(" [--ask {}]", line.0));
        format!("{}{}", launch.command, options.chain(init).chain(ask).collect::<String>())
    }

    /// Unless the engine is running, starts it and readies it for questions.
    pub(super) fn start(&mut self, watch: &Watch) -> Result<(), Trouble> {
        if self.engine.process().is_some() || matches!(self.dialect.form, Form::Command(_)) {
            return Ok(());
        }
        self.may_owe_a_total = false;
        self.engine.start(watch)?;
        self.engine.new_game(watch)?;
        let Some((question, nodes)) = self.dialect.first_question.clone().filter(|_| !self.engine.can_ping()) else {
            return Ok(());
        };
        self.put(&question)?;
        let (deadline, mut counts) = (Deadline::after(self.engine.start_time()), Counts::default());
        let needed = self.dialect.reading.totals_needed(question.depth).unwrap_or(1);
        while counts.totals.len() < needed || counts.totals.last() != Some(&nodes) {
            self.dialect.reading.add(&mut counts, &self.engine.read_line(deadline, watch)?);
        }
        Ok(())
    }

    pub(super) fn can_ping(&self) -> bool {
        self.engine.can_ping() && !self.dialect.drops_pings
    }

    pub(super) fn lines_for(&self, question: &Question) -> Vec<String> {
        self.dialect.form.lines(&self.dialect.values(question), self.engine.introduction())
    }

    pub(super) fn put(&mut self, question: &Question) -> Result<(), Trouble> {
        if self.engine.interface() == Interface::Xboard && !question.moves.is_empty() {
            // `setboard` need not clear the moves that were played before it, as a new game does.
            Interface::Xboard.new_game().iter().try_for_each(|line| self.engine.send(line))?;
        }
        self.engine.forget_lines();
        self.set_variant(question)?;
        self.lines_for(question).iter().try_for_each(|line| self.engine.send(line))
    }

    pub(super) fn set_variant(&mut self, question: &Question) -> Result<(), Trouble> {
        if self.dialect.knows_chess960 { self.engine.set_chess960(self.dialect.is_chess960(question)) } else { Ok(()) }
    }

    /// How many nodes it can count in `time`, at its pace so far.
    pub fn nodes_in(&self, time: Duration) -> u128 {
        self.pace.nodes_in(time)
    }

    /// All that the engine says in answer to `question`. There is a count in it, unless there is no legal move.
    pub(super) fn exchange(
        &mut self,
        question: &Question,
        about: u128,
        wait: Wait,
        watch: &Watch,
    ) -> Result<Vec<String>, Trouble> {
        self.start(watch)?;
        let (started, allowed) = (Instant::now(), self.pace.limit(about, wait, self.launch().timeout));
        // Some engines print no total for a mate or a stalemate.
        let is_over = about == 0 && !question.end().position.has_legal_move();
        let lines = match &self.dialect.form {
            Form::Lines { .. } => self.converse(question, is_over, Deadline::after(allowed), watch)?,
            Form::Command(template) => {
                let (values, reading) = (self.dialect.values(question), &self.dialect.reading);
                let (lines, mut process) =
                    run_command(template, &values, self.launch(), self.engine.output(), allowed, watch)?;
                if !is_over && reading.nodes(&reading.counts(&lines), question.depth).is_none() {
                    return Err(process.fault(FaultKind::Nonsense, "gave no total").into());
                }
                lines
            }
        };
        if self.may_owe_a_total && about > 0 && self.dialect.reading.counts(&lines).totals.contains(&0) {
            self.engine.kill();
            return self.exchange(question, about, wait, watch);
        }
        self.pace.add(started.elapsed(), about);
        Ok(lines)
    }

    /// A ping follows the total, so that what trails this answer is not taken for part of the next.
    fn converse(
        &mut self,
        question: &Question,
        is_over: bool,
        deadline: Deadline,
        watch: &Watch,
    ) -> Result<Vec<String>, Trouble> {
        self.put(question)?;
        let needed = self.dialect.reading.totals_needed(question.depth);
        let (mut lines, mut counts, mut chatter) = (Vec::new(), Counts::default(), Vec::new());
        let (mut has_pinged, mut is_ready, mut was_silent) = (false, !self.can_ping(), false);
        loop {
            let has_count = match needed {
                Some(needed) => counts.totals.len() >= needed,
                None => self.dialect.reading.nodes(&counts, question.depth).is_some(),
            };
            if has_count && is_ready {
                break;
            }
            if !has_pinged && self.can_ping() && (has_count || needed.is_none() || is_over && was_silent) {
                self.engine.ping()?;
                has_pinged = true;
            }
            let line = if self.can_ping() && (is_ready || is_over && !has_pinged) {
                self.engine.line_within(LATE_TOTAL, deadline, watch)?
            } else {
                Some(self.engine.read_line(deadline, watch).map_err(|trouble| self.explain(trouble, &chatter))?)
            };
            let line = match line {
                Some(line) if self.engine.is_pong(&line) => {
                    is_ready |= has_pinged;
                    continue;
                }
                Some(line) => line,
                None if is_over && is_ready => {
                    self.may_owe_a_total = true;
                    break;
                }
                // It counts in the background, and may flush its output only for a ping.
                None => {
                    (has_pinged, is_ready, was_silent) = (false, false, true);
                    continue;
                }
            };
            if !self.dialect.reading.add(&mut counts, &line) {
                chatter.push(line.chars().take_while(|c| c.is_alphabetic()).take(20).collect::<String>());
            }
            lines.push(line);
            if lines.len() > MOST_LINES {
                return Err(self.engine.fault(FaultKind::Flood, "flooded its output").into());
            }
        }
        for word in chatter {
            let usual = &mut self.dialect.usual_chatter;
            usual.extend((usual.len() < MOST_USUAL_WORDS && !usual.contains(&word)).then_some(word));
        }
        Ok(lines)
    }

    /// An engine that has said something unusual in place of a count has not hung.
    fn explain(&self, trouble: Trouble, chatter: &[String]) -> Trouble {
        let is_unusual = chatter.iter().any(|word| !self.dialect.usual_chatter.contains(word));
        match trouble {
            Trouble::Fault(mut fault) if fault.kind == FaultKind::Hang && is_unusual => {
                let (kind, message) = match chatter.len() {
                    0..MOST_CHATTER => (FaultKind::Nonsense, "printed something that is no count"),
                    _ => (FaultKind::Flood, "flooded its output"),
                };
                (fault.kind, fault.message) = (kind, message.to_owned());
                fault.into()
            }
            trouble => trouble,
        }
    }
}

impl Generator for Client {
    fn ask(&mut self, question: &Question, about: u128, wait: Wait, watch: &Watch) -> Result<Answer, Trouble> {
        let lines = self.exchange(question, about, wait, watch)?;
        let reading = &self.dialect.reading;
        let counts = reading.counts(&lines);
        let (nodes, lists_moves) = (reading.nodes(&counts, question.depth).unwrap_or(0), !counts.moves.is_empty());
        let answer = counts.into_answer(nodes, question.depth);
        if !self.dialect.divides {
            return Ok(Answer { nodes, divide: None });
        }
        // Beside the right total, a divide that does not add up is one that we have misread.
        if answer.divide.is_none() && lists_moves && nodes != about && reading.total != Total::SumOfDivide {
            let mut fault = self
                .engine
                .fault(FaultKind::Nonsense, format!("gave a total, {nodes}, that is not the sum of its divide"));
            if fault.last_lines.is_empty() {
                fault.last_lines.extend(lines.last().cloned());
            }
            return Err(fault.into());
        }
        Ok(answer)
    }

    fn plays_moves(&self) -> bool {
        self.dialect.plays_moves
    }

    fn show(&mut self, question: Option<&Question>, watch: &Watch) -> Result<Option<Shown>, Trouble> {
        self.shown(question, watch)
    }

    fn showing_command(&self) -> Option<String> {
        Some(self.dialect.shows.command.to_owned())
    }

    fn restart(&mut self) {
        self.engine.quit();
    }

    fn style(&self, question: &Question) -> CastlingStyle {
        self.dialect.style(question)
    }

    fn by_hand(&self, question: &Question) -> Vec<String> {
        let mut lines = Vec::new();
        if let Form::Lines { .. } = self.dialect.form {
            lines.extend(self.launch().init.iter().cloned());
            if self.engine.interface() == Interface::Xboard {
                lines.extend(["xboard", "force"].map(str::to_owned));
            } else if self.dialect.is_chess960(question) {
                lines.push("setoption name UCI_Chess960 value true".to_owned());
            }
        }
        [lines, self.lines_for(question)].concat()
    }

    fn reproduction(&self, question: &Question) -> String {
        let (launch, dialect) = (self.launch(), &self.dialect);
        let mut words = vec!["plyforge".to_owned(), "bisect".to_owned(), question.start.fen()];
        let mut flag = |name: &str, value: String| words.extend([name.to_owned(), value]);
        if !question.moves.is_empty() {
            flag("--moves", spell(&question.moves, dialect.style(question)).join(" "));
        }
        flag("--depth", question.depth.to_string());
        flag("--engine", launch.command.to_string());
        launch.options.iter().for_each(|option| flag("--option", option.to_string()));
        launch.init.iter().for_each(|line| flag("--init", line.clone()));
        dialect.ask.iter().for_each(|line| flag("--ask", line.0.clone()));
        if dialect.protocol != Protocol::GoPerft && dialect.protocol.is_a_choice() {
            flag("--protocol", dialect.protocol.to_string());
        }
        if let Some(timeout) = launch.timeout {
            flag("--timeout", timeout.as_secs_f64().to_string());
        }
        if dialect.always_chess960 {
            flag("--castling", "chess960".to_owned());
        }
        Quoting::HERE.join_for_shell(&words)
    }
}
