//! Finding out how an engine wants to be asked: it is greeted once, and then given a list of questions.
//!
//! Each question is first tried with short waits, and those that met silence again with long ones. A worse way of
//! talking is taken only when the better one has had its long waits, so a busy machine does not change the outcome.

use std::collections::VecDeque;
use std::time::Duration;

use plyforge_core::backend::{Stop, Watch};

use super::client::Client;
use super::confirm::confirm;
use super::dialect::Dialect;
use super::form::{Form, Protocol, has_placeholders};
use super::listen::Waits;
use super::miss::{Miss, NotUnderstood, Reason};
use super::probe::{Learned, NEXT_COUNT, learn};
use super::reading::places_of;
use super::trial::{Hints, Trial, first_tries};
use crate::diagnosis::{Fault, Trouble};
use crate::engine::process::{Engine, GREETING_QUIET, Greeter, Interface, Launch, Output};

/// All that a program gets which says nothing, unless `--timeout` is longer.
const SILENT_TIME: Duration = Duration::from_millis(4200);
/// For all second tries on one protocol, unless `--timeout` is longer. Each gets half of what is left.
const SECOND_TRY_TIME: Duration = Duration::from_millis(2000);
/// The silence that ends a first try. With no ping, only time tells a silent engine from a busy one.
const QUIET_AFTER_PING: Duration = Duration::from_millis(20);
const QUIET: Duration = Duration::from_millis(50);

/// As [`understand`], for a caller with no room for more than one line of explanation.
pub fn detect(launch: &Launch, protocol: Option<Protocol>, chess960: bool, watch: &Watch) -> Result<Client, Trouble> {
    let understood = understand(launch, &Hints { protocol, chess960, ask: Vec::new() }, watch)?;
    understood
        .map_err(|failure| Stop::Usage(format!("{} (`plyforge verify --engine` shows why)", failure.headline())).into())
}

/// Starts the engine and tries the ways of asking on it, until probes show that one is understood.
pub fn understand(launch: &Launch, hints: &Hints, watch: &Watch) -> Result<Result<Client, NotUnderstood>, Stop> {
    let failure = NotUnderstood {
        name: launch.command.program.clone(),
        flag: hints.protocol.map(|protocol| format!("--protocol {protocol}")),
        misses: Vec::new(),
        is_command: has_placeholders(&launch.command) == Ok(true),
        may_be_command: false,
    };
    let trials = first_tries(launch, hints).map_err(Stop::Usage)?;
    let mut detector = Detector { launch, hints, watch, trials, failure };
    Ok(detector.run()?.ok_or(detector.failure))
}

struct Detector<'a> {
    launch: &'a Launch,
    hints: &'a Hints,
    watch: &'a Watch,
    trials: Vec<Trial>,
    failure: NotUnderstood,
}

