//! `plyforge uci`.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;

use plyforge_core::backend::Watch;

use crate::backend::{Config, Counter};
use crate::cli::exit::Exit;
use crate::cli::options::{CountingArgs, MAX_THREADS};
use crate::diagnosis::Oracle as _;
use crate::engine::server::{self, Resources};
use crate::jobs::bisect::Oracle;

/// Stockfish's own limit.
const MOST_MEBIBYTES: u64 = 1 << 25;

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
    let config = args.counting.config();
    let mut in_use =
        Resources { threads: config.thread_count() as u64, mebibytes: (config.host_memory() >> 20).max(1) };
    let (at_first, most) =
        (in_use, Resources { threads: MAX_THREADS as u64, mebibytes: MOST_MEBIBYTES.max(in_use.mebibytes) });
    let mut oracle = Oracle::new(Counter::open(&config)?);
    let count = |positions: &[_], depth, wanted: Resources| {
        if wanted != in_use {
            let threads = NonZeroUsize::new(wanted.threads as usize);
            let memory =
                if wanted.mebibytes == at_first.mebibytes { config.memory } else { Some(wanted.mebibytes << 20) };
            (oracle, in_use) = (Oracle::new(Counter::open(&Config { threads, memory, ..config.clone() })?), wanted);
        }
        oracle.count(positions, depth, watch)
    };
    let refused = server::serve(io::stdin().lock(), BufWriter::new(io::stdout().lock()), (at_first, most), count)??;
    let _ = writeln!(io::stderr(), "{}", oracle.description());
    Ok(if refused == 0 { Exit::Holds } else { Exit::BadInput })
}
