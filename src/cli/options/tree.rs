//! The options that name one tree.

use super::input::{Game, InputArgs};
use super::parse_depth;
use crate::chess::CastlingMode;
use crate::cli::console::Console;
use crate::notation::fen;

#[derive(clap::Args)]
pub struct PositionArgs {
    /// A FEN, `startpos`, `kiwipete`, `position3` to `position6`, or `chess960:N` with N from 0 to 959
    #[arg(default_value = "startpos", value_parser = refuse_file)]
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

fn refuse_file(text: &str) -> Result<String, &'static str> {
    if std::path::Path::new(text).is_file() && fen::parse(text, CastlingMode::Auto).is_err() {
        return Err(
            "it is a file; `plyforge generate` counts a file's positions, and `plyforge verify` checks its counts",
        );
    }
    Ok(text.to_owned())
}
