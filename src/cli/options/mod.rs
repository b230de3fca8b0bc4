//! Options that several commands share.

mod backend;
mod input;
mod scratch;
mod tree;

use std::path::Path;

use anyhow::Context;
pub use backend::{BackendArgs, CountingArgs};
pub use input::{FileArgs, InputArgs};
pub use scratch::ScratchArgs;
pub use tree::TreeArgs;

pub use super::console::OutputArgs;
use crate::chess::MAX_DEPTH;
use crate::jobs::resume::Earlier;

/// The run that `--resume` names.
pub fn earlier_run(path: Option<&Path>) -> anyhow::Result<Earlier> {
    let load = |path: &Path| Earlier::open(path).with_context(|| format!("cannot resume from {}", path.display()));
    Ok(path.map(load).transpose()?.unwrap_or_default())
}

pub fn parse_depth(text: &str) -> Result<u8, String> {
    text.parse()
        .ok()
        .filter(|&depth| depth <= MAX_DEPTH)
        .ok_or(format!("a depth is a whole number from 0 to {MAX_DEPTH}"))
}
