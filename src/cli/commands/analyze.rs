//! `plyforge analyze`, and the operands that it shares with `mate`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::bail;
use plyforge_core::backend::Watch;

use crate::chess::Position;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{BackendArgs, FileArgs, OutputArgs};
use crate::input::{Claims, Entries, Entry, ReadOptions, Record, Source};
use crate::jobs::Ran;
use crate::jobs::analyze::{self, AnalyzeSummary, Request, Tally};
use crate::jobs::pipeline::Input;
use crate::notation::named;
use crate::search::facts::Finder;

const EXAMPLES: &str = "Examples:
  plyforge analyze positions.epd --format json
  plyforge analyze kiwipete --list-moves
  plyforge analyze --moves 'Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8'";

/// Give the facts about each position: moves, checks, pins, material and the state of the game
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    positions: PositionArgs,
    /// List the legal moves, besides counting them
    #[arg(long)]
    list_moves: bool,
    #[command(flatten)]
    backend: BackendArgs,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// Files, or one position.
#[derive(clap::Args)]
pub struct PositionArgs {
    /// Files of positions (`-` is standard input), or one position: a FEN, or a name such as `kiwipete`
    #[arg(value_name = "FILE", required_unless_present = "moves")]
    pub files: Vec<PathBuf>,
    /// Play these moves (UCI or SAN) in the one position, which is `startpos` if none is given
    #[arg(long)]
    moves: Option<String>,
}

impl PositionArgs {
    /// The records and, for one position, where its game began.
    pub fn open(&self, input: &FileArgs, options: ReadOptions) -> anyhow::Result<(Input, Option<Position>)> {
        let Some(text) = self.position() else {
            if self.moves.is_some() {
                bail!("--moves needs one position, a FEN or a name, in place of files");
            }
            return Ok((Entries::from_paths(&self.files, options).into(), None));
        };
        let game = input.quiet_game(&text, self.moves.as_deref())?;
        let earlier = game.history.iter().filter(|earlier| earlier.repeats(&game.position)).count();
        let claims = Claims { occurrences: Some(1 + earlier as u32), ..Claims::default() };
        let entry = Entry {
            source: Source { warnings: game.warnings, ..Source::unfiled("position", game.position) },
            content: Ok(Record { position: game.position, claims }),
        };
        Ok((Input::of_list(std::iter::once(entry), 1), game.history.first().copied()))
    }

    /// The operands as a position, unless they name files. A FEN may come without its quotes.
    fn position(&self) -> Option<String> {
        let Some(first) = self.files.first() else { return Some("startpos".to_owned()) };
        let text = self.files.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()?.join(" ");
        let mut words = text.split_whitespace();
        let (board, has_turn) = (words.next()?, matches!(words.next(), Some("w" | "b")));
        let is_fen = board.contains('/') && (has_turn || board.chars().all(|c| "/12345678pnbrqkPNBRQK".contains(c)));
        (!first.exists() && (is_fen || named::fen_of(&text).is_some() || named::chess960(&text).is_some()))
            .then_some(text)
    }
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let mut console = Console::open("analyze", &args.output, &args.positions.files)?;
    let (input, root) = args.positions.open(&args.input, args.input.read_options())?;
    let finder = Finder::open(&args.backend.config())?;
    let request = Request { list_moves: args.list_moves, castling: args.input.castling, root };

    console.follow(watch, "positions");
    let mut tally = Tally::default();
    let outcome = analyze::run(input, &request, &finder, watch, &mut |entry| {
        tally.add(&entry);
        console.entry(&entry)
    });
    console.conclude(outcome)?;
    let ran = Ran::since(started, finder.description());
    console.note(&ran);
    console.finish(&AnalyzeSummary { tally, ran })
}
