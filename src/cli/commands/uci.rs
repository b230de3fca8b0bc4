//! `plyforge uci`.

use std::io::{self, BufWriter, Write};

use crate::backend::{Counter, Watch};
use crate::cli::exit::Exit;
use crate::cli::options::CountingArgs;
use crate::diagnosis::Oracle as _;
use crate::engine::server;
use crate::jobs::bisect::Oracle;

const EXAMPLES: &str = "Example:
  printf 'position startpos moves e2e4\\ngo perft 5\\n' | plyforge uci";

/// Be a UCI engine that answers `go perft N` as Stockfish does
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    counting: CountingArgs,
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let oracle = Oracle::new(Counter::open(&args.counting.config())?);
    let count = |positions: &[_], depth| oracle.count(positions, depth, watch);
    let refused = server::serve(io::stdin().lock(), BufWriter::new(io::stdout().lock()), count)??;
    let _ = writeln!(io::stderr(), "{}", oracle.description());
    Ok(if refused == 0 { Exit::Holds } else { Exit::BadInput })
}
