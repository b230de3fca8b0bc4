//! `plyforge mate`.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use clap::value_parser;
use plyforge_core::backend::Watch;

use super::analyze::PositionArgs;
use crate::cli::claims::Accountant;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{BackendArgs, ClaimArgs, FileArgs, OutputArgs};
use crate::cli::suites::FailedArgs;
use crate::input::{ClaimKind, Record};
use crate::jobs::Ran;
use crate::jobs::mate::{Job, MateSummary, Request, Tally};
use crate::search::mate::MAX_MOVES;

const EXAMPLES: &str = "Examples:
  plyforge mate problems.epd --max-moves 4
  plyforge mate matetrack.epd --claimed 5-10 --movetime 1000
  plyforge mate 'kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1' --max-moves 2 --duals";

/// Prove the shortest mate of each position, with every key, or that there is none
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    positions: PositionArgs,
    /// The longest mate to look for, in moves, by or against the side to move [default: what each record claims]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=i64::from(MAX_MOVES)))]
    max_moves: Option<u8>,
    /// Give up on a position after this many milliseconds
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..))]
    movetime: Option<u64>,
    /// Take only the records that claim a mate of this length, such as 5 or 1-4, for either side
    #[arg(long, value_name = "N[-M]", value_parser = parse_lengths)]
    claimed: Option<RangeInclusive<u32>>,
    /// List the variations of each mate, and flag a second way to go on after a defence
    #[arg(long)]
    duals: bool,
    #[command(flatten)]
    backend: BackendArgs,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    failed: FailedArgs,
    #[command(flatten)]
    claims: ClaimArgs,
}

fn parse_lengths(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (shortest, longest) = text.split_once('-').unwrap_or((text, text));
    match (shortest.parse(), longest.parse()) {
        (Ok(shortest), Ok(longest)) if shortest <= longest => Ok(shortest..=longest),
        _ => Err("expected a number of moves such as 5, or a range such as 1-4".to_owned()),
    }
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let mut console = Console::open("mate", &args.output, &args.positions.files)?;
    let (input, root) = args.positions.open(&args.input, args.input.puzzle_options())?;
    let mut failed = args.failed.open(&mut console)?;
    // With --claimed the user means to check claims, and otherwise may only be looking for mates.
    console.accountant = Accountant::new(&[ClaimKind::Play], args.claimed.as_ref().map(|_| "claim of mate"));
    let job = Job::open(&args.backend.config())?;
    let request = Request {
        max_moves: args.max_moves,
        movetime: args.movetime.map(Duration::from_millis),
        claimed: args.claimed.clone(),
        duals: args.duals,
        castling: args.input.castling,
        root,
    };

    console.follow(watch, "positions");
    let mut tally = Tally::default();
    let outcome = job.run(failed.follow(input, Record::clone), &request, watch, &mut |entry| {
        tally.add(&entry);
        failed.add_if_failed(&entry)?;
        console.entry(&entry)
    });
    if console.conclude(outcome)? {
        console.close_account(&args.claims);
    }
    let ran = Ran::since(started, job.description());
    console.note(&ran);
    failed.finish(&console)?;
    console.finish(&MateSummary { tally, cross_checked: job.cross_checked(), ran })
}
