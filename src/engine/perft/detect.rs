//! Finding out how an engine wants to be asked.
//!
//! Every way is first tried with short waits. Those that met silence are then tried again with the
//! time that is left, so an engine that answers is understood at once, and a slow one still is.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::client::Client;
use super::confirm::confirm;
use super::dialect::Dialect;
use super::form::{Form, Protocol, has_placeholders};
use super::listen::Waits;
use super::miss::{Miss, NotUnderstood, Reason};
use super::probe::{Learned, NEXT_COUNT, learn};
use super::trial::{Hints, Trial, first_tries};
use crate::backend::{Stop, Watch};
use crate::diagnosis::{Fault, Trouble};
use crate::engine::process::{Deadline, Engine, Interface, Launch, Output};

/// All that a program gets which says nothing, unless `--timeout` is longer.
const SILENT_TIME: Duration = Duration::from_millis(4200);
/// The least that is left for second tries on one that has said something.
const SECOND_TRY_TIME: Duration = Duration::from_millis(2500);
const GREETING_QUIET: Duration = Duration::from_millis(80);
const FIRST_WAITS: Waits = Waits { quiet: Duration::from_millis(20), limit: Duration::from_millis(300) };
/// With no ping, only time tells a silent engine from a busy one.
const CONSOLE_QUIET: Duration = Duration::from_millis(50);

/// As [`understand`], for a caller with no room for more than one line of explanation.
pub fn detect(launch: &Launch, protocol: Option<Protocol>, chess960: bool, watch: &Watch) -> Result<Client, Trouble> {
    let understood = understand(launch, &Hints { protocol, chess960, ask: Vec::new() }, watch)?;
    understood
        .map_err(|failure| Stop::Usage(format!("{} (`plyforge verify --engine` shows why)", failure.headline())).into())
}

/// Starts the engine and tries the ways of asking on it, until probes show that one is understood.
pub fn understand(launch: &Launch, hints: &Hints, watch: &Watch) -> Result<Result<Client, NotUnderstood>, Stop> {
    let mut detector = Detector {
        launch,
        hints,
        watch,
        first_tries: first_tries(launch, hints).map_err(Stop::Usage)?,
        second_tries: Vec::new(),
        deadline: Deadline::after(launch.timeout.unwrap_or_default().max(SILENT_TIME)),
        idle: None,
        unanswered: None,
        greeted: Vec::new(),
        ended_on: Vec::new(),
        start_time: Duration::ZERO,
        has_spoken: false,
        failure: NotUnderstood {
            name: launch.command.program.clone(),
            flag: hints.protocol.map(|protocol| format!("--protocol {protocol}")),
            misses: Vec::new(),
            is_command: has_placeholders(&launch.command) == Ok(true),
            may_be_command: false,
        },
    };
    let client = detector.run();
    detector.idle.iter_mut().chain(detector.unanswered.as_mut().map(|(engine, _)| engine)).for_each(Engine::kill);
    Ok(client?.ok_or(detector.failure))
}

struct Detector<'a> {
    launch: &'a Launch,
    hints: &'a Hints,
    watch: &'a Watch,
    first_tries: VecDeque<Trial>,
    second_tries: Vec<(Reason, Trial)>,
    deadline: Deadline,
    /// The process of the last trial, if the next can use it.
    idle: Option<Engine>,
    /// A process that may yet answer `uci`, and the trials that wait for that.
    unanswered: Option<(Engine, Vec<Trial>)>,
    greeted: Vec<Interface>,
    /// The greetings after which the program ended.
    ended_on: Vec<Interface>,
    /// How long the program takes to read its first line.
    start_time: Duration,
    has_spoken: bool,
    failure: NotUnderstood,
}

