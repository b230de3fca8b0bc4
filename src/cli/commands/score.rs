//! `plyforge score`.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use clap::value_parser;

use super::engine_args::EngineArgs;
use super::verify::parse_nodes;
use crate::backend::{BackendChoice, Config, Stop, Watch};
use crate::chess::MAX_DEPTH;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{BackendArgs, FileArgs, OutputArgs, earlier_run, parse_depth};
use crate::engine::process::{Fault, Trouble};
use crate::input::Entries;
use crate::jobs::Ran;
use crate::jobs::score::{self, Baseline, OwnCounter, Request, ScoreSummary, Tally, Team};
use crate::jobs::verify::{Caps, refuse_wrong_stats};
use crate::report::output::Format;
use crate::search::play::Limits;

const DEFAULT_MOVETIME: u64 = 100;

const EXAMPLES: &str = "Examples:
  plyforge score wac.epd
  plyforge score wac.epd --backend gpu --depth 4
  plyforge score sts.epd --engine ./my-engine --movetime 200 --jobs 4 --format json --output run.json
  plyforge score sts.epd --engine ./my-engine --movetime 200 --baseline run.json --min-score 70%";

/// Score an engine, or the built-in search, on test suites
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Suites with best moves, points, mates, puzzles or perft counts; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Search N plies deep
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u8).range(1..=i64::from(MAX_DEPTH)))]
    depth: Option<u8>,
    /// Search each position for MS milliseconds [default: 100, if there is no other limit]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..=i32::MAX as u64))]
    movetime: Option<u64>,
    /// Search N nodes of each position
    #[arg(long, value_name = "N", value_parser = parse_budget)]
    nodes: Option<u64>,
    /// Exit with 1 under this many points, or under a share such as 80%
    #[arg(long, value_name = "SCORE", value_parser = parse_min_score)]
    min_score: Option<MinScore>,
    /// Show what was gained and lost since this JSON output of an earlier run
    #[arg(long, value_name = "RUN.json")]
    baseline: Option<PathBuf>,
    /// Keep the results in this JSON output of an earlier run; it may be the --output file
    #[arg(long, value_name = "RUN.json")]
    resume: Option<PathBuf>,
    /// In perft records, leave out counts deeper than N
    #[arg(long, value_name = "N", value_parser = parse_depth)]
    max_depth: Option<u8>,
    /// In perft records, leave out counts that are expected to be larger than N
    #[arg(long, value_name = "N", value_parser = parse_nodes)]
    max_nodes: Option<u128>,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    backend: BackendArgs,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    fn limits(&self) -> Limits {
        let is_unlimited = self.depth.is_none() && self.nodes.is_none();
        let movetime = self.movetime.or(is_unlimited.then_some(DEFAULT_MOVETIME));
        Limits { depth: self.depth, movetime, nodes: self.nodes }
    }

    fn request(&self) -> anyhow::Result<Request> {
        let baseline = self
            .baseline
            .as_ref()
            .map(|path| Baseline::load(path).with_context(|| format!("cannot use {} as the baseline", path.display())));
        Ok(Request {
            castling: self.input.castling,
            caps: Caps { max_depth: self.max_depth, max_nodes: self.max_nodes },
            resume: earlier_run(self.resume.as_deref())?,
            baseline: baseline.transpose()?,
        })
    }

    fn team(&self, watch: &Watch) -> Result<Team, Trouble> {
        let (config, jobs) = (self.backend.config(), self.engine.jobs);
        match self.engine.launch() {
            Some(_) if config.backend == BackendChoice::Gpu => {
                Err(Stop::Usage("--backend gpu is for the built-in search; leave it out with --engine".to_owned())
                    .into())
            }
            // One at a time by default: an engine may use several threads, and time limits need a whole core.
            Some(launch) => Team::of_engines(&launch, jobs.map_or(1, NonZeroUsize::get), self.limits(), watch),
            None => Ok(Team::built_in(self.limits(), &Config { threads: jobs.or(config.threads), ..config })?),
        }
    }
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let request = args.request()?;
    let team = match Trouble::sort(args.team(watch))? {
        Ok(team) => team,
        Err(fault) => return report_failed_start(&fault),
    };
    let earlier = [args.resume.as_deref(), args.baseline.as_deref()];
    let mut console = Console::open_after(&earlier, "score", &args.output, &args.files)?;
    team.warnings.iter().for_each(|warning| console.warn(warning));
    let (terms, description) = (team.terms.clone(), team.description.clone());
    let mut counter = OwnCounter::new(args.backend.config(), watch);
    let mut tally = Tally::new(args.baseline.is_some());

    console.follow(watch, "records");
    let entries = Entries::from_paths(&args.files, args.input.puzzle_options());
    let input = refuse_wrong_stats(entries.into(), request.caps, args.backend.config(), watch);
    let outcome = score::run(input, team, &mut counter, request, watch, &mut |entry| {
        tally.add(&entry);
        console.entry(&entry)
    });
    if console.conclude(outcome)? {
        judge(&tally, args.min_score, &mut console);
    }
    if args.resume.is_some() {
        console.note(format_args!("{} of {} results are from the earlier run", tally.resumed, tally.scored()));
    }
    counter.description().inspect(|on| console.note(format_args!("perft records were counted by {on}")));
    let ran = Ran::since(started, description);
    console.note(format_args!("{}, {}; {ran}", terms.player, terms.limits));
    console.finish(&ScoreSummary::new(tally, terms, ran))
}

/// The output is not opened, so not even an empty file is made.
fn report_failed_start(fault: &Fault) -> anyhow::Result<Exit> {
    let mut console = Console::open("score", &OutputArgs { format: Format::Text, output: None }, &[])?;
    console.error(Exit::Fails, fault);
    fault.last_lines.iter().for_each(|line| console.note(format_args!("  | {line}")));
    Ok(Exit::Fails)
}

fn judge(tally: &Tally, min_score: Option<MinScore>, console: &mut Console) {
    if tally.scored() == 0 && tally.skipped > 0 {
        console.error(Exit::BadInput, "every record was skipped, so there is no score");
    }
    if let Some(least) = min_score.filter(|least| !least.is_met_by(tally)) {
        let score = format!("{} of {} points", tally.points, tally.max_points);
        console.error(Exit::Fails, format_args!("the score, {score}, is under --min-score {least}"));
    }
}

#[derive(Clone, Copy, Debug)]
enum MinScore {
    Points(u64),
    Percent(f64),
}

impl MinScore {
    fn is_met_by(self, tally: &Tally) -> bool {
        match self {
            MinScore::Points(least) => tally.points >= least,
            MinScore::Percent(least) => tally.percent().unwrap_or_default() >= least,
        }
    }
}

impl fmt::Display for MinScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            MinScore::Points(points) => write!(f, "{points}"),
            MinScore::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

fn parse_min_score(text: &str) -> Result<MinScore, &'static str> {
    let parsed = match text.strip_suffix('%') {
        Some(number) => number.trim().parse().ok().filter(|share| (0.0..=100.0).contains(share)).map(MinScore::Percent),
        None => text.parse().ok().map(MinScore::Points),
    };
    parsed.ok_or("expected whole points such as 240, or a share from 0% to 100%")
}

fn parse_budget(text: &str) -> Result<u64, String> {
    let nodes = u64::try_from(parse_nodes(text)?).ok().filter(|&nodes| nodes > 0);
    nodes.ok_or("expected at least 1 and less than 2^64".to_owned())
}
