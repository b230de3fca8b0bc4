//! `plyforge split`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use plyforge_core::backend::Watch;

use crate::backend::Config;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{BackendArgs, InputArgs, OutputArgs, ScratchArgs, TreeArgs, parse_depth};
use crate::jobs::deep::Folder;
use crate::jobs::deep::split::{self, MAX_UNITS, SplitRequest, SplitSummary};

const EXAMPLES: &str = "The host makes the plan; the backend recounts its weights.

Example:
  plyforge split --depth 12 --dir perft12
  plyforge work perft12
  plyforge merge perft12";

/// Plan a deep count as work units that can be resumed and shared out
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    tree: TreeArgs,
    /// The folder for the plan, its units and their results
    #[arg(long)]
    dir: PathBuf,
    /// About how many units to make [default: by the size of the job]
    #[arg(long, value_name = "N", value_parser = parse_units)]
    units: Option<NonZeroUsize>,
    /// The ply of the units' positions [default: the deepest that pays and fits in memory and on disk]
    #[arg(long, value_name = "N", value_parser = parse_depth)]
    ply: Option<u8>,
    /// Count captures, checks, mates and the like too
    #[arg(long)]
    stats: bool,
    /// Keep no total for each first move, so that positions merge across them
    #[arg(long)]
    no_divide: bool,
    #[command(flatten)]
    backend: BackendArgs,
    #[command(flatten)]
    scratch: ScratchArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn parse_units(text: &str) -> Result<NonZeroUsize, String> {
    let units = text.parse().ok().filter(|units: &NonZeroUsize| units.get() <= MAX_UNITS);
    units.ok_or(format!("expected a whole number from 1 to {MAX_UNITS}"))
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let folder = Folder(args.dir.clone());
    let mut console = Console::open("split", &args.output, &[folder.plan_file()])?;
    let game = args.tree.root.game(&args.input, &console)?;
    let Args { tree: TreeArgs { depth, .. }, units, ply, stats, .. } = *args;
    let request =
        SplitRequest { position: game.position, depth, style: game.style, divide: !args.no_divide, stats, units, ply };
    let config = Config { scratch: args.scratch.scratch(), ..args.backend.config() };
    console.follow(watch, "nodes");
    match split::run(&request, &folder, &config, watch, 1.0) {
        Ok(mut result) => {
            result.warnings = game.warnings.iter().map(ToString::to_string).collect();
            console.record(&result)?;
            console.note(format_args!("planned on the cpu: {:.3} s", started.elapsed().as_secs_f64()));
        }
        Err(stop) => console.stopped(&stop),
    }
    console.finish(&SplitSummary { seconds: started.elapsed().as_secs_f64() })
}
