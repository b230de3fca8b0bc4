//! `plyforge devices`.

use crate::backend::Watch;
use crate::cli::exit::Exit;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Watch) -> anyhow::Result<Exit> {
    anyhow::bail!("`devices` is not built yet")
}
