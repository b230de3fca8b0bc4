//! The options that say how positions are read.

use anyhow::{Context, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::chess::{CastlingMode, Position};
use crate::cli::console::Console;
use crate::input::{
    FirstMove, Keep, Pattern, PgnPositions, Purpose, ReadOptions, Rename, ScoresFrom, parse_pattern, parse_rename,
};
use crate::notation::uci::CastlingStyle;
use crate::notation::{fen, moves};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// How KQkq is read when the king or the rook is off its standard square
    #[arg(long, default_value = "auto", value_parser = castling_modes())]
    pub castling: CastlingMode,
    /// Warnings about input become errors
    #[arg(long)]
    pub strict: bool,
}

/// The same, for a command that takes files.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Input")]
pub struct FileArgs {
    #[command(flatten)]
    positions: InputArgs,
    /// Which positions of a game are read [default: the last; `score` and `mate` take a set-up position as a puzzle]
    #[arg(long, value_name = "WHICH")]
    pgn_positions: Option<PgnPositions>,
    /// Which fields of a table or of JSON hold what, as in 'fen=pos,bm=the move'; the role `ignore` leaves one out
    #[arg(long, value_name = "ROLE=NAME", value_delimiter = ',', value_parser = parse_rename)]
    columns: Vec<Rename>,
    /// The shape of each line, as in '{fen} {depth} {nodes}', where {_} is any text; repeat it for records of several lines
    #[arg(long = "pattern", value_name = "PATTERN", value_parser = parse_pattern, allow_hyphen_values = true)]
    patterns: Vec<Pattern>,
    /// Whose move begins the line of a puzzle [default: as the file's mates, results and lengths show]
    #[arg(long, value_name = "WHO")]
    first_move: Option<FirstMove>,
    /// Whom a positive mate or evaluation favours [default: as the file shows]
    #[arg(long, value_name = "WHO")]
    scores_from: Option<ScoresFrom>,
    /// Carry these columns, members, operations or tags into JSON, CSV and Parquet; `all` is each of them
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = clap::builder::NonEmptyStringValueParser::new())]
    keep: Vec<String>,
}

impl std::ops::Deref for FileArgs {
    type Target = InputArgs;

    fn deref(&self) -> &InputArgs {
        &self.positions
    }
}

impl FileArgs {
    pub fn read_options(&self) -> ReadOptions {
        self.options_for(Purpose::Counting)
    }

    /// For the commands that solve puzzles.
    pub fn puzzle_options(&self) -> ReadOptions {
        self.options_for(Purpose::Solving)
    }

    pub fn options_for(&self, purpose: Purpose) -> ReadOptions {
        let (all, names): (Vec<_>, _) =
            self.keep.iter().map(|name| name.trim().to_owned()).partition(|name| name == "all");
        ReadOptions {
            castling: self.castling,
            strict: self.strict,
            pgn_positions: self.pgn_positions,
            purpose,
            columns: self.columns.clone(),
            patterns: self.patterns.clone(),
            first_move: self.first_move,
            scores_from: self.scores_from,
            keep: Keep { all: !all.is_empty(), names },
        }
    }
}

/// A position from the command line, and the game that led to it.
pub struct Game {
    /// The position after the last move.
    pub position: Position,
    /// The positions before it, oldest first.
    pub history: Vec<Position>,
    pub style: CastlingStyle,
    pub warnings: Vec<crate::notation::Diagnostic>,
}

impl InputArgs {
    /// Reads POSITION and plays `--moves` in it. Warnings go to the console.
    pub fn game(&self, position: &str, moves: Option<&str>, console: &Console) -> anyhow::Result<Game> {
        self.quiet_game(position, moves).inspect(|game| game.warnings.iter().for_each(|warning| console.warn(warning)))
    }

    /// The same, for a caller that shows the warnings itself.
    pub fn quiet_game(&self, position: &str, moves: Option<&str>) -> anyhow::Result<Game> {
        let is_number = !position.is_empty() && position.bytes().all(|byte| byte.is_ascii_digit());
        let name = if is_number { format!("chess960:{position}") } else { position.to_owned() };
        let (start, warnings) =
            fen::parse(&name, self.castling).with_context(|| format!("cannot read '{position}'"))?;
        if let Some(warning) = warnings.first().filter(|_| self.strict) {
            bail!("{warning} (an error under --strict)");
        }
        let mut game =
            Game { position: start, history: Vec::new(), style: CastlingStyle::of(&start, self.castling), warnings };
        for played in moves::parse_line(&start, moves.unwrap_or_default()).context("cannot play --moves")? {
            game.history.push(game.position);
            game.position = game.position.after(played);
        }
        Ok(game)
    }
}

fn castling_modes() -> impl TypedValueParser<Value = CastlingMode> {
    let modes = PossibleValuesParser::new([
        PossibleValue::new("auto").help("As Chess960, with a warning"),
        PossibleValue::new("standard").help("The right is dropped, with a warning"),
        PossibleValue::new("chess960")
            .help("As the outermost rook on that side (X-FEN); castling is written king-takes-rook"),
    ]);
    modes.map(|name| match name.as_str() {
        "standard" => CastlingMode::Standard,
        "chess960" => CastlingMode::Chess960,
        _ => CastlingMode::Auto,
    })
}
