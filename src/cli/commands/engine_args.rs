//! The options that name and steer an engine.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::uci::process::{CommandLine, EngineOption, Launch};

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
}

impl EngineArgs {
    /// None without `--engine`.
    pub fn launch(&self) -> Option<Launch> {
        Some(Launch { command: self.engine.clone()?, options: self.options.clone(), timeout: self.timeout })
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0, such as 30 or 0.5")
}

fn parse_jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MAX_JOBS);
    jobs.ok_or(format!("expected a whole number from 1 to {MAX_JOBS}"))
}