impl Detector<'_> {
    /// Takes the first way that gives a divide, or else the first that gives a total.
    fn run(&mut self) -> Result<Option<Client>, Stop> {
        let (mut totals_only, mut time_left) = (None::<Client>, None);
        loop {
            self.look_for_late_greeting(Deadline::after(Duration::from_millis(1)))?;
            let (trial, patience) = if let Some(trial) = self.first_tries.pop_front() {
                (trial, None)
            } else if let Some(mut client) = totals_only {
                if let Some(engine) = self.take_idle(client.engine.interface(), client.engine.output()) {
                    client.engine = engine;
                }
                return Ok(Some(client));
            } else {
                let least = if self.has_spoken { SECOND_TRY_TIME } else { Duration::ZERO };
                let time_left = time_left.get_or_insert(self.deadline.remaining().max(least));
                match self.next_second_try(time_left) {
                    Some((trial, share)) => (trial, Some(share)),
                    None if self.look_for_late_greeting(self.deadline)? || !self.first_tries.is_empty() => continue,
                    None => return Ok(None),
                }
            };
            let Some(mut client) = self.try_out(&trial, patience)? else { continue };
            // UCI tells more, such as whether the engine knows Chess960.
            if self.look_for_late_greeting(Deadline::after(Duration::from_millis(1)))? {
                self.first_tries.push_back(trial);
            } else if client.dialect.divides || matches!(trial.form, Form::Command(_)) {
                return Ok(Some(client));
            } else {
                self.first_tries = self.commands_that_may_divide(&trial);
                let twin = client.engine.twin();
                self.idle = Some(std::mem::replace(&mut client.engine, twin));
                totals_only = totals_only.or(Some(client));
            }
        }
    }

    fn commands_that_may_divide(&self, found: &Trial) -> VecDeque<Trial> {
        let Form::Lines { position: found_position, .. } = found.form else { return VecDeque::new() };
        let may_divide = |trial: &Trial| match &trial.form {
            Form::Lines { ask, position } if ["perft {depth}", "divide {depth}"].contains(&ask[0].as_str()) => {
                let form = Form::Lines { position: found_position.or(*position), ask: ask.clone() };
                (trial.interface == found.interface && form != found.form).then_some(Trial {
                    form,
                    output: found.output,
                    ..*trial
                })
            }
            _ => None,
        };
        self.first_tries.iter().filter_map(may_divide).collect()
    }

    /// Each gets half of the time that is left, and one that kept the engine busy goes first.
    fn next_second_try(&mut self, time_left: &mut Duration) -> Option<(Trial, Duration)> {
        self.second_tries.sort_by_key(|&(reason, _)| reason != Reason::Busy);
        let share = *time_left / 2;
        *time_left -= share;
        (share > 2 * CONSOLE_QUIET && !self.second_tries.is_empty()).then(|| (self.second_tries.remove(0).1, share))
    }

    fn try_out(&mut self, trial: &Trial, patience: Option<Duration>) -> Result<Option<Client>, Stop> {
        let is_running = |engine: &Engine| {
            (engine.interface(), engine.output()) == (trial.interface, trial.output) && engine.process().is_some()
        };
        let start_time = if self.idle.as_ref().is_some_and(is_running) || trial.interface != Interface::Console {
            Duration::ZERO
        } else {
            2 * self.start_time
        };
        let Some(engine) = self.open(trial, patience)? else { return Ok(None) };
        let always_chess960 = self.hints.chess960 || engine.always_plays_chess960();
        let dialect = Dialect {
            name: engine.name().to_owned(),
            ask: self.hints.ask.clone(),
            knows_chess960: always_chess960 || engine.offers_chess960(),
            always_chess960,
            ..Dialect::untried(trial.protocol, trial.form.clone())
        };
        let is_second_try = patience.is_some();
        let patience = patience.or(trial.has_counted.then_some(NEXT_COUNT));
        let quiet = patience.unwrap_or(if engine.can_ping() { FIRST_WAITS.quiet } else { CONSOLE_QUIET });
        let waits = Waits { quiet, limit: patience.unwrap_or(FIRST_WAITS.limit).saturating_add(start_time) };
        let mut client = Client::new(engine, dialect);
        let Err(miss) = probe(&mut client, waits, self.watch)? else { return Ok(Some(client)) };
        self.idle = Some(client.engine);
        self.plan_retries(trial, miss.reason, is_second_try);
        self.note(miss);
        Ok(None)
    }

    fn plan_retries(&mut self, trial: &Trial, reason: Reason, is_second_try: bool) {
        match reason {
            Reason::OnStandardError if trial.output != Output::WithErrors => {
                self.first_tries.push_front(Trial { output: Output::WithErrors, ..trial.clone() });
            }
            Reason::WrongCounts if trial.output == Output::Terminal => {
                let trial = Trial { has_counted: true, ..trial.clone() };
                // A program may dress up what it prints to a terminal.
                self.first_tries.push_back(Trial { output: Output::Pipe, ..trial.clone() });
                let others = trial.form.with_other_position_commands().into_iter().rev();
                for form in others.filter(|_| trial.interface == Interface::Console) {
                    self.first_tries.push_front(Trial { form, ..trial.clone() });
                }
            }
            Reason::Busy | Reason::NoCount if !is_second_try && matches!(trial.form, Form::Lines { .. }) => {
                self.second_tries.push((reason, trial.clone()));
            }
            _ => {}
        }
    }

    fn note(&mut self, miss: Miss) {
        self.has_spoken |= !miss.received.is_empty();
        self.failure.misses.push(miss);
    }

    fn take_idle(&mut self, interface: Interface, output: Output) -> Option<Engine> {
        let mut engine = self.idle.take()?;
        if (engine.interface(), engine.output()) != (interface, output) {
            engine.kill();
        }
        engine.process().is_some().then_some(engine)
    }

    /// An engine for `trial`, unless it does not answer the greeting. Once it has, it starts with the first question.
    fn open(&mut self, trial: &Trial, patience: Option<Duration>) -> Result<Option<Engine>, Stop> {
        if let Some(engine) = self.take_idle(trial.interface, trial.output) {
            return Ok(Some(engine));
        }
        let mut engine = Engine::speaking(self.launch.clone(), trial.interface, trial.output);
        if trial.interface == Interface::Console {
            return Ok(Some(engine));
        }
        let started = Instant::now();
        let greeted = if self.greeted.contains(&trial.interface) {
            engine.start(self.watch).and_then(|()| engine.new_game(self.watch)).map(|()| true)
        } else {
            self.greet(&mut engine, patience.unwrap_or(GREETING_QUIET))
        };
        self.start_time = if self.start_time.is_zero() { started.elapsed() } else { self.start_time };
        match Trouble::sort(greeted)? {
            Ok(true) => return Ok(Some(engine)),
            Ok(false) => self.leave_unanswered(engine, trial, patience.is_some()),
            Err(fault) => self.note_failed_start(trial.interface, &fault),
        }
        Ok(None)
    }

    fn greeting(&self, interface: Interface) -> Vec<String> {
        self.launch.init.iter().cloned().chain(interface.greeting().iter().map(|&line| line.to_owned())).collect()
    }

    fn note_failed_start(&mut self, interface: Interface, fault: &Fault) {
        self.first_tries.retain(|other| other.interface != interface);
        let remark = format!("{} while starting", fault.message.trim_end_matches(" while starting"));
        self.note(Miss::new(Reason::Failed, self.greeting(interface), &fault.last_lines, remark));
        self.try_as_script(interface);
    }

    fn greet(&mut self, engine: &mut Engine, quiet: Duration) -> Result<bool, Trouble> {
        let (long, quiet) =
            (Deadline::after(engine.start_time()), quiet.min(self.deadline.remaining()).max(GREETING_QUIET));
        engine.greet()?;
        let limit = if self.has_spoken { long } else { self.deadline };
        // One that has shown a sign of life gets as long as any engine to start.
        let is_introduced = engine.read_introduction(quiet, limit, self.watch)?
            || limit.has_passed()
                && engine.process().is_some_and(|process| process.has_said_anything())
                && engine.read_introduction(quiet, long, self.watch)?;
        if is_introduced {
            self.take_up(engine)?;
        }
        Ok(is_introduced)
    }

    fn take_up(&mut self, engine: &mut Engine) -> Result<(), Trouble> {
        self.has_spoken = true;
        self.failure.name = engine.name().to_owned();
        engine.configure(self.watch)?;
        engine.new_game(self.watch)?;
        self.greeted.push(engine.interface());
        Ok(())
    }

    fn leave_unanswered(&mut self, mut engine: Engine, trial: &Trial, is_second_try: bool) {
        let greeting = self.greeting(trial.interface);
        let (is_deaf, lines) =
            engine.process().map(|process| (process.has_unread_input(), process.last_lines())).unwrap_or_default();
        let (waiting, others) = self.first_tries.drain(..).partition(|other| other.interface == trial.interface);
        let waiting: Vec<Trial> = std::iter::once(trial.clone()).chain::<VecDeque<Trial>>(waiting).collect();
        if is_deaf {
            self.failure.may_be_command = true;
            self.note(Miss::new(Reason::Busy, greeting, &lines, "does not read its input"));
            return engine.kill();
        }
        self.first_tries = others;
        self.note(Miss::new(Reason::NoGreeting, greeting, &lines, "does not answer as that protocol asks"));
        if trial.interface == Interface::Uci {
            self.unanswered = Some((engine, waiting));
        } else {
            self.second_tries.extend((!is_second_try).then(|| (Reason::NoGreeting, trial.clone())));
            engine.kill();
        }
    }

    /// A script that is run with no arguments ends at once, whatever it is sent.
    fn try_as_script(&mut self, ended_on: Interface) {
        let is_free = self.hints.protocol.is_none() && self.hints.ask.is_empty();
        if is_free && ended_on == Interface::Uci && self.greeted.is_empty() {
            self.failure.may_be_command = true;
            self.first_tries.push_front(Trial::command(Protocol::Perftree, Form::perftree(&self.launch.command)));
        }
        self.ended_on.push(ended_on);
        if is_free && self.failure.may_be_command && self.ended_on.iter().any(|&other| other != Interface::Uci) {
            self.first_tries.retain(|trial| matches!(trial.form, Form::Command(_)));
            self.second_tries.clear();
            // What passed for silence was a slow start.
            let is_silence = |miss: &Miss| matches!(miss.reason, Reason::NoGreeting | Reason::NoCount | Reason::Busy);
            self.failure.misses.retain(|miss| !is_silence(miss));
        }
    }

    /// If `uciok` has come after all, the trials that waited for it are next.
    fn look_for_late_greeting(&mut self, limit: Deadline) -> Result<bool, Stop> {
        let Some((mut engine, trials)) = self.unanswered.take() else { return Ok(false) };
        match Trouble::sort(engine.read_introduction(Duration::MAX, limit, self.watch))? {
            Ok(false) => self.unanswered = Some((engine, trials)),
            Ok(true) if Trouble::sort(self.take_up(&mut engine))?.is_ok() => {
                self.idle.replace(engine).iter_mut().for_each(Engine::kill);
                trials.into_iter().rev().for_each(|trial| self.first_tries.push_front(trial));
                return Ok(true);
            }
            Ok(true) => {}
            // A script may be slow to start, and Windows does not show that it has left its input unread.
            Err(fault) => self.note_failed_start(Interface::Uci, &fault),
        }
        Ok(false)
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
