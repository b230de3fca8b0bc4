//! `plyforge bisect`.

use std::time::Instant;

use anyhow::Context;
use plyforge_core::backend::Watch;

use super::engine_args::{PerftEngineArgs, parse_plies};
use crate::backend::Counter;
use crate::chess::Square;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{CountingArgs, InputArgs, OutputArgs};
use crate::jobs::Ran;
use crate::jobs::bisect::{self, Oracle};
use crate::notation::moves;

use crate::diagnosis::{Generator, Question, StatedPosition};
use crate::engine::perft::Client;

const EXAMPLES: &str = "Examples:
  plyforge bisect kiwipete --engine ./my-engine --depth 5
  plyforge bisect --engine 'python3 perft.py' --protocol perftree --depth 4";

/// Find the smallest position where an engine's move generator is wrong
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("engine", |arg| arg.required(true)), mut_arg("jobs", |arg| arg.hide(true)))]
pub struct Args {
    /// A FEN, `startpos`, `kiwipete`, or `position3` to `position6`
    #[arg(default_value = "startpos")]
    position: String,
    /// Compare counts up to this many plies deep
    #[arg(long, short, value_name = "N", value_parser = parse_plies)]
    depth: u8,
    /// Have the engine play these moves first (UCI or SAN)
    #[arg(long)]
    moves: Option<String>,
    #[command(flatten)]
    engine: PerftEngineArgs,
    #[command(flatten)]
    counting: CountingArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let mut console = Console::open("bisect", &args.output, &[])?;
    let game = args.input.game(&args.position, None, &console)?;
    let moves =
        moves::parse_line(&game.position, args.moves.as_deref().unwrap_or_default()).context("cannot play --moves")?;
    let en_passant = args.position.split_whitespace().nth(3).and_then(Square::from_name);
    let question = Question { start: StatedPosition::stated(game.position, en_passant), moves, depth: args.depth };
    let oracle = Oracle::new(Counter::open(&args.counting.config())?);

    let mut client = args.engine.connect(args.input.castling, &mut console, watch)?;
    if !question.moves.is_empty() && client.as_ref().is_some_and(|client| !client.plays_moves()) {
        let instead = "so only the FEN that --moves leads to is checked";
        console.error(Exit::Unchecked, format_args!("the engine cannot be given moves, {instead}"));
    }
    match client.as_mut().map(|client| bisect::run(&question, client, &oracle, watch)) {
        Some(Ok(mut result)) => {
            result.warnings = game.warnings.iter().map(ToString::to_string).collect();
            console.record(&result)?;
        }
        Some(Err(stop)) => console.stopped(&stop),
        None => {}
    }
    let ran = Ran::since(started, oracle.description());
    let summary = args.engine.summary(client.as_ref().map(Client::dialect), ran, &console);
    console.finish(&summary)
}
