//! `plyforge compare`.

use std::path::PathBuf;

use anyhow::Context;
use plyforge_core::backend::Watch;

use crate::cli::claims::Accountant;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{ClaimArgs, OutputArgs};
use crate::input::ClaimKind;
use crate::jobs::compare;
use crate::jobs::score::SavedRun;
use crate::report::compare::svg;

const EXAMPLES: &str = "Examples:
  plyforge score wac.epd --engine ./before --nodes 1e5 --format json --output before.json
  plyforge score wac.epd --engine ./after --nodes 1e5 --format json --output after.json
  plyforge compare before.json after.json --svg solved.svg";

/// Set saved runs of `score` side by side, and say whether they differ by more than chance
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What `score --format json` wrote; the others are compared with the first
    #[arg(value_name = "RUN.json", required = true, num_args = 2..)]
    runs: Vec<PathBuf>,
    /// Also plot solved records against time
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    claims: ClaimArgs,
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let load = |path: &PathBuf| {
        watch.check()?;
        Ok((
            path.display().to_string(),
            SavedRun::load(path).with_context(|| format!("cannot compare {}", path.display()))?,
        ))
    };
    let runs = args.runs.iter().map(load).collect::<anyhow::Result<Vec<_>>>()?;
    let summary = compare::run(&runs)
        .context("the runs have no record in common: no position with the same claims is in all of them")?;
    let mut console = Console::open("compare", &args.output, &args.runs)?;
    let chart = console.open_page(args.svg.as_deref(), "compare --svg")?;
    summary.warnings.iter().for_each(|warning| console.warn(warning));
    console.accountant = Accountant::new(&[ClaimKind::Play], None);
    console.accountant.enter(summary.account);
    if runs.iter().any(|(_, run)| !run.is_complete) {
        console.accountant.falls_short("a run that was not finished may lack records".to_owned());
    }
    console.close_account(&args.claims);
    if let Some(chart) = chart {
        console.write_page(chart, svg(&summary)?)?;
    }
    summary.standings.iter().try_for_each(|standing| console.record(standing))?;
    console.finish(&summary)
}
