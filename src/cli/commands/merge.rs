//! `plyforge merge`.

use std::path::PathBuf;
use std::time::Instant;

use plyforge_core::backend::{Stop, Watch};

use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::OutputArgs;
use crate::jobs::deep::merge::{self, Merged};
use crate::jobs::deep::{Folder, Percentage};
use crate::jobs::perft::PerftResult;
use crate::report::deep::{provenance_note, unit_list};
use crate::report::perft::Table;

const EXAMPLES: &str = "Examples:
  plyforge merge perft12
  plyforge merge perft12 --confirm 2% --format json";

/// Add up the results of a plan's units, and give the divide
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder that `split` wrote
    dir: PathBuf,
    /// Require that a second backend or device confirmed `all` units, or a share such as 5%
    #[arg(long, value_name = "SHARE", num_args = 0..=1, default_missing_value = "all")]
    confirm: Option<Percentage>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args, _: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let folder = Folder(args.dir.clone());
    let plan = folder.plan()?;
    let console = Console::open("merge", &args.output, &[folder.plan_file()])?;
    report(merge::run(&folder, &plan, args.confirm, started)?, Vec::new(), console)
}

/// Gives the total, or every objection to one. `results` are those of earlier plies, for a table.
pub fn report(
    Merged { total, summary }: Merged,
    mut results: Vec<PerftResult>,
    mut console: Console,
) -> anyhow::Result<Exit> {
    console.begin();
    for rejected in &summary.rejected {
        console.error(Exit::BadInput, format_args!("{rejected}; `plyforge work` sets it aside"));
    }
    for conflict in &summary.conflicts {
        console.error(Exit::Untrusted, format_args!("{conflict}; remove them and count the unit again"));
    }
    let lacking = [("missing", &summary.missing, "work"), ("unconfirmed", &summary.unconfirmed, "work --confirm")];
    for (what, units, command) in lacking.into_iter().filter(|(_, units, _)| !units.is_empty()) {
        console.error(
            Exit::BadInput,
            format_args!("{what} units: {}; `plyforge {command}` counts them", unit_list(units)),
        );
    }
    match total {
        Some(total) => {
            results.push(total);
            super::perft::record_all(&results, &mut console)?;
        }
        None => console.stopped(&Stop::Usage("there is no total yet".to_owned())),
    }
    console.note(provenance_note(&summary));
    console.finish(&Table { results: &results, summary })
}
