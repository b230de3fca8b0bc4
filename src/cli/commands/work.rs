//! `plyforge work`.

use std::io;
use std::path::PathBuf;
use std::time::Instant;

use plyforge_core::backend::Watch;

use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{CountingArgs, OutputArgs};
use crate::jobs::deep::work::{Counted, Event, WorkRequest, Worker};
use crate::jobs::deep::{Folder, Percentage, Range, Selection, Shard};

const EXAMPLES: &str = "Examples:
  plyforge work perft12
  plyforge work perft12 --shard $SLURM_ARRAY_TASK_ID/16 --backend gpu
  plyforge work perft12 --confirm 2% --backend cpu";

/// Count the units of a plan that are not done; several workers may share the folder
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder that `split` wrote
    dir: PathBuf,
    /// Only these units, numbered from 0: such as 7, 0-99 or 100-
    #[arg(long, value_name = "A-B")]
    range: Option<Range>,
    /// Only every Nth unit; K runs from 0 to N-1, or from 1 to N
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Count `all` units, or a sample such as 5%, that no second backend or device has confirmed
    #[arg(long, value_name = "SHARE", num_args = 0..=1, default_missing_value = "all")]
    confirm: Option<Percentage>,
    #[command(flatten)]
    counting: CountingArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let folder = Folder(args.dir.clone());
    let plan = folder.plan()?;
    let mut console = Console::open("work", &args.output, &[folder.plan_file()])?;
    let request = WorkRequest { selection: Selection { range: args.range, shard: args.shard }, confirm: args.confirm };
    let mut worker = Worker::new(&folder, &plan, request, &args.counting.config())?;

    watch.begin_step(worker.fraction_done(), 0.0);
    console.follow(watch, "nodes");
    drive(&mut worker, &mut console, watch, Console::record)?;
    let summary = worker.summary(started);
    if summary.tally.needs_another > 0 {
        let advice = "cannot be confirmed by what counted them; choose another --backend or --adapter";
        console.error(Exit::BadInput, format_args!("{} units {advice}", summary.tally.needs_another));
    }
    console.note(&summary.ran);
    console.finish(&summary)
}

/// Runs `worker` and shows what goes wrong. Returns whether it reached its last unit.
pub fn drive(
    worker: &mut Worker,
    console: &mut Console,
    watch: &Watch,
    mut show: impl FnMut(&mut Console, &Counted) -> io::Result<()>,
) -> io::Result<bool> {
    loop {
        match worker.step(watch) {
            Ok(Some(Event::SetAside(rejected))) => console.warn(format_args!("{rejected}; moved to rejected/")),
            Ok(Some(Event::BadUnit(error))) => console.error(Exit::BadInput, error),
            Ok(Some(Event::NoLocks)) => console.warn(
                "this file system has no locks, so no unit is claimed; give each worker its own --shard or --range",
            ),
            Ok(Some(Event::Counted(counted))) => {
                show(console, &counted)?;
                if counted.conflict {
                    let unit = counted.unit;
                    console.error(
                        Exit::Untrusted,
                        format_args!("unit {unit} has conflicting results; `merge` shows them"),
                    );
                }
            }
            Ok(None) => return Ok(true),
            Err(stop) => {
                console.stopped(&stop);
                return Ok(false);
            }
        }
    }
}
