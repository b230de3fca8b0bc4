//! `plyforge completions` and `plyforge man`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;

use crate::cli::Cli;
use crate::cli::exit::Exit;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyforge completions bash > ~/.local/share/bash-completion/completions/plyforge")]
pub struct CompletionsArgs {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyforge man --dir ~/.local/share/man/man1")]
pub struct ManArgs {
    /// Write plyforge.1 and a page for each command into DIR
    #[arg(long)]
    dir: Option<PathBuf>,
}

pub fn completions(args: &CompletionsArgs) -> anyhow::Result<Exit> {
    // The generator panics on a write error, so it never gets the pipe itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "plyforge", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Exit::Holds)
}

pub fn man(args: &ManArgs) -> anyhow::Result<Exit> {
    match &args.dir {
        Some(dir) => std::fs::create_dir_all(dir)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), dir))
            .with_context(|| format!("cannot write to {}", dir.display()))?,
        None => clap_mangen::Man::new(Cli::command()).render(&mut std::io::stdout())?,
    }
    Ok(Exit::Holds)
}
