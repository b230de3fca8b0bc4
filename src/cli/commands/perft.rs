//! `plyforge perft`.

use std::path::PathBuf;
use std::time::Instant;

use crate::backend::{Counter, Stop, Watch};
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{CountingArgs, InputArgs, OutputArgs, TreeArgs};
use crate::jobs::Ran;
use crate::jobs::perft::{self, Divide, PerftSummary, Request};
use crate::report::perft::rate_note;

const EXAMPLES: &str = "Examples:
  plyforge perft --depth 7
  plyforge perft kiwipete --moves 'O-O hxg2' --depth 4 --divide";

/// Count the move sequences of one position
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    pub tree: TreeArgs,
    /// Give the count below each move
    #[arg(long)]
    pub divide: bool,
    /// Count captures, checks, mates and the like at the last ply
    #[arg(long)]
    stats: bool,
    /// Count the distinct positions at the last ply
    #[arg(long)]
    unique: bool,
    /// Keep the work in DIR, and resume from it
    #[arg(long, value_name = "DIR", conflicts_with_all = ["stats", "unique"])]
    pub checkpoint: Option<PathBuf>,
    #[command(flatten)]
    pub counting: CountingArgs,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let mut console = Console::open("perft", &args.output, &[])?;
    let game = args.tree.game(&args.input, &console)?;
    let mut counter = Counter::open(&args.counting.config())?;
    let request = Request {
        position: game.position,
        depth: args.tree.depth,
        style: game.style,
        divide: args.divide,
        stats: args.stats,
        unique: args.unique,
    };

    console.follow(watch, "nodes");
    let mut finished_moves = Divide::new();
    let outcome = perft::run(&request, &mut counter, watch, &mut finished_moves);
    // After any other stop they cannot be trusted.
    if !matches!(outcome, Err(Stop::Interrupted)) {
        finished_moves.clear();
    }
    let ran = Ran::counting(started, &counter);
    match outcome {
        Ok(mut result) => {
            result.warnings = game.warnings.iter().map(ToString::to_string).collect();
            console.record(&result)?;
            console.note(rate_note(&ran, result.nodes.0, counter.merges()));
        }
        Err(stop) => {
            console.stopped(&stop);
            console.note(&ran);
        }
    }
    console.finish(&PerftSummary { finished_moves, ran })
}
