//! The options that name one tree.

use super::input::{Game, InputArgs};
use super::parse_depth;
use crate::cli::console::Console;

#[derive(clap::Args)]
pub struct PositionArgs {
    /// A FEN, `startpos`, `kiwipete`, `position3` to `position6`, or `chess960:N` with N from 0 to 959
    #[arg(default_value = "startpos")]
    position: String,
    /// Play these moves first (UCI or SAN)
    #[arg(long)]
    moves: Option<String>,
}

impl PositionArgs {
    pub fn game(&self, input: &InputArgs, console: &Console) -> anyhow::Result<Game> {
        input.game(&self.position, self.moves.as_deref(), console)
    }
}

#[derive(clap::Args)]
pub struct TreeArgs {
    /// The length of the sequences, in plies
    #[arg(long, short, value_name = "N", value_parser = parse_depth)]
    pub depth: u8,
    #[command(flatten)]
    pub root: PositionArgs,
}