impl Detector<'_> {
    fn run(&mut self) -> Result<Option<Client>, Stop> {
        let is_tried = |interface: &Interface| self.trials.iter().any(|trial| trial.interface == *interface);
        let interfaces = Vec::from_iter([Interface::Uci, Interface::Xboard].into_iter().filter(is_tried));
        if interfaces.is_empty() {
            return self.try_console();
        }
        let patience = self.launch.timeout.unwrap_or_default().max(SILENT_TIME);
        let mut greeter = Greeter::new(self.launch, Output::Terminal, &interfaces, patience);
        let greeting =
            self.launch.init.iter().cloned().chain(interfaces[0].greeting().iter().map(|&line| line.to_owned()));
        let greeting = Vec::from_iter(greeting);
        match Trouble::sort(greeter.listen(GREETING_QUIET, &|_| false, self.watch))? {
            // Some engines count only in a console of their own.
            Ok(Some(engine)) => {
                return self.try_engine(engine)?.map_or_else(|| self.try_console(), |client| Ok(Some(client)));
            }
            Err(fault) => return self.try_after_end(greeting, &fault),
            Ok(None) if greeter.is_deaf() => {
                self.failure.may_be_command = true;
                self.failure.misses.push(Miss::new(
                    Reason::Busy,
                    greeting,
                    &greeter.last_lines(),
                    "does not read its input",
                ));
                return Ok(None);
            }
            Ok(None) => {}
        }
        let remark = "does not answer as that protocol asks";
        self.failure.misses.push(Miss::new(Reason::NoGreeting, greeting.clone(), &greeter.last_lines(), remark));
        let console = self.try_console()?;
        // An answer to a greeting may still be on its way, but not once a count that was asked for later has come.
        let count = console.as_ref().and_then(|client| {
            let (question, nodes) = client.dialect.first_question.as_ref()?;
            greeter.send(&client.lines_for(question));
            Some(*nodes)
        });
        let is_count = |line: &str| count.is_some_and(|nodes| places_of(nodes, &[line.to_owned()]).next().is_some());
        let quiet = if console.is_some() { NEXT_COUNT } else { Duration::MAX };
        match Trouble::sort(greeter.listen(quiet, &is_count, self.watch))? {
            Ok(Some(engine)) => Ok(self.try_engine(engine)?.or(console)),
            // Windows does not show that a script which is slow to start has left its input unread.
            Err(fault) if console.is_none() => self.try_after_end(greeting, &fault),
            _ => Ok(console),
        }
    }

    /// A script that is run with no arguments ends at once, whatever it is sent.
    fn try_after_end(&mut self, greeting: Vec<String>, fault: &Fault) -> Result<Option<Client>, Stop> {
        self.failure.misses = vec![Miss::new(Reason::Failed, greeting, &fault.last_lines, &fault.message)];
        if self.hints.protocol.is_none() && self.hints.ask.is_empty() {
            self.failure.may_be_command = true;
            self.trials = vec![Trial::command(Protocol::Perftree, Form::perftree(&self.launch.command))];
        }
        self.try_console()
    }

    fn try_console(&mut self) -> Result<Option<Client>, Stop> {
        self.try_engine(Engine::speaking(self.launch.clone(), Interface::Console, Output::Terminal))
    }

    /// Takes the first question of the engine's protocol that gives a divide, or else the first that gives a total.
    fn try_engine(&mut self, mut engine: Engine) -> Result<Option<Client>, Stop> {
        if engine.process().is_some() {
            self.failure.name = engine.name().to_owned();
            // A fault here shows again at the first question.
            let _ = Trouble::sort(engine.new_game(self.watch))?;
        }
        let own = self.trials.iter().filter(|trial| trial.interface == engine.interface());
        let (mut queue, mut silent) = (VecDeque::from_iter(own.cloned()), VecDeque::new());
        let mut time_left = self.launch.timeout.unwrap_or_default().max(SECOND_TRY_TIME);
        let mut totals_only: Option<Client> = None;
        loop {
            let (trial, patience) = match queue.pop_front() {
                Some(trial) => (trial, None),
                None if totals_only.is_some() || time_left < 4 * QUIET => break,
                None => {
                    let Some(trial) = silent.pop_front() else { break };
                    time_left /= 2;
                    (trial, Some(time_left))
                }
            };
            let mut client = self.client_for(&trial, engine);
            let quiet = patience.unwrap_or(if client.engine.can_ping() { QUIET_AFTER_PING } else { QUIET });
            let quiet = if trial.has_counted { NEXT_COUNT } else { quiet };
            let outcome = probe(&mut client, Waits { quiet, limit: NEXT_COUNT.max(quiet) }, self.watch)?;
            if outcome.is_ok() && (client.dialect.divides || matches!(trial.form, Form::Command(_))) {
                return Ok(Some(client));
            }
            let twin = client.engine.twin();
            engine = std::mem::replace(&mut client.engine, twin);
            let Err(miss) = outcome else {
                queue = queue.iter().filter_map(|other| trial.sibling_that_may_divide(other)).collect();
                totals_only.get_or_insert(client);
                continue;
            };
            match miss.reason {
                Reason::Busy if patience.is_none() => silent.push_front(trial),
                Reason::NoCount if patience.is_none() && matches!(trial.form, Form::Lines { .. }) => {
                    silent.push_back(trial)
                }
                reason => trial.add_variants(reason, &mut queue),
            }
            self.failure.misses.push(miss);
        }
        engine.kill();
        Ok(totals_only)
    }

    /// The process of the last trial serves the next, if it is still running.
    fn client_for(&self, trial: &Trial, engine: Engine) -> Client {
        let engine = engine.with_output(trial.output);
        let always_chess960 = self.hints.chess960 || engine.always_plays_chess960();
        let dialect = Dialect {
            name: engine.name().to_owned(),
            ask: self.hints.ask.clone(),
            knows_chess960: always_chess960 || engine.offers_chess960(),
            always_chess960,
            ..Dialect::untried(trial.protocol, trial.form.clone())
        };
        Client::new(engine, dialect)
    }
}

fn probe(client: &mut Client, waits: Waits, watch: &Watch) -> Result<Result<(), Miss>, Stop> {
    let Learned { readings, samples } = match learn(client, waits, watch)? {
        Ok(learned) => learned,
        Err(miss) => return Ok(Err(miss)),
    };
    let mut outcome = Ok(());
    for reading in readings {
        outcome = confirm(client, reading, &samples, watch)?;
        if outcome.is_ok() {
            break;
        }
        client.engine.kill();
    }
    Ok(outcome)
}
