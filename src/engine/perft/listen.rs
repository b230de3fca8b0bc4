//! Putting a question to an engine before we know how its answers look or end.

use std::time::{Duration, Instant};

use plyforge_core::backend::{Stop, Watch};

use super::client::{Client, MOST_LINES};
use super::command::run_command;
use super::form::Form;
use super::line::{Grouping, Line};
use super::miss::{Miss, Reason};
use super::reading::places_of;
use crate::diagnosis::{FaultKind, Question, Trouble};
use crate::engine::process::{Deadline, Interface};

/// How long the last lines of an answer may trail it.
const TRAILING_TIME: Duration = Duration::from_millis(20);
/// How long a ping may go unanswered after a count, before it is taken to be dropped.
const PONG_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub(super) struct Waits {
    /// The silence after which an engine that is ready is taken to have said all.
    pub quiet: Duration,
    /// For the whole answer.
    pub limit: Duration,
}

/// An answer with something like a count in it.
#[derive(Debug, Default)]
pub(super) struct Reply {
    pub lines: Vec<String>,
    /// Whether the right count came before any ping was sent.
    pub is_prompt: bool,
}

#[derive(Default)]
struct Listener {
    reply: Reply,
    /// The first word of the command that sets the position.
    position_verb: Option<String>,
    has_right_count: bool,
    has_count: bool,
    is_refused: bool,
    is_position_refused: bool,
    is_searching: bool,
    is_busy: bool,
    stderr: Vec<String>,
}

/// A process that may still be at work is ended.
pub(super) fn listen(
    client: &mut Client,
    question: &Question,
    expected: u128,
    waits: Waits,
    watch: &Watch,
) -> Result<Result<Reply, Miss>, Stop> {
    let sent = client.lines_for(question);
    let position_verb =
        sent.first().filter(|_| sent.len() > 1).and_then(|line| line.split(' ').next()).map(str::to_owned);
    let mut listener = Listener { position_verb, ..Listener::default() };
    let heard = match client.dialect.form {
        Form::Lines { .. } => listener.converse(client, question, expected, waits, watch),
        Form::Command(_) => listener.run(client, question, expected, watch),
    };
    if let Err(fault) = Trouble::sort(heard)? {
        return Ok(Err(Miss::of_fault(sent, &fault)));
    }
    if listener.is_searching || listener.is_busy {
        client.engine.kill();
    }
    let (reason, remark) = match listener {
        Listener { is_searching: true, .. } => (Reason::Searches, "starts a search"),
        Listener { has_right_count: true, is_busy: false, .. } => return Ok(Ok(listener.reply)),
        _ if places_of(expected, &listener.stderr).next().is_some() => {
            (Reason::OnStandardError, "answers on standard error")
        }
        Listener { is_busy: true, .. } => (Reason::Busy, "is still busy"),
        Listener { has_count: true, .. } => return Ok(Ok(listener.reply)),
        Listener { is_refused: true, .. } => (Reason::Refused, "refuses the command"),
        _ => (Reason::NoCount, "gives no count"),
    };
    Ok(Err(Miss::new(reason, sent, &[listener.reply.lines, listener.stderr].concat(), remark)))
}

impl Listener {
    fn add(&mut self, line: String, expected: u128) {
        match Line::parse(&line, Grouping::Plain) {
            Line::Move(..) | Line::Total(_) | Line::Number(_) => self.has_count = true,
            Line::Search => self.is_searching = !self.has_right_count,
            // The question may still be answered, which would show that only the other command is wrong.
            Line::Refusal if self.position_verb.as_ref().is_some_and(|verb| line.contains(verb)) => {
                self.is_position_refused = true
            }
            Line::Refusal => self.is_refused = true,
            Line::Remark | Line::Other => {}
        }
        self.has_right_count |= places_of(expected, std::slice::from_ref(&line)).next().is_some();
        self.reply.lines.push(line);
    }

    fn run(&mut self, client: &mut Client, question: &Question, expected: u128, watch: &Watch) -> Result<(), Trouble> {
        let Client { engine, dialect, pace, .. } = client;
        let Form::Command(template) = &dialect.form else { return Ok(()) };
        let (started, values) = (Instant::now(), dialect.values(question));
        let (lines, mut process) =
            run_command(template, &values, engine.launch(), engine.output(), engine.start_time(), watch)?;
        pace.add(started.elapsed(), 0);
        lines.into_iter().for_each(|line| self.add(line, expected));
        self.stderr = process.last_stderr_lines();
        Ok(())
    }

    /// The first ping waits for a silence, since some engines drop one that comes with the question.
    fn converse(
        &mut self,
        client: &mut Client,
        question: &Question,
        expected: u128,
        waits: Waits,
        watch: &Watch,
    ) -> Result<(), Trouble> {
        // With no greeting to answer, a program is still starting when its first question comes.
        let is_starting = client.engine.process().is_none() && client.engine.interface() == Interface::Console;
        let starting = if is_starting { client.engine.launch().timeout.unwrap_or_default() } else { Duration::ZERO };
        client.start(watch)?;
        client.put(question)?;
        let (can_ping, engine, limit) =
            (client.can_ping(), &mut client.engine, Deadline::after(waits.limit.saturating_add(starting)));
        let (mut pings, mut pongs, mut is_fenced) = (0, 0, !can_ping);
        let mut is_ready = is_fenced;
        while !self.is_searching {
            if self.has_right_count && !is_fenced {
                engine.ping()?;
                self.reply.is_prompt = pings == 0;
                (pings, is_fenced, is_ready) = (pings + 1, true, false);
            }
            let quiet = match (is_ready, pings) {
                _ if self.has_right_count && pongs < pings => PONG_TIME,
                _ if self.has_right_count && pings > 0 => break,
                (false, 0) => TRAILING_TIME,
                (false, _) => Duration::MAX,
                _ if self.has_right_count || self.is_refused => TRAILING_TIME,
                _ if self.has_count => waits.quiet.min(waits.limit / 20).max(TRAILING_TIME),
                // One that objects aloud to what it does not know is at work if it is silent.
                _ if self.is_position_refused && !can_ping => Duration::MAX,
                _ => waits.quiet,
            };
            match engine.line_within(quiet, limit, watch)? {
                Some(line) if engine.is_pong(&line) => {
                    (pongs, is_ready) = (pings.min(pongs + 1), is_ready || pings > 0)
                }
                Some(line) => self.add(line, expected),
                None if is_ready || self.has_right_count || limit.has_passed() => break,
                None => {
                    engine.ping()?;
                    pings += 1;
                }
            }
            if self.reply.lines.len() > MOST_LINES {
                return Err(engine.fault(FaultKind::Flood, "flooded its output").into());
            }
        }
        if let Some(process) = engine.process() {
            self.is_busy = process.has_unread_input() || !is_ready && !self.has_right_count;
            client.dialect.drops_pings |= self.has_right_count && pongs < pings && !self.is_busy;
            self.stderr = process.stderr_lines();
        }
        Ok(())
    }
}
