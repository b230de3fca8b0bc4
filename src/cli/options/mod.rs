//! Options that several commands share.

mod backend;
mod input;
mod scratch;
mod tree;

use std::path::Path;

use anyhow::Context;
pub use backend::{BackendArgs, CountingArgs, MAX_THREADS};
use clap::ValueEnum;
pub use input::{FileArgs, InputArgs};
use plyforge_core::backend::cpu::simd::SIMD_VARIABLE;
pub use scratch::ScratchArgs;
pub use tree::{PositionArgs, TreeArgs};

pub use super::claims::ClaimArgs;
use super::console::Console;
pub use super::console::OutputArgs;
use crate::backend::Config;
use crate::chess::MAX_DEPTH;
use crate::jobs::resume::Earlier;

/// The run that `--resume` names.
pub fn earlier_run(path: Option<&Path>) -> anyhow::Result<Earlier> {
    let load = |path: &Path| Earlier::open(path).with_context(|| format!("cannot resume from {}", path.display()));
    Ok(path.map(load).transpose()?.unwrap_or_default())
}

/// Says what the run that is resumed has lost.
pub fn warn_of_damage(earlier: &Earlier, console: &Console) {
    if earlier.damaged > 0 {
        console.warn(format_args!("damaged lines of the earlier run, which are not used: {}", earlier.damaged));
    }
}

/// What the user has said about how to count and check, in a form that a stored result is keyed by.
pub fn asked(config: &Config) -> Option<String> {
    fn choice<T: ValueEnum + Default + PartialEq>(option: &str, value: T) -> Option<String> {
        let name = value.to_possible_value().filter(|_| value != T::default())?;
        Some(format!("--{option} {}", name.get_name()))
    }
    let options = [
        std::env::var(SIMD_VARIABLE).ok().map(|set| format!("{SIMD_VARIABLE}={set}")),
        choice("backend", config.backend),
        config.adapter.as_ref().map(|adapter| format!("--adapter {adapter}")),
        choice("kernel", config.kernel),
        (!config.merge).then(|| "--no-merge".to_owned()),
        choice("cross-check", config.cross_check),
    ];
    options.into_iter().flatten().reduce(|all, next| format!("{all} {next}"))
}

pub fn parse_depth(text: &str) -> Result<u8, String> {
    text.parse()
        .ok()
        .filter(|&depth| depth <= MAX_DEPTH)
        .ok_or(format!("a depth is a whole number from 0 to {MAX_DEPTH}"))
}
