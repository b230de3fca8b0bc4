//! The options that choose who searches positions, and for how long.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::value_parser;
use plyforge_core::backend::{Stop, Watch};

use super::engine_args::EngineArgs;
use super::verify::parse_nodes;
use crate::backend::{BackendChoice, Config};
use crate::chess::MAX_DEPTH;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::OutputArgs;
use crate::diagnosis::Trouble;
use crate::engine::process::Launch;
use crate::jobs::score::Team;
use crate::search::play::Limits;

const DEFAULT_MOVETIME: u64 = 100;

#[derive(clap::Args)]
pub struct LimitArgs {
    /// Search N plies deep
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u8).range(1..=i64::from(MAX_DEPTH)))]
    depth: Option<u8>,
    /// Search each position for MS milliseconds [default: 100, if there is no other limit]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..=i32::MAX as u64))]
    movetime: Option<u64>,
    /// Search N nodes of each position
    #[arg(long, value_name = "N", value_parser = parse_budget)]
    nodes: Option<u64>,
}

impl LimitArgs {
    pub fn is_given(&self) -> bool {
        self.depth.is_some() || self.movetime.is_some() || self.nodes.is_some()
    }

    /// The engine, or else the built-in search. None, with the fault shown, if the engine does not start.
    /// No output but the log has been opened then, and that is none of `inputs`.
    pub fn recruit(
        &self,
        engine: &EngineArgs,
        config: Config,
        (inputs, output): (&[PathBuf], &OutputArgs),
        watch: &Watch,
    ) -> anyhow::Result<Option<Team>> {
        let mut console = Console::open("score", &OutputArgs { force: output.force, ..OutputArgs::default() }, inputs)?;
        let team = Trouble::sort(self.team(engine.launch(&mut console)?, engine.jobs, config, watch))?;
        if let Err(fault) = &team {
            console.error(Exit::Fails, fault);
            fault.last_lines.iter().for_each(|line| console.note(format_args!("  | {line}")));
        }
        Ok(team.ok())
    }

    fn team(
        &self,
        launch: Option<Launch>,
        jobs: Option<NonZeroUsize>,
        config: Config,
        watch: &Watch,
    ) -> Result<Team, Trouble> {
        let movetime = self.movetime.or((!self.is_given()).then_some(DEFAULT_MOVETIME));
        let limits = Limits { depth: self.depth, movetime, nodes: self.nodes };
        match launch {
            Some(_) if config.backend == BackendChoice::Gpu => {
                Err(Stop::Usage("--backend gpu is for the built-in search; leave it out with --engine".to_owned())
                    .into())
            }
            // One at a time by default: an engine may use several threads, and time limits need a whole core.
            Some(launch) => Team::of_engines(&launch, jobs.map_or(1, NonZeroUsize::get), limits, watch),
            None => Ok(Team::built_in(limits, &Config { threads: jobs.or(config.threads), ..config })?),
        }
    }
}

fn parse_budget(text: &str) -> Result<u64, String> {
    let nodes = u64::try_from(parse_nodes(text)?).ok().filter(|&nodes| nodes > 0);
    nodes.ok_or("expected at least 1 and less than 2^64".to_owned())
}
