//! `plyforge verify --engine`.

use super::engine_args::EngineArgs;
use crate::backend::Watch;
use crate::cli::exit::Exit;

/// The options of `verify` that only matter with an engine.
#[derive(clap::Args)]
pub struct EngineCheckArgs {
    #[command(flatten)]
    pub engine: EngineArgs,
}

impl EngineCheckArgs {
    pub fn is_requested(&self) -> bool {
        self.engine.engine.is_some()
    }
}

pub fn run(_: &super::verify::Args, _: &Watch) -> anyhow::Result<Exit> {
    anyhow::bail!("`verify --engine` is not built yet")
}
