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
use crate::cli::suites::{FailedArgs, SuiteFile};
use crate::engine::process::{Fault, Trouble};
use crate::input::{Entries, Record};
use crate::jobs::Ran;
use crate::jobs::score::{self, Baseline, OwnCounter, Request, SavedRun, ScoreSummary, Tally, Team, Terms};
use crate::jobs::verify::{Caps, refuse_wrong_stats};
use crate::report::output::Format;
use crate::search::play::Limits;

const DEFAULT_MOVETIME: u64 = 100;

const EXAMPLES: &str = "Examples:
  plyforge score wac.epd
  plyforge score wac.epd --backend gpu --depth 4
  plyforge score sts.epd --engine ./my-engine --movetime 200 --jobs 4 --format json --output run.json
  plyforge score sts.epd --engine ./my-engine --movetime 200 --baseline run.json --max-lost 10";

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
    /// Exit with 1 when more than N records that the baseline solved are lost
    #[arg(long, value_name = "N", requires = "baseline")]
    max_lost: Option<u64>,
    /// End a search once a right move has stood for N iterations
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    early_stop: Option<u32>,
    /// Ask the engine `go mate N`, within the other limits, where a record claims a mate in N
    #[arg(long, requires = "engine")]
    go_mate: bool,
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
    #[command(flatten)]
    failed: FailedArgs,
    /// Also write the suite to FILE as standard EPD, with the player's pm, ce, pv, acd, acn and acs
    #[arg(long, value_name = "FILE")]
    annotate: Option<PathBuf>,
}

impl Args {
    fn limits(&self) -> Limits {
        let is_unlimited = self.depth.is_none() && self.nodes.is_none();
        let movetime = self.movetime.or(is_unlimited.then_some(DEFAULT_MOVETIME));
        Limits { depth: self.depth, movetime, nodes: self.nodes }
    }

    fn baseline(&self) -> anyhow::Result<Option<Baseline>> {
        let load = |path: &PathBuf| {
            SavedRun::load(path).with_context(|| format!("cannot use {} as the baseline", path.display()))
        };
        Ok(self.baseline.as_ref().map(load).transpose()?.map(Baseline::new))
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
    let (mut baseline, resume) = (args.baseline()?, earlier_run(args.resume.as_deref())?);
    let mut team = match Trouble::sort(args.team(watch))? {
        Ok(team) => team,
        Err(fault) => return report_failed_start(&fault),
    };
    team.terms = Terms { early_stop: args.early_stop, go_mate: args.go_mate, ..team.terms };
    let earlier = [args.resume.as_deref(), args.baseline.as_deref()];
    let mut console = Console::open_after(&earlier, "score", &args.output, &args.files)?;
    let mut failed = SuiteFile::open(args.failed.failed.as_deref(), &mut console)?;
    let mut annotated = SuiteFile::open(args.annotate.as_deref(), &mut console)?;
    let (terms, description) = (team.terms.clone(), team.description.clone());
    let mut caveats =
        baseline.as_ref().map(|baseline| baseline.run.caveats("the baseline", "this run", &terms)).unwrap_or_default();
    team.warnings.iter().chain(&caveats).for_each(|warning| console.warn(warning));
    let mut counter = OwnCounter::new(args.backend.config(), watch);
    let mut tally = Tally::new(baseline.is_some());

    console.follow(watch, "records");
    let input = Entries::from_paths(&args.files, args.input.puzzle_options()).into();
    let input = annotated.follow(failed.follow(input, Record::clone), Record::clone);
    let caps = Caps { max_depth: args.max_depth, max_nodes: args.max_nodes };
    let input = refuse_wrong_stats(input, caps, args.backend.config(), watch);
    let request = Request { castling: args.input.castling, caps, resume, baseline: baseline.as_mut() };
    let outcome = score::run(input, team, &mut counter, request, watch, &mut |entry| {
        tally.add(&entry);
        failed.add_if_failed(&entry)?;
        annotated.add(&entry, |record, scored| Some(score::annotated(record, entry.source.id.as_deref(), scored)))?;
        console.entry(&entry)
    });
    if console.conclude(outcome)? {
        if let Some(caveat) = baseline.and_then(|baseline| other_suite(&baseline, &tally)) {
            console.warn(&caveat);
            caveats.push(caveat);
        }
        judge(&tally, args, &mut console);
    }
    if args.resume.is_some() {
        console.note(format_args!("{} of {} results are from the earlier run", tally.resumed, tally.scored()));
    }
    counter.description().inspect(|on| console.note(format_args!("perft records were counted by {on}")));
    let ran = Ran::since(started, description);
    console.note(format_args!("{}, {}; {ran}", terms.player, terms.limits_in_words()));
    annotated.finish(failed.finish(console.finish(&ScoreSummary::new(tally, terms, caveats, ran))?)?)
}

fn other_suite(baseline: &Baseline, tally: &Tally) -> Option<String> {
    let (only_then, only_now) = (baseline.unmet(), tally.scored() - tally.baseline?.compared);
    (only_then > 0 || only_now > 0).then(|| {
        format!(
            "the suites differ: records that only the baseline scored: {only_then}; that only this run did: {only_now}"
        )
    })
}

/// The output is not opened, so not even an empty file is made.
fn report_failed_start(fault: &Fault) -> anyhow::Result<Exit> {
    let mut console = Console::open("score", &OutputArgs { format: Format::Text, output: None }, &[])?;
    console.error(Exit::Fails, fault);
    fault.last_lines.iter().for_each(|line| console.note(format_args!("  | {line}")));
    Ok(Exit::Fails)
}

fn judge(tally: &Tally, args: &Args, console: &mut Console) {
    if tally.scored() == 0 && tally.skipped > 0 {
        console.error(Exit::BadInput, "every record was skipped, so there is no score");
    }
    match tally.baseline.zip(args.max_lost) {
        Some((since, _)) if since.compared == 0 => {
            console.error(
                Exit::BadInput,
                "the baseline has no record in common with this run, so --max-lost checks nothing",
            );
        }
        Some((since, most)) if since.lost > most => {
            console.error(
                Exit::Fails,
                format_args!("{} lost since the baseline, more than --max-lost {most}", since.lost),
            );
        }
        _ => {}
    }
    if let Some(least) = args.min_score.filter(|least| !least.is_met_by(tally)) {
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
