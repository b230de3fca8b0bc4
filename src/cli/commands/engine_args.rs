//! The options that name and steer an engine.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use plyforge_core::backend::{Stop, Watch};

use crate::chess::{CastlingMode, MAX_DEPTH};
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::parse_depth;
use crate::engine::perft::{self, Client, Dialect, Hints, InputLine, Protocol};
use crate::engine::process::{CommandLine, EngineOption, Launch, Log};
use crate::jobs::Ran;
use crate::jobs::bisect::EngineSummary;
use crate::report::bisect::engine_note;

const MAX_JOBS: usize = 1024;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// The engine's command line; it is split into words and never given to a shell
    #[arg(long, value_name = "CMD")]
    pub engine: Option<CommandLine>,
    /// Set a UCI option; may be repeated
    #[arg(long = "option", value_name = "NAME=VALUE", requires = "engine")]
    pub options: Vec<EngineOption>,
    /// An engine that takes longer than this over one answer has hung [default: fitted to the question]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, requires = "engine")]
    pub timeout: Option<Duration>,
    /// How many positions are worked on at a time, each by an engine of its own
    #[arg(long, short, value_name = "N", value_parser = parse_jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Send this line before any other; may be repeated
    #[arg(long, value_name = "LINE", requires = "engine", allow_hyphen_values = true)]
    init: Vec<InputLine>,
    /// Keep all that is sent and received in this file
    #[arg(long, value_name = "FILE", requires = "engine")]
    log: Option<PathBuf>,
}

impl EngineArgs {
    /// None without `--engine`.
    pub fn launch(&self, console: &mut Console) -> anyhow::Result<Option<Launch>> {
        let Some(command) = self.engine.clone() else { return Ok(None) };
        let open = |path: &PathBuf| anyhow::Ok(Log::new(console.open_another(path, "--log")?.into_stream()?)?);
        let (log, init) =
            (self.log.as_ref().map(open).transpose()?, self.init.iter().map(|line| line.0.clone()).collect());
        Ok(Some(Launch { command, options: self.options.clone(), timeout: self.timeout, init, log }))
    }
}

/// [`EngineArgs`], for an engine that is asked to count.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Engine")]
pub struct PerftEngineArgs {
    #[command(flatten)]
    pub common: EngineArgs,
    /// How the engine is asked for a count [default: found by trying each]
    #[arg(long, value_enum, requires = "engine")]
    protocol: Option<Protocol>,
    /// The engine's perft command, with {depth}, and {fen} and {moves} if it takes them; repeat it for more lines
    #[arg(long, value_name = "LINE", requires = "engine", conflicts_with = "protocol", allow_hyphen_values = true)]
    ask: Vec<InputLine>,
}

impl PerftEngineArgs {
    /// Starts the engine. None, with the reason shown, if it cannot be asked anything.
    pub fn connect(
        &self,
        castling: CastlingMode,
        console: &mut Console,
        watch: &Watch,
    ) -> anyhow::Result<Option<Client>> {
        let Some(launch) = self.common.launch(console)? else { return Ok(None) };
        let hints =
            Hints { protocol: self.protocol, ask: self.ask.clone(), chess960: castling == CastlingMode::Chess960 };
        match perft::understand(&launch, &hints, watch) {
            Ok(Ok(client)) => {
                client.warnings().iter().for_each(|warning| console.warn(warning));
                return Ok(Some(client));
            }
            Ok(Err(failure)) => {
                match failure.only_crashes() {
                    true => {
                        console.error(Exit::Fails, "the engine crashed while starting, so nothing is said of its moves")
                    }
                    false => console.stopped(&Stop::Usage(failure.headline())),
                }
                failure.details().iter().for_each(|line| console.note(line));
            }
            Err(stop) => console.stopped(&stop),
        }
        Ok(None)
    }

    /// Also says on standard error what ran.
    pub fn summary(&self, dialect: Option<&Dialect>, ran: Ran, console: &Console) -> EngineSummary {
        let command = || self.common.engine.as_ref().map(ToString::to_string).unwrap_or_default();
        let engine = dialect.map_or_else(command, |dialect| dialect.name.clone());
        let summary = EngineSummary { engine, protocol: dialect.map(|dialect| dialect.protocol), ran };
        if dialect.is_some() {
            console.note(engine_note(&summary));
        }
        summary
    }
}

/// A depth at which there is something to count.
pub fn parse_plies(text: &str) -> Result<u8, String> {
    parse_depth(text).ok().filter(|&depth| depth > 0).ok_or(format!("a depth is a whole number from 1 to {MAX_DEPTH}"))
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0, such as 30 or 0.5")
}

fn parse_jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MAX_JOBS);
    jobs.ok_or(format!("expected a whole number from 1 to {MAX_JOBS}"))
}
