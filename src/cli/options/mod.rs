//! Options that several commands share.

mod backend;
mod input;

use std::path::{Path, PathBuf};

use anyhow::Context;
pub use backend::{BackendArgs, CountingArgs};
pub use input::InputArgs;

use crate::chess::MAX_DEPTH;
use crate::jobs::resume::Earlier;
use crate::report::output::Format;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the results
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the results to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// The run that `--resume` names. It may be the output file, so it is read before that is opened.
pub fn earlier_run<T: serde::de::DeserializeOwned>(path: Option<&Path>) -> anyhow::Result<Earlier<T>> {
    let load = |path: &Path| Earlier::load(path).with_context(|| format!("cannot resume from {}", path.display()));
    Ok(path.map(load).transpose()?.unwrap_or_default())
}

pub fn parse_depth(text: &str) -> Result<u8, String> {
    text.parse()
        .ok()
        .filter(|&depth| depth <= MAX_DEPTH)
        .ok_or(format!("a depth is a whole number from 0 to {MAX_DEPTH}"))
}
