//! The options for the disk space that levels take when memory ends.

use std::path::PathBuf;
use std::sync::Arc;

use indicatif::BinaryBytes;

use crate::backend::{LimitCause, Scratch, ScratchEvent};
use crate::cli::progress;
use crate::report::output::{Diagnostics, printable};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Backend")]
pub struct ScratchArgs {
    /// Where positions go that do not fit in --memory [default: your cache folder]
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
    /// The cap on that disk space, such as 50G; 0 for no disk [default: half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_limit)]
    scratch_limit: Option<u64>,
}

impl ScratchArgs {
    pub fn scratch(&self) -> Arc<Scratch> {
        Arc::new(Scratch::new(self.scratch.clone(), self.scratch_limit, tell))
    }
}

fn parse_limit(text: &str) -> Result<u64, &'static str> {
    parse_size::Config::new().with_binary().parse_size(text.trim()).map_err(|_| "expected a size such as 50G, or 0")
}

fn tell(event: ScratchEvent) {
    const COST: &str = "fewer positions are merged, which costs time and changes no count";
    progress::say(&match event {
        ScratchEvent::InUse { folder, limit } => {
            let place = format!("in {}, within a --scratch-limit of {}", folder.display(), BinaryBytes(limit));
            format!("positions that do not fit in --memory go to disk {}\n", printable(&place))
        }
        ScratchEvent::LimitReached { limit, cause } => {
            let limit = BinaryBytes(limit);
            let limit = match cause {
                LimitCause::Given => format!("the --scratch-limit of {limit}"),
                LimitCause::FreeSpace { folder } => {
                    format!("half of the free space in the scratch folder {}", folder.display())
                }
                LimitCause::FileSize => format!("the largest file that `ulimit -f` allows, {limit},"),
            };
            Diagnostics::warning(&format!("{limit} is too little; {COST}"))
        }
        ScratchEvent::Failed { folder, error } => {
            Diagnostics::warning(&format!("cannot write to the scratch folder {}: {error}; {COST}", folder.display()))
        }
    });
}
