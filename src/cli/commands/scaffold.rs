//! `plyforge scaffold`.

use std::io::Write;

use crate::cli::exit::Exit;
use crate::engine::scaffold::Language;

const EXAMPLES: &str = "Example:
  plyforge scaffold python > perft.py      # then fill in its four functions
  plyforge verify --engine 'python3 perft.py'";

/// Print a short program that gives your move generator a perft command
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The language of your move generator
    #[arg(ignore_case = true)]
    language: Language,
}

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    std::io::stdout().write_all(args.language.scaffold().as_bytes())?;
    Ok(Exit::Holds)
}
