//! An engine that is started when it is needed, and again after each fault.

use std::time::Duration;

use plyforge_core::backend::{Stop, Watch};

use super::child::{Deadline, Polled, Process};
use super::interface::{Interface, Introduction, Progress};
use super::launch::{EngineOption, Launch};
use super::output::Output;
use crate::diagnosis::{Fault, FaultKind, Trouble};

/// Loading a network or clearing a table may take a while, however short `--timeout` is.
const LEAST_START_TIME: Duration = Duration::from_secs(10);
/// How long more features are waited for, once some have come.
const FEATURE_TIME: Duration = Duration::from_secs(1);
const CHESS960_OPTION: &str = "UCI_Chess960";

pub struct Engine {
    launch: Launch,
    interface: Interface,
    output: Output,
    process: Option<Process>,
    introduction: Introduction,
    /// What `UCI_Chess960` is set to in the running process, if that is known.
    chess960: Option<bool>,
    /// Whether the running process has begun a game.
    has_played: bool,
}

impl Engine {
    /// A UCI engine. Starts nothing yet.
    pub fn new(launch: Launch) -> Engine {
        Engine::speaking(launch, Interface::Uci, Output::Pipe)
    }

    pub fn speaking(launch: Launch, interface: Interface, output: Output) -> Engine {
        Engine {
            launch,
            interface,
            output,
            process: None,
            introduction: Introduction::default(),
            chess960: None,
            has_played: false,
        }
    }

    /// The same engine, for a second process.
    pub fn twin(&self) -> Engine {
        let mut twin = Engine::speaking(self.launch.clone(), self.interface, self.output);
        twin.introduction = self.introduction.clone();
        twin
    }

