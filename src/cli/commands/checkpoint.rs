//! `plyforge perft --checkpoint`.

use std::path::Path;

use crate::backend::Watch;
use crate::cli::exit::Exit;

pub fn run(_: &super::perft::Args, _dir: &Path, _: &Watch) -> anyhow::Result<Exit> {
    anyhow::bail!("`perft --checkpoint` is not built yet")
}
