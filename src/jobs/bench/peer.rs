//! Timing another program: one with placeholders in its arguments, or a UCI engine.

use std::str::FromStr;
use std::time::{Duration, Instant};

use plyforge_core::backend::{Description, Stop, Watch};

use super::results::{Contender, Lap, PEER_BACKEND};
use super::runner::Runner;
use super::workload::Work;
use crate::chess::Position;
use crate::diagnosis::{FaultKind, Generator, Question, Trouble, Wait};
use crate::engine::perft::{Client, DEPTH, FEN, Values, detect, has_placeholders, run_command, stated_total};
use crate::engine::process::{CommandLine, Engine, EngineOption, Launch, Output};
use crate::notation::fen;

const THREADS: &str = "{threads}";
const THREADS_OPTION: &str = "Threads";

/// `NAME=COMMAND`.
#[derive(Clone, Debug)]
pub struct Peer {
    pub name: String,
    command: CommandLine,
    has_placeholders: bool,
}

impl FromStr for Peer {
    type Err = String;

    fn from_str(text: &str) -> Result<Peer, String> {
        let is_name = |name: &str| !name.is_empty() && !name.contains(char::is_control);
        let (name, command) = text.split_once('=').filter(|(name, _)| is_name(name)).ok_or("expected NAME=COMMAND")?;
        let command = command.parse()?;
        Ok(Peer { name: name.to_owned(), has_placeholders: has_placeholders(&command)?, command })
    }
}

impl Peer {
    /// Whether its command says how many threads it counts on.
    pub fn takes_threads(&self) -> bool {
        self.command.arguments.iter().any(|word| word.contains(THREADS))
    }
}

pub struct PeerRunner {
    contender: Contender,
    launch: Launch,
    merges: bool,
    /// None for a command with placeholders.
    client: Option<Client>,
}

impl PeerRunner {
    /// Starts the program once, to time that and to see that it counts.
    pub fn open(
        peer: &Peer,
        merges: bool,
        threads: usize,
        timeout: Duration,
        watch: &Watch,
    ) -> Result<PeerRunner, Stop> {
        let on = Description { backend: PEER_BACKEND.to_owned(), device: peer.command.to_string(), software: false };
        let told = peer.takes_threads().then_some(threads);
        let contender = Contender {
            name: peer.name.clone(),
            on,
            driver: None,
            threads: told,
            startup_seconds: 0.0,
            compile_seconds: 0.0,
        };
        let mut launch = Launch { timeout: Some(timeout), ..peer.command.clone().into() };
        launch.command.arguments.iter_mut().for_each(|word| *word = word.replace(THREADS, &threads.to_string()));
        let mut runner = PeerRunner { contender, launch, merges, client: None };
        let started =
            if peer.has_placeholders { runner.start_command(watch) } else { runner.start_engine(threads, watch) };
        runner.contender.startup_seconds = started.map_err(|trouble| match trouble {
            Trouble::Stop(Stop::Usage(reason)) => unusable(peer, &reason.replace("--engine ", "")),
            Trouble::Stop(stop) => stop,
            Trouble::Fault(fault) => unusable(peer, &format!("it {}", fault.message)),
        })?;
        Ok(runner)
    }

    /// A wrong answer is left for the measurements to report.
    fn start_command(&mut self, watch: &Watch) -> Result<f64, Trouble> {
        Ok(self.run(&Work::trivial(self.merges), watch)?.seconds)
    }

    fn start_engine(&mut self, threads: usize, watch: &Watch) -> Result<f64, Trouble> {
        // The timeout is for counts. A program that is no engine should not hold up the start for so long.
        let hasty = Launch { timeout: None, ..self.launch.clone() };
        let (mut engine, started) = (Engine::new(hasty.clone()), Instant::now());
        engine.start(watch)?;
        let seconds = started.elapsed().as_secs_f64();
        self.contender.driver = Some(engine.name().to_owned());
        if engine.introduction().options.iter().any(|option| option == THREADS_OPTION) {
            self.launch
                .options
                .push(EngineOption { name: THREADS_OPTION.to_owned(), value: Some(threads.to_string()) });
            // Most engines count on one thread, whatever they search on.
            self.contender.threads = self.contender.threads.or((threads == 1).then_some(1));
        }
        engine.quit();
        self.client = Some(detect(&self.launch, None, false, watch)?);
        self.rest();
        Ok(seconds)
    }

    fn count(&mut self, position: &Position, depth: u8, right: u128, watch: &Watch) -> Result<u128, Trouble> {
        if let Some(client) = &mut self.client {
            return Ok(client.ask(&Question::of((*position).into(), depth), right, Wait::Full, watch)?.nodes);
        }
        let (launch, values) = (&self.launch, Values { fen: fen::write(position), moves: Vec::new(), depth });
        let allowed = launch.timeout.unwrap_or(Duration::MAX);
        let (lines, mut process) = run_command(&launch.command, &values, launch, Output::Pipe, allowed, watch)?;
        count_in(&lines, right)
            .ok_or_else(|| process.fault(FaultKind::Nonsense, format!("did not print {right}")).into())
    }
}

impl Runner for PeerRunner {
    fn contender(&self) -> &Contender {
        &self.contender
    }

    fn can(&self, merged: bool) -> bool {
        merged == self.merges
    }

    fn run(&mut self, work: &Work, watch: &Watch) -> Result<Lap, Trouble> {
        if self.client.is_some() {
            // A new process, started before the clock is: no table carries an answer from run to run.
            self.rest();
            self.count(&Position::start(), 1, 20, watch)?;
        }
        let (started, mut nodes) = (Instant::now(), Vec::new());
        for (position, right) in &work.records {
            nodes.push(self.count(position, work.depth, *right, watch)?);
            watch.advance(1.0 / work.records.len() as f64, *right as f64);
        }
        Ok(Lap { seconds: started.elapsed().as_secs_f64(), nodes, profile: None })
    }

    fn rest(&mut self) {
        self.client.iter_mut().for_each(Client::restart);
    }
}

fn unusable(peer: &Peer, reason: &str) -> Stop {
    Stop::Usage(format!("cannot use peer {}: {reason}; a peer speaks UCI, or takes {FEN} and {DEPTH}", peer.name))
}

/// The total in a form that engines print, or else the right count anywhere in the output.
fn count_in(lines: &[String], right: u128) -> Option<u128> {
    let words = lines.iter().flat_map(|line| line.split(|c: char| !c.is_ascii_digit() && !matches!(c, ',' | '_')));
    let mut numbers = words.filter_map(|word| word.replace([',', '_'], "").parse().ok());
    stated_total(lines).or_else(|| numbers.find(|&number| number == right))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stated_total_counts_even_when_the_right_number_stands_elsewhere() {
        let count_in = |text: &str| count_in(&text.lines().map(str::to_owned).collect::<Vec<_>>(), 8902);
        assert_eq!(count_in("took 8902 us\nNodes searched: 8903\n"), Some(8903));
        assert_eq!(count_in("found 8,902 leaves in 3 ms\n"), Some(8902));
        assert_eq!(count_in("found 18902 leaves in 3 ms\n"), None);
    }

    #[test]
    fn a_peer_has_a_name_and_both_placeholders_or_none() {
        assert!(["a=engine", "a=perft --fen={fen} {depth}"].iter().all(|good| good.parse::<Peer>().is_ok()));
        assert!(["engine", "=engine", "a=", "a=perft {depth}"].iter().all(|bad| bad.parse::<Peer>().is_err()));
    }
}
