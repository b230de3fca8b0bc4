//! `plyforge score`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use clap::value_parser;
use plyforge_core::backend::Watch;

use super::engine_args::EngineArgs;
use super::gate::GateArgs;
use super::players::LimitArgs;
use super::verify::parse_nodes;
use crate::cli::claims::Accountant;
use crate::cli::console::{Console, EarlierRuns};
use crate::cli::exit::Exit;
use crate::cli::options::{
    BackendArgs, ClaimArgs, FileArgs, OutputArgs, asked, earlier_run, parse_depth, warn_of_damage,
};
use crate::cli::suites::{FailedArgs, SuiteFile};
use crate::input::{ClaimKind, Entries, Record};
use crate::jobs::Ran;
use crate::jobs::resume::outdates;
use crate::jobs::score::{self, Baseline, OwnCounter, Request, SavedRun, ScoreSummary, Scored, Tally, Terms};
use crate::jobs::verify::{Caps, refuse_wrong_stats};
use crate::report::output::Role;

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
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    gate: GateArgs,
    /// Show what was gained and lost since this JSON output of an earlier run
    #[arg(long, value_name = "RUN.json")]
    baseline: Option<PathBuf>,
    /// End a search once a right move has stood for N iterations
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    early_stop: Option<u32>,
    /// Ask the engine `go mate N`, within the other limits, where a record claims a mate in N
    #[arg(long, requires = "engine")]
    go_mate: bool,
    /// Keep the results in this JSON output of an earlier run; it may be the --output file
    #[arg(long, value_name = "RUN.json")]
    resume: Option<PathBuf>,
    /// Print the totals, and no line for each record
    #[arg(long, conflicts_with = "format")]
    summary: bool,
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
    #[command(flatten)]
    claims: ClaimArgs,
}

impl Args {
    fn baseline(&self) -> anyhow::Result<Option<Baseline>> {
        let load = |path: &PathBuf| {
            SavedRun::load(path).with_context(|| format!("cannot use {} as the baseline", path.display()))
        };
        Ok(self.baseline.as_ref().map(load).transpose()?.map(Baseline::new))
    }

    fn console(&self) -> anyhow::Result<Console> {
        let baseline = if self.gate.is_set() { Role::Gating } else { Role::Resumed };
        let runs = &[(self.baseline.as_deref(), baseline), (self.resume.as_deref(), Role::Resumed)];
        let earlier = EarlierRuns { runs, outdates: outdates::<Scored> };
        let mut console = Console::open_after(Some(earlier), "score", &self.output, &self.files)?;
        console.accountant =
            Accountant::new(&[ClaimKind::Play, ClaimKind::Count], Some("move, mate or count to score"));
        console.is_brief = self.summary;
        Ok(console)
    }
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let (mut baseline, resume) = (args.baseline()?, earlier_run(args.resume.as_deref())?);
    let inputs = Vec::from_iter(args.files.iter().chain(&args.baseline).chain(&args.resume).cloned());
    let team = args.limits.recruit(&args.engine, args.backend.config(), (&inputs, &args.output), watch)?;
    let Some(mut team) = team else { return Ok(Exit::Fails) };
    let mut console = args.console()?;
    warn_of_damage(&resume, &console);
    let mut failed = args.failed.open(&mut console)?;
    let mut annotated = SuiteFile::open(args.annotate.as_deref(), "--annotate", &mut console)?;
    let asked = asked(&args.backend.config());
    team.terms = Terms { early_stop: args.early_stop, go_mate: args.go_mate, asked, ..team.terms };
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
    let request = Request {
        castling: args.input.castling,
        caps,
        needs_claims: args.gate.is_set(),
        resume,
        baseline: baseline.as_mut(),
    };
    let outcome = score::run(input, team, &mut counter, request, watch, &mut |entry| {
        tally.add(&entry);
        failed.add_if_failed(&entry)?;
        annotated.add(&entry, |record, scored| Some(score::annotated(record, entry.source.id.as_deref(), scored)))?;
        console.entry(&entry)
    });
    if console.conclude(outcome)? {
        if let Some(caveat) = baseline.as_ref().and_then(|baseline| other_suite(baseline, &tally)) {
            console.warn(&caveat);
            caveats.push(caveat);
        }
        args.gate.judge(&tally, baseline.as_ref(), &mut console);
        console.close_account(&args.claims);
    }
    if args.resume.is_some() {
        console.note(format_args!("{} of {} results are from the earlier run", tally.resumed, tally.scored()));
    }
    counter.description().inspect(|on| console.note(format_args!("perft records were counted by {on}")));
    let ran = Ran::since(started, description);
    console.note(format_args!("{}, {}; {ran}", terms.player, terms.limits_in_words()));
    failed.finish(&console).and(annotated.finish(&console))?;
    console.finish(&ScoreSummary::new(tally, terms, caveats, ran))
}

fn other_suite(baseline: &Baseline, tally: &Tally) -> Option<String> {
    let (only_then, only_now) = (baseline.unscored(), tally.scored() - tally.baseline?.compared);
    (only_then > 0 || only_now > 0).then(|| {
        format!(
            "the suites differ: records that only the baseline scored: {only_then}; that only this run did: {only_now}"
        )
    })
}
