//! `plyforge conform`.

use std::time::Instant;

use anyhow::Context;
use plyforge_core::backend::Watch;

use super::engine_args::EngineArgs;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{ClaimArgs, OutputArgs};
use crate::jobs::conform::{self, ConformSummary};
use crate::jobs::pipeline::Halt;
use crate::report::output::counted;

/// Check that a UCI engine keeps the protocol, as scoring and tournaments need
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyforge conform --engine ./my-engine")]
#[command(mut_arg("engine", |arg| arg.required(true)), mut_arg("jobs", |arg| arg.hide(true)))]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    claims: ClaimArgs,
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let (started, mut summary) = (Instant::now(), ConformSummary::default());
    let mut console = Console::open("conform", &args.output, &[])?;
    let launch = args.engine.launch(&mut console)?.context("--engine is needed")?;
    let outcome = conform::run::<Halt>(&launch, watch, |result| {
        summary.tally.add(Some(result.status));
        Ok(console.record(&result)?)
    });
    if console.conclude(outcome.map(|name| summary.engine = name))? && summary.tally.skipped > 0 {
        console.accountant.falls_short(format!("{} could not be made", counted(summary.tally.skipped, "check")));
        console.close_account(&args.claims);
    }
    console.finish(&ConformSummary { seconds: started.elapsed().as_secs_f64(), ..summary })
}
