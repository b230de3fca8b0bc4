//! Finding out which protocol a program speaks.
//!
//! Both greetings go to one process, which answers them in order. So however slow it is, an answer to a later line
//! shows that none is coming to an earlier one.

use std::time::Duration;

use plyforge_core::backend::Watch;

use super::child::Deadline;
use super::engine::{Engine, while_starting};
use super::interface::{Interface, Introduction, Progress};
use super::launch::Launch;
use super::output::Output;
use crate::diagnosis::{Fault, Trouble};

/// The silence, once a greeting has been read, after which the next is sent.
pub const GREETING_QUIET: Duration = Duration::from_millis(150);

pub struct Greeter {
    /// It is spoken to as UCI until it shows otherwise.
    engine: Engine,
    unsent: Vec<Interface>,
    sent: Vec<Interface>,
    /// For a program that has said nothing, and for one that has shown a sign of life.
    limits: [Deadline; 2],
    first_fault: Option<Fault>,
}

impl Greeter {
    /// `interfaces` are tried in their order. A program that prints nothing at all gets `patience`.
    pub fn new(launch: &Launch, output: Output, interfaces: &[Interface], patience: Duration) -> Greeter {
        let engine = Engine::speaking(launch.clone(), Interface::Uci, output);
        let limits = [patience.min(engine.start_time()), engine.start_time()].map(Deadline::after);
        Greeter {
            engine,
            unsent: interfaces.iter().rev().copied().collect(),
            sent: Vec::new(),
            limits,
            first_fault: None,
        }
    }

    /// The running engine, with the user's options set, once it has answered a greeting. None if it falls silent for
    /// `quiet` after the last, or says a line that `is_enough`; it may then be listened to again.
    /// A fault means that it ends whatever it is sent.
    pub fn listen(
        &mut self,
        quiet: Duration,
        is_enough: &dyn Fn(&str) -> bool,
        watch: &Watch,
    ) -> Result<Option<Engine>, Trouble> {
        loop {
            if self.engine.process().is_none() {
                self.sent.clear();
                if !self.send_next_greeting()? {
                    return self.first_fault.clone().map_or(Ok(None), |fault| Err(while_starting(fault.into())));
                }
            }
            let has_begun = self.engine.introduction().name.is_some();
            let silence = if has_begun {
                Duration::MAX
            } else if self.unsent.is_empty() {
                quiet
            } else {
                GREETING_QUIET
            };
            let limit = self.limit();
            match Trouble::sort(self.engine.line_within(silence, limit, watch))? {
                Ok(Some(line)) => match self.protocol_of(&line) {
                    Some(interface) => return self.take_up(interface, watch).map(Some).map_err(while_starting),
                    None if is_enough(&line) || self.limit().has_passed() => return Ok(None),
                    None => {}
                },
                Ok(None) if limit.has_passed() && !self.limit().has_passed() => {}
                Ok(None) if limit.has_passed() || !self.send_next_greeting()? => return Ok(None),
                Ok(None) => {}
                // Some engines end at a command that they do not know.
                Err(fault) => _ = self.first_fault.get_or_insert(fault),
            }
        }
    }

    /// Sends `lines` after the greetings, if the program is still running.
    pub fn send(&mut self, lines: &[String]) {
        let _ = lines.iter().try_for_each(|line| self.engine.send(line));
    }

    /// Whether the program has left what it was sent unread.
    pub fn is_deaf(&self) -> bool {
        self.engine.process().is_some_and(|process| process.has_unread_input())
    }

    pub fn last_lines(&self) -> Vec<String> {
        self.engine.process().map(|process| process.last_lines()).unwrap_or_default()
    }

    fn limit(&self) -> Deadline {
        self.limits[usize::from(self.engine.process().is_some_and(|process| process.has_said_anything()))]
    }

    fn send_next_greeting(&mut self) -> Result<bool, Trouble> {
        let Some(interface) = self.unsent.pop() else { return Ok(false) };
        self.engine.greet(interface)?;
        self.sent.push(interface);
        Ok(true)
    }

    fn protocol_of(&mut self, line: &str) -> Option<Interface> {
        let mut features = Introduction::default();
        features.read(Interface::Xboard, line);
        let progress = [
            (Interface::Uci, self.engine.hear(line) == Progress::Done),
            (Interface::Xboard, features.progress != Progress::NotBegun),
        ];
        progress
            .into_iter()
            .find(|(interface, is_answer)| *is_answer && self.sent.contains(interface))
            .map(|(interface, _)| interface)
    }

    /// A process that has had any other greeting is not trusted.
    fn take_up(&mut self, interface: Interface, watch: &Watch) -> Result<Engine, Trouble> {
        let output = if interface == Interface::Xboard { Output::Terminal } else { self.engine.output() };
        let mut engine = Engine::speaking(self.engine.launch().clone(), interface, output);
        if self.sent == [Interface::Uci] {
            std::mem::swap(&mut engine, &mut self.engine);
            engine.configure(watch)?;
        } else {
            self.engine.kill();
            engine.start(watch)?;
        }
        Ok(engine)
    }
}

impl Drop for Greeter {
    fn drop(&mut self) {
        self.engine.kill();
    }
}

impl Engine {
    /// A running engine that plays. One that speaks both protocols is spoken to in UCI.
    pub fn open(launch: &Launch, watch: &Watch) -> Result<Engine, Trouble> {
        let mut greeter = Greeter::new(launch, Output::Pipe, &[Interface::Uci, Interface::Xboard], Duration::MAX);
        let engine = greeter.listen(Duration::MAX, &|_| false, watch)?;
        let limit = greeter.limit();
        engine.ok_or_else(|| while_starting(greeter.engine.overdue(limit).into()))
    }
}