    /// The process is kept only if its output goes there already.
    pub fn with_output(mut self, output: Output) -> Engine {
        if std::mem::replace(&mut self.output, output) != output {
            self.kill();
        }
        self
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    pub fn interface(&self) -> Interface {
        self.interface
    }

    pub fn output(&self) -> Output {
        self.output
    }

    /// What the engine said of itself when it last started.
    pub fn introduction(&self) -> &Introduction {
        &self.introduction
    }

    /// The running process. There is none after any trouble.
    pub fn process(&self) -> Option<&Process> {
        self.process.as_ref()
    }

    /// Unless the engine is running: starts it, shakes hands and sets the user's options.
    pub fn start(&mut self, watch: &Watch) -> Result<(), Trouble> {
        if self.process.is_some() {
            return Ok(());
        }
        self.greet(self.interface)?;
        self.shake_hands(watch).inspect_err(|_| self.process = None).map_err(while_starting)
    }

    fn shake_hands(&mut self, watch: &Watch) -> Result<(), Trouble> {
        let limit = Deadline::after(self.start_time());
        while self.interface != Interface::Console && self.introduction.progress != Progress::Done {
            // An xboard engine need not say when it has listed its features.
            let quiet = if self.introduction.progress == Progress::MayBeDone { FEATURE_TIME } else { Duration::MAX };
            match self.line_within(quiet, limit, watch)? {
                _ if limit.has_passed() => return Err(self.overdue(limit).into()),
                Some(line) => {
                    self.introduction.read(self.interface, &line).iter().try_for_each(|reply| self.send(reply))?
                }
                None => break,
            }
        }
        self.configure(watch)
    }

    /// Sends the greeting of `interface`, to a new process after the user's first lines if none is running.
    pub(super) fn greet(&mut self, interface: Interface) -> Result<(), Trouble> {
        let mut init: &[String] = &[];
        if self.process.is_none() {
            self.process = Some(Process::spawn(&self.launch.command, self.output, self.launch.log.as_ref())?);
            (self.introduction, self.has_played, init) = (Introduction::default(), false, &self.launch.init);
        }
        let Some(process) = &mut self.process else { return Ok(()) };
        if interface != Interface::Uci {
            process.pace_input();
        }
        Ok(init
            .iter()
            .map(String::as_str)
            .chain(interface.greeting().iter().copied())
            .try_for_each(|line| process.send(line))?)
    }

    /// Takes in a line of the answer to `uci`.
    pub(super) fn hear(&mut self, line: &str) -> Progress {
        self.introduction.read(Interface::Uci, line);
        self.introduction.progress
    }

    /// Sets the user's options.
    pub(super) fn configure(&mut self, watch: &Watch) -> Result<(), Trouble> {
        for option in self.launch.options.clone() {
            self.send(&self.interface.set_option(&option))?;
        }
        self.chess960 = self.chess960_by_user().is_none().then_some(false);
        self.synchronize(watch)
    }

    /// Clears what the engine remembers. Some have no board until they have been told so.
    pub fn new_game(&mut self, watch: &Watch) -> Result<(), Trouble> {
        self.has_played = true;
        self.interface.new_game().iter().try_for_each(|line| self.send(line))?;
        self.synchronize(watch)
    }

    /// Ends a process that has had its game, if the engine has asked for a new one for each.
    pub fn renew_if_spent(&mut self) {
        if self.has_played && self.introduction.is_for_one_game {
            self.quit();
        }
    }

    pub fn start_time(&self) -> Duration {
        self.launch.timeout.unwrap_or_default().max(LEAST_START_TIME)
    }

    /// What the engine calls itself, or else its program.
    pub fn name(&self) -> &str {
        self.introduction.name.as_ref().unwrap_or(&self.launch.command.program)
    }

    fn offers(&self, name: &str) -> bool {
        self.introduction.options.iter().any(|offered| offered.eq_ignore_ascii_case(name))
    }

    pub fn offers_chess960(&self) -> bool {
        self.interface == Interface::Uci && self.offers(CHESS960_OPTION)
    }

    fn chess960_by_user(&self) -> Option<&EngineOption> {
        self.launch.options.iter().rfind(|option| option.name.eq_ignore_ascii_case(CHESS960_OPTION))
    }

    /// Whether the user has turned `UCI_Chess960` on for every position.
    pub fn always_plays_chess960(&self) -> bool {
        let value = self.chess960_by_user().and_then(|option| option.value.as_ref());
        value.is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// A warning for each `--option` that the engine did not list. They were sent all the same.
    pub fn warnings(&self) -> Vec<String> {
        let unknown = self.launch.options.iter().filter(|option| !self.offers(&option.name));
        unknown.map(|option| format!("{} lists no option '{}'", self.name(), option.name)).collect()
    }

    pub fn is_set_to_chess960(&self) -> bool {
        self.chess960 == Some(true)
    }

    /// Sets `UCI_Chess960` if it has to change. Call it before `position`.
    pub fn set_chess960(&mut self, on: bool) -> Result<(), Trouble> {
        if self.interface == Interface::Xboard || self.chess960.replace(on) == Some(on) {
            return Ok(());
        }
        self.send(&EngineOption { name: CHESS960_OPTION.to_owned(), value: Some(on.to_string()) }.command())
    }

    /// Sends one line; text with a line break in it is refused.
    pub fn send(&mut self, line: &str) -> Result<(), Trouble> {
        Ok(self.running()?.send(line)?)
    }

    /// The next line, trimmed. After any trouble the process is gone, until [`Engine::start`].
    pub fn read_line(&mut self, deadline: Deadline, watch: &Watch) -> Result<String, Trouble> {
        let process = self.running()?;
        let line = process.read_line(deadline, watch).and_then(|line| line.ok_or_else(|| process.crash().into()));
        line.inspect_err(|_| self.process = None)
    }

    /// As [`Engine::read_line`], but silence is no fault: none once the engine has read all that it
    /// was sent and then said nothing for `quiet`, or at `limit`.
    pub fn line_within(&mut self, quiet: Duration, limit: Deadline, watch: &Watch) -> Result<Option<String>, Trouble> {
        let process = self.running()?;
        let line = process.poll_until_quiet(quiet, limit, watch).and_then(|polled| match polled {
            Polled::Line(line) => Ok(Some(line)),
            Polled::Nothing => Ok(None),
            Polled::End => Err(process.crash().into()),
        });
        line.inspect_err(|_| self.process = None)
    }

    pub fn can_ping(&self) -> bool {
        self.interface.ping(&self.introduction).is_some()
    }

    /// Sends `isready` or its like, if the engine has one.
    pub fn ping(&mut self) -> Result<(), Trouble> {
        self.interface.ping(&self.introduction).map_or(Ok(()), |(ping, _)| self.send(ping))
    }

    pub fn is_pong(&self, line: &str) -> bool {
        self.interface.ping(&self.introduction).is_some_and(|(_, pong)| line.ends_with(pong))
    }

    /// Pings, and passes over everything up to the reply. A later fault's last lines begin here.
    pub fn synchronize(&mut self, watch: &Watch) -> Result<(), Trouble> {
        self.ping()?;
        let (deadline, mut is_ready) = (Deadline::after(self.start_time()), !self.can_ping());
        while !is_ready {
            let line = self.read_line(deadline, watch)?;
            is_ready = self.is_pong(&line);
        }
        self.forget_lines();
        Ok(())
    }

    /// Keeps what has been read so far out of a later fault's last lines.
    pub fn forget_lines(&mut self) {
        self.process.iter_mut().for_each(Process::forget_lines);
    }

    /// Ends the process for missing `deadline`.
    pub fn overdue(&mut self, deadline: Deadline) -> Fault {
        self.fault(FaultKind::Hang, deadline.complaint())
    }

    /// Ends the process for something that the caller saw; `message` continues "the engine".
    pub fn fault(&mut self, kind: FaultKind, message: impl Into<String>) -> Fault {
        match self.process.take() {
            Some(mut process) => process.fault(kind, message),
            None => Fault { kind, message: message.into(), last_lines: Vec::new() },
        }
    }

    /// Ends the process at once.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Ends the process, and lets it tidy up first if it is quick about it.
    pub fn quit(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.send("quit");
            process.close_input();
            process.wait_for_exit();
        }
    }

    /// Whether `quit` alone ends the process in `time`. It is gone either way.
    pub fn quits_within(&mut self, time: Duration) -> bool {
        self.process.take().is_some_and(|mut process| process.send("quit").is_ok() && process.ends_within(time))
    }

    fn running(&mut self) -> Result<&mut Process, Stop> {
        self.process.as_mut().ok_or_else(|| Stop::Usage("the engine is not running".to_owned()))
    }
}

pub(super) fn while_starting(mut trouble: Trouble) -> Trouble {
    if let Trouble::Fault(fault) = &mut trouble {
        fault.message = format!("{} while starting", fault.message.trim_end_matches(" while starting"));
    }
    trouble
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.quit();
    }
}
