//! The command line: arguments, progress bars and exit status.

mod claims;
mod commands;
mod console;
mod exit;
mod help;
mod options;
mod progress;
mod suites;
mod verbose;

use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{CommandFactory, FromArgMatches, Parser};
use plyforge_core::backend::Watch;

use crate::report::output::printable;
use exit::Exit;

/// Chess perft and analysis in bulk, on the GPU or the CPU, cross-checked
#[derive(Parser)]
#[command(name = "plyforge", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Say on standard error what counts, how, and the figures behind each choice
    #[arg(short, long, global = true, display_order = 900)]
    verbose: bool,
}

const EXAMPLES: &str = "Examples:
  plyforge perft kiwipete --depth 6
  plyforge verify perftsuite.epd
  plyforge verify --engine ./my-engine";

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // The shells of Windows leave wildcards to the program.
    let matches = help::grouped(Cli::command()).get_matches_from(wild::args_os());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if cli.verbose {
        verbose::show();
    }
    let watch = Watch::default();
    if cli.command.handles_interrupts() {
        interrupt_on_signal(watch.clone());
    }
    let exit = cli.command.run(&watch).unwrap_or_else(|error| {
        let exit = Exit::of_error(&error);
        if exit != Exit::ClosedPipe {
            let _ = writeln!(anstream::stderr(), "error: {}", printable(&format!("{error:#}")));
        }
        exit
    });
    ExitCode::from(if watch.is_interrupted() { Exit::Interrupted } else { exit }.status())
}

/// The first signal lets the job write what it has; the second ends the process at once.
fn interrupt_on_signal(watch: Watch) {
    // `timeout` signals the process and then its group, which is one request and not two.
    const ECHO: Duration = Duration::from_millis(250);
    let mut first: Option<Instant> = None;
    // Without a handler a signal still ends the process, so a failure here is not fatal.
    let _ = ctrlc::set_handler(move || {
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            crate::engine::process::kill_all();
            std::process::exit(Exit::Interrupted.status().into());
        }
        watch.interrupt();
    });
}
