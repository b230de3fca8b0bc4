//! `plyforge lint`.

use std::path::PathBuf;
use std::sync::Arc;

use plyforge_core::backend::Watch;

use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{FileArgs, OutputArgs};
use crate::input::{Entries, Purpose, Reading};
use crate::jobs::lint::{self, LintSummary};
use crate::report::output::{Detail, Format};

const EXAMPLES: &str = "Examples:
  plyforge lint wac.epd perftsuite.epd.gz
  plyforge lint --normalize puzzles.csv --output puzzles.epd";

/// Report what is irregular in files, or write them again as clean EPD
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files in any dialect; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write each record that can be read as a line of clean EPD
    #[arg(long)]
    normalize: bool,
    /// Show every warning, instead of the first few of each kind and where the others are
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    // A clean suite is not an earlier report, and a later report must not replace it.
    let command = if args.normalize && args.output.format == Format::Text { "lint --normalize" } else { "lint" };
    let mut console = Console::open(command, &args.output, &args.files)?;
    console.show(if args.all { Detail::Everything } else { Detail::Excerpts });
    console.follow(watch, "records");
    let input = Entries::from_paths(&args.files, args.input.options_for(Purpose::Linting)).into();
    let mut summary = LintSummary { normalize: args.normalize, ..LintSummary::default() };
    let mut file: Option<(Arc<str>, Arc<Reading>)> = None;
    let outcome = lint::run(input, args.normalize, watch, &mut |entry| {
        summary.add(&entry);
        if let Some(ended) = file.take_if(|(name, _)| !Arc::ptr_eq(name, &entry.source.file)) {
            list_fields(ended, &console);
        }
        if let Some(reading) = &entry.source.reading {
            file = Some((entry.source.file.clone(), reading.clone()));
        }
        console.entry(&entry)
    });
    if let Some(last) = file {
        list_fields(last, &console);
    }
    console.conclude(outcome)?;
    if args.normalize {
        console.note(&summary);
    }
    console.finish(&summary)
}

fn list_fields((file, reading): (Arc<str>, Arc<Reading>), console: &Console) {
    for (is_used, heading) in [(true, "fields used"), (false, "fields not used")] {
        let names = reading.fields.names(is_used);
        if !names.is_empty() {
            console.note(format_args!("{file}: {heading}: {}", names.join(", ")));
        }
    }
}
