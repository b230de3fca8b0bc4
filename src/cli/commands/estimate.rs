//! `plyforge estimate`.

use std::time::{Duration, Instant};

use plyforge_core::backend::Watch;

use super::engine_args::parse_seconds;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{BackendArgs, InputArgs, OutputArgs, TreeArgs};
use crate::jobs::Ran;
use crate::jobs::estimate::{Effort, EstimateResult, EstimateSummary, Estimator, Request};
use crate::notation::fen;

const EXAMPLES: &str = "Examples:
  plyforge estimate --depth 13
  plyforge estimate kiwipete --depth 20 --samples 1e6 --seed 7";

/// Estimate a count that is too deep to make, from random walks on the CPU
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    tree: TreeArgs,
    /// Take samples for this long
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_seconds)]
    seconds: Duration,
    /// Take this many samples, however long they need
    #[arg(long, value_name = "N", value_parser = parse_samples, conflicts_with = "seconds")]
    samples: Option<u64>,
    /// With --samples, the same seed gives the same result
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    backend: BackendArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn parse_samples(text: &str) -> Result<u64, &'static str> {
    let samples = text.parse::<f64>().ok().filter(|samples| samples.fract() == 0.0 && (2.0..=1e15).contains(samples));
    samples.map(|samples| samples as u64).ok_or("expected a whole number from 2 to 1e15, such as 50000 or 1e6")
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let estimator = Estimator::open(&args.backend.config())?;
    let mut console = Console::open("estimate", &args.output, &[])?;
    let game = args.tree.root.game(&args.input, &console)?;
    let effort = args.samples.map_or(Effort::Time(args.seconds), Effort::Samples);
    let request = Request { position: game.position, depth: args.tree.depth, effort, seed: args.seed };

    console.follow(watch, "samples");
    let outcome = estimator.run(&request, watch);
    if let Ok(estimate) = outcome {
        estimate.warning().iter().for_each(|warning| console.warn(warning));
        let warnings =
            game.warnings.iter().map(ToString::to_string).chain(estimate.warning().map(String::from)).collect();
        let fen = fen::write(&game.position);
        console.record(&EstimateResult { fen, depth: args.tree.depth, estimate, seed: args.seed, warnings })?;
    }
    if let Err(stop) = outcome.and_then(|_| watch.check()) {
        console.stopped(&stop);
    }
    let ran = Ran::since(started, estimator.description());
    console.note(&ran);
    console.finish(&EstimateSummary { ran })
}
