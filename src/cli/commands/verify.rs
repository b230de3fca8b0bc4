//! `plyforge verify`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use plyforge_core::backend::Watch;

use super::engine_args::{PerftEngineArgs, parse_plies, parse_seconds};
use crate::backend::Counter;
use crate::cli::claims::Accountant;
use crate::cli::console::{Console, EarlierRuns};
use crate::cli::exit::Exit;
use crate::cli::options::{
    ClaimArgs, CountingArgs, FileArgs, OutputArgs, asked, earlier_run, parse_depth, warn_of_damage,
};
use crate::cli::suites::FailedArgs;
use crate::input::{ClaimKind, Entries, Record};
use crate::jobs::Ran;
use crate::jobs::pipeline::Halt;
use crate::jobs::resume::{Earlier, outdates};
use crate::jobs::verify::{self, BUILT_IN_SUITE, Caps, Checked, Subject, Tally, Totals, VerifySummary};
use crate::report::output::Role;
use crate::report::perft::rate_note;

const EXAMPLES: &str = "Examples:
  plyforge verify perftsuite.epd
  plyforge verify big.epd.zst --max-nodes 1e9 --format junit --output report.xml
  plyforge verify --engine ./my-engine";

/// Check every count in perft suites, with our backends or with your engine
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Suites in any dialect; `-` is standard input [default: a built-in suite]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Leave out counts deeper than N
    #[arg(long, value_name = "N", value_parser = parse_depth)]
    max_depth: Option<u8>,
    /// Leave out counts that the suite expects to be larger than N
    #[arg(long, value_name = "N", value_parser = parse_nodes)]
    max_nodes: Option<u128>,
    /// Stop at the first count that does not hold
    #[arg(long)]
    fail_fast: bool,
    /// Keep what passed in this JSON output of an earlier run; it may be the --output file
    #[arg(long, value_name = "RUN.json")]
    resume: Option<PathBuf>,
    #[command(flatten)]
    pub engine: EngineCheckArgs,
    #[command(flatten)]
    pub counting: CountingArgs,
    #[command(flatten)]
    pub input: FileArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub failed: FailedArgs,
    #[command(flatten)]
    pub claims: ClaimArgs,
}

/// The options of `verify` that only matter with an engine.
#[derive(clap::Args)]
#[command(next_help_heading = "Engine", mut_arg("jobs", |arg| arg.requires("engine")))]
pub struct EngineCheckArgs {
    #[command(flatten)]
    pub engine: PerftEngineArgs,
    /// Check records that have no counts against ours, to this depth [default: 3]
    #[arg(long, short, value_name = "N", value_parser = parse_plies, requires = "engine")]
    pub depth: Option<u8>,
    /// Stop after this long; with the built-in suite, go on until then, deeper and with new positions
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, requires = "engine")]
    pub time: Option<Duration>,
}

impl Args {
    pub fn caps(&self) -> Caps {
        Caps { max_depth: self.max_depth, max_nodes: self.max_nodes }
    }

    pub fn open(&self) -> anyhow::Result<(Console, Earlier)> {
        let earlier = earlier_run(self.resume.as_deref())?;
        let runs = EarlierRuns { runs: &[(self.resume.as_deref(), Role::Resumed)], outdates: outdates::<Checked> };
        let mut console = Console::open_after(Some(runs), "verify", &self.output, &self.files)?;
        let needed = "perft count (`plyforge generate` adds counts to positions)";
        console.accountant = Accountant::new(&[ClaimKind::Count], Some(needed));
        warn_of_damage(&earlier, &console);
        Ok((console, earlier))
    }

    pub fn subject(&self) -> Subject {
        Subject { asked: asked(&self.counting.config()), ..Subject::default() }
    }

    pub fn go_on(&self, tally: &Tally) -> Result<(), Halt> {
        if self.fail_fast && tally.failed > 0 { Err(Halt::FailedFast) } else { Ok(()) }
    }
}

/// Digits, or a whole number such as `5e9` or `1.2e7`.
pub fn parse_nodes(text: &str) -> Result<u128, String> {
    let text = text.replace('_', "");
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) =
        digits.split_once('.').map_or((digits, ""), |(whole, fraction)| (whole, fraction.trim_end_matches('0')));
    let nodes = || {
        let scale = 10u128.checked_pow(exponent.parse::<u32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?)?;
        format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(scale)
    };
    nodes().ok_or("expected a whole number such as 1000000, 1e9 or 1.2e7".to_owned())
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let (mut console, earlier) = args.open()?;
    let mut failed = args.failed.open(&mut console)?;
    let mut counter = Counter::open(&args.counting.config())?;
    let entries = if args.files.is_empty() {
        let (name, text) = BUILT_IN_SUITE;
        console.note(format_args!("no file given, so the built-in {name} is verified"));
        Entries::from_bytes(name, text.into(), args.input.read_options())
    } else {
        Entries::from_paths(&args.files, args.input.read_options())
    };

    console.follow(watch, "nodes");
    let mut totals = Totals::default();
    let input = failed.follow(entries.into(), Record::clone);
    let outcome = verify::run(input, args.caps(), args.subject(), earlier, &mut counter, watch, &mut |entry| {
        totals.add(&entry);
        failed.add_if_failed(&entry)?;
        console.entry(&entry).and(args.go_on(&totals.tally))
    });
    if console.conclude(outcome)? {
        console.close_account(&args.claims);
    }
    let ran = Ran::counting(started, &counter);
    console.note(rate_note(&ran, totals.nodes.0, counter.merges()));
    failed.finish(&console)?;
    console.finish(&VerifySummary { totals, ran })
}

#[cfg(test)]
#[test]
fn a_number_of_nodes_is_whole() {
    let read = ["1.2e7", "1_000", "2.50E1", "1.25e1", "1e39", ".", "1.-1e3"].map(|text| parse_nodes(text).ok());
    assert_eq!(read, [Some(12_000_000), Some(1000), Some(25), None, None, None, None]);
}
