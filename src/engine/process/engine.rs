//! A UCI engine that is started when it is needed, and again after each fault.

use std::time::Duration;

use super::{Deadline, EngineOption, Fault, FaultKind, Launch, Process, Trouble};
use crate::backend::{Stop, Watch};

/// Loading a network or clearing a table may take a while, however short `--timeout` is.
const LEAST_PATIENCE: Duration = Duration::from_secs(10);
const CHESS960_OPTION: &str = "UCI_Chess960";

pub struct Engine {
    launch: Launch,
    process: Option<Process>,
    name: Option<String>,
    offered: Vec<String>,
    /// What `UCI_Chess960` is set to in the running process, if that is known.
    chess960: Option<bool>,
    shakes_hands: bool,
}

impl Engine {
    /// Starts nothing yet.
    pub fn new(launch: Launch) -> Engine {
        Engine { launch, process: None, name: None, offered: Vec::new(), chess960: None, shakes_hands: true }
    }

    /// The same engine, for a second process.
    pub fn twin(&self) -> Engine {
        let mut twin = Engine::new(self.launch.clone());
        twin.shakes_hands = self.shakes_hands;
        twin
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    /// Unless the engine is running: starts it, shakes hands and sets the user's options.
    pub fn start(&mut self, watch: &Watch) -> Result<(), Trouble> {
        if self.process.is_some() {
            return Ok(());
        }
        self.process = Some(Process::spawn(&self.launch.command)?);
        self.shake_hands(watch).map_err(|mut trouble| {
            self.process = None;
            if let Trouble::Fault(fault) = &mut trouble {
                fault.message.push_str(" while starting");
            }
            trouble
        })
    }

    /// For a bare move generator, which ignores `uci` and `isready`.
    pub fn skip_handshake(&mut self) {
        self.shakes_hands = false;
    }

    pub fn shakes_hands(&self) -> bool {
        self.shakes_hands
    }

    fn shake_hands(&mut self, watch: &Watch) -> Result<(), Trouble> {
        if self.shakes_hands {
            self.read_introduction(watch)?;
        }
        for option in self.launch.options.clone() {
            self.send(&option.command())?;
        }
        self.chess960 = (!self.is_set_by_user(CHESS960_OPTION)).then_some(false);
        if self.shakes_hands { self.synchronize(watch) } else { Ok(()) }
    }

    fn read_introduction(&mut self, watch: &Watch) -> Result<(), Trouble> {
        self.offered.clear();
        self.send("uci")?;
        let deadline = Deadline::after(self.patience());
        loop {
            let line = self.read_line(deadline, watch)?;
            if let Some(name) = line.strip_prefix("id name ") {
                self.name = Some(name.trim().chars().take(100).collect());
            } else if let Some(option) = line.strip_prefix("option name ") {
                self.offered.extend(option.split(" type ").next().map(|name| name.trim().to_owned()));
            } else if line.ends_with("uciok") {
                return Ok(());
            }
        }
    }

    fn patience(&self) -> Duration {
        self.launch.timeout.unwrap_or_default().max(LEAST_PATIENCE)
    }

    fn is_set_by_user(&self, name: &str) -> bool {
        self.launch.options.iter().any(|option| option.name.eq_ignore_ascii_case(name))
    }

    /// What the engine calls itself, or else its program.
    pub fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.launch.command.program)
    }

    /// Whether the engine listed this option when it last started.
    pub fn offers(&self, name: &str) -> bool {
        self.offered.iter().any(|offered| offered.eq_ignore_ascii_case(name))
    }

    pub fn offers_chess960(&self) -> bool {
        self.offers(CHESS960_OPTION)
    }

    /// Whether the user has turned `UCI_Chess960` on for every position.
    pub fn always_plays_chess960(&self) -> bool {
        let last = self.launch.options.iter().rfind(|option| option.name.eq_ignore_ascii_case(CHESS960_OPTION));
        last.and_then(|option| option.value.as_ref()).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// A warning for each `--option` that the engine did not list. They were sent all the same.
    pub fn warnings(&self) -> Vec<String> {
        let unknown = self.launch.options.iter().filter(|option| !self.offers(&option.name));
        unknown.map(|option| format!("{} lists no option '{}'", self.name(), option.name)).collect()
    }

    /// Sets `UCI_Chess960` if it has to change. Call it before `position`.
    pub fn set_chess960(&mut self, on: bool) -> Result<(), Trouble> {
        if self.chess960.replace(on) == Some(on) {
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

    /// Sends `isready` and passes over everything up to `readyok`. A later fault's last lines begin here.
    pub fn synchronize(&mut self, watch: &Watch) -> Result<(), Trouble> {
        self.send("isready")?;
        let deadline = Deadline::after(self.patience());
        while !self.read_line(deadline, watch)?.ends_with("readyok") {}
        self.forget_lines();
        Ok(())
    }

    /// Keeps what has been read so far out of a later fault's last lines.
    pub fn forget_lines(&mut self) {
        self.process.iter_mut().for_each(Process::forget_lines);
    }

    /// Ends the process for something that the caller saw; `message` continues "the engine".
    pub fn fault(&mut self, kind: FaultKind, message: impl Into<String>) -> Fault {
        match self.process.take() {
            Some(mut process) => process.fault(kind, message),
            None => Fault { kind, message: message.into(), last_lines: Vec::new() },
        }
    }

    /// Ends the process, and lets it tidy up first if it is quick about it.
    pub fn quit(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.send("quit");
            process.close_input();
            process.wait_for_exit();
        }
    }

    fn running(&mut self) -> Result<&mut Process, Stop> {
        self.process.as_mut().ok_or_else(|| Stop::Usage("the engine is not running".to_owned()))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.quit();
    }
}
