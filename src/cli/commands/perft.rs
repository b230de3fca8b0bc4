//! `plyforge perft`.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Instant;

use plyforge_core::backend::{Identity, Stop, Watch};

use crate::backend::Counter;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{CountingArgs, InputArgs, OutputArgs, PositionArgs, parse_depth};
use crate::jobs::Ran;
use crate::jobs::perft::{self, Divide, PerftResult, PerftSummary, Request};
use crate::report::perft::{PlyRecord, Table, rate_note};

const EXAMPLES: &str = "Examples:
  plyforge perft --depth 7
  plyforge perft kiwipete --moves 'O-O hxg2' --depth 4 --divide
  plyforge perft --depth 1-8 --stats --unique";

/// Count the move sequences of one position
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    pub root: PositionArgs,
    /// The length of the sequences, in plies. A range such as 1-9 gives a table
    #[arg(long, short, value_name = "N", value_parser = parse_plies)]
    pub depth: RangeInclusive<u8>,
    /// Give the count below each move
    #[arg(long)]
    pub divide: bool,
    /// Count captures, checks, mates and the like at the last ply
    #[arg(long)]
    pub stats: bool,
    /// Count the distinct positions at the last ply
    #[arg(long)]
    unique: bool,
    /// Count the distinct boards at the last ply, whatever their rights to castle or take en passant
    #[arg(long)]
    diagrams: bool,
    /// Keep the work in DIR, and resume from it
    #[arg(long, value_name = "DIR", conflicts_with_all = ["unique", "diagrams"])]
    pub checkpoint: Option<PathBuf>,
    #[command(flatten)]
    pub counting: CountingArgs,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

fn parse_plies(text: &str) -> Result<RangeInclusive<u8>, String> {
    let ends = ["..=", "..", "-"].into_iter().find_map(|between| text.split_once(between));
    let (first, last) = ends.unwrap_or((text, text));
    let plies = parse_depth(first)?..=parse_depth(last)?;
    if plies.is_empty() { Err("a range of depths goes from the smaller to the larger".to_owned()) } else { Ok(plies) }
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let mut console = Console::open("perft", &args.output, &[])?;
    let game = args.root.game(&args.input, &console)?;
    let mut counter = Counter::open(&args.counting.config())?;
    let wanted = [(args.unique, Identity::Positions), (args.diagrams, Identity::Diagrams)];
    let request = Request {
        position: game.position,
        plies: args.depth.clone(),
        style: game.style,
        divide: args.divide,
        stats: args.stats,
        distinct: wanted.into_iter().filter_map(|(is_wanted, identity)| is_wanted.then_some(identity)).collect(),
    };

    console.follow(watch, "nodes");
    let mut finished_moves = Divide::new();
    let outcome = perft::run(&request, &mut counter, watch, &mut finished_moves);
    // After any other stop they cannot be trusted.
    if !matches!(outcome, Err(Stop::Interrupted)) {
        finished_moves.clear();
    }
    let ran = Ran::counting(started, &counter);
    let mut results = Vec::new();
    match outcome {
        Ok(counted) => {
            results = counted;
            results.iter_mut().for_each(|it| it.warnings = game.warnings.iter().map(ToString::to_string).collect());
            record_all(&results, &mut console)?;
            console.note(rate_note(&ran, results.last().map_or(0, |last| last.nodes.0), counter.merges()));
        }
        Err(stop) => {
            console.stopped(&stop);
            console.note(&ran);
        }
    }
    console.finish(&Table { results: &results, summary: PerftSummary { finished_moves, ran } })
}

pub fn record_all(results: &[PerftResult], console: &mut Console) -> std::io::Result<()> {
    results.iter().try_for_each(|result| console.record(&PlyRecord { result, is_alone: results.len() == 1 }))
}
