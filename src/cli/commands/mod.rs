//! One module for each command: its arguments, and joining its job to the console.

mod analyze;
mod bench;
mod bisect;
mod checkpoint;
mod compare;
mod conform;
mod devices;
mod engine_args;
mod estimate;
mod gate;
mod generate;
mod lint;
mod manual;
mod mate;
mod merge;
mod perft;
mod players;
mod scaffold;
mod score;
mod split;
mod uci;
mod verify;
mod verify_engine;
mod work;

use plyforge_core::backend::Watch;

use super::exit::Exit;

/// Each command's help text stands on its arguments.
#[derive(clap::Subcommand)]
pub enum Command {
    Perft(perft::Args),
    Estimate(estimate::Args),
    Verify(verify::Args),
    Generate(generate::Args),
    Lint(lint::Args),
    Analyze(analyze::Args),
    Mate(mate::Args),
    Score(score::Args),
    Compare(compare::Args),
    Bisect(bisect::Args),
    Conform(conform::Args),
    Scaffold(scaffold::Args),
    Uci(uci::Args),
    Bench(bench::Args),
    Devices(devices::Args),
    Split(split::Args),
    Work(work::Args),
    Merge(merge::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

impl Command {
    /// `uci` waits for input and has nothing to save, so a signal may simply end it.
    pub fn handles_interrupts(&self) -> bool {
        !matches!(self, Command::Uci(_))
    }

    pub fn run(&self, watch: &Watch) -> anyhow::Result<Exit> {
        match self {
            Command::Perft(args @ perft::Args { checkpoint: Some(dir), .. }) => checkpoint::run(args, dir, watch),
            Command::Perft(args) => perft::run(args, watch),
            Command::Estimate(args) => estimate::run(args, watch),
            Command::Verify(args) if args.engine.engine.common.engine.is_some() => verify_engine::run(args, watch),
            Command::Verify(args) => verify::run(args, watch),
            Command::Generate(args) => generate::run(args, watch),
            Command::Lint(args) => lint::run(args, watch),
            Command::Analyze(args) => analyze::run(args, watch),
            Command::Mate(args) => mate::run(args, watch),
            Command::Score(args) => score::run(args, watch),
            Command::Compare(args) => compare::run(args, watch),
            Command::Bisect(args) => bisect::run(args, watch),
            Command::Conform(args) => conform::run(args, watch),
            Command::Scaffold(args) => scaffold::run(args),
            Command::Uci(args) => uci::run(args, watch),
            Command::Bench(args) => bench::run(args, watch),
            Command::Devices(args) => devices::run(args, watch),
            Command::Split(args) => split::run(args, watch),
            Command::Work(args) => work::run(args, watch),
            Command::Merge(args) => merge::run(args, watch),
            Command::Completions(args) => manual::completions(args),
            Command::Man(args) => manual::man(args),
        }
    }
}
