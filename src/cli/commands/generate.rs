//! `plyforge generate`.

use crate::backend::Watch;
use crate::cli::exit::Exit;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Watch) -> anyhow::Result<Exit> {
    anyhow::bail!("`generate` is not built yet")
}
