//! `plyforge analyze`, and the operands that it shares with `mate`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::bail;

use crate::backend::Watch;
use crate::chess::Position;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{BackendArgs, InputArgs, OutputArgs};
use crate::input::{Claims, Entries, Entry, Record, Source};
use crate::jobs::Ran;
use crate::jobs::analyze::{self, AnalyzeSummary, Request, Tally};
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
    input: InputArgs,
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

pub struct Positions {
    pub entries: Box<dyn Iterator<Item = Entry> + Send>,
    /// For one position, those that came before it.
    pub history: Option<Vec<Position>>,
}

impl PositionArgs {
    /// Taking the entries is what `watch` shows as progress.
    pub fn open(&self, input: &InputArgs, console: &Console, watch: &Watch) -> anyhow::Result<Positions> {
        let Some(text) = self.position() else {
            if self.moves.is_some() {
                bail!("--moves needs one position, a FEN or a name, in place of files");
            }
            let entries = with_progress(Entries::from_paths(&self.files, input.read_options()), watch.clone());
            return Ok(Positions { entries: Box::new(entries), history: None });
        };
        let game = input.game(&text, self.moves.as_deref(), console)?;
        let entry = Entry {
            source: Source { warnings: game.warnings, ..Source::unfiled("position", game.position) },
            content: Ok(Record { position: game.position, claims: Claims::default() }),
        };
        Ok(Positions { entries: Box::new(std::iter::once(entry)), history: Some(game.history) })
    }

    /// The operands as a position, unless they name files. A FEN may come without its quotes.
    fn position(&self) -> Option<String> {
        let Some(first) = self.files.first() else { return Some("startpos".to_owned()) };
        let text = self.files.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()?.join(" ");
        let board = text.split_whitespace().next()?;
        let is_board = board.matches('/').count() >= 2 && board.chars().all(|c| "/12345678pnbrqkPNBRQK".contains(c));
        (!first.exists() && (is_board || named::fen_of(&text).is_some())).then_some(text)
    }
}

fn with_progress(mut entries: Entries, watch: Watch) -> impl Iterator<Item = Entry> + Send {
    let mut shown = 0.0;
    std::iter::from_fn(move || {
        let entry = entries.next()?;
        let share = entries.share_read().unwrap_or(shown);
        watch.advance(share - std::mem::replace(&mut shown, share), 1.0);
        Some(entry)
    })
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let mut console = Console::open("analyze", &args.output, &args.positions.files)?;
    let Positions { entries, history } = args.positions.open(&args.input, &console, watch)?;
    let finder = Finder::open(&args.backend.config())?;
    let request = Request { list_moves: args.list_moves, castling: args.input.castling, history };

    console.follow(watch, "positions");
    let mut tally = Tally::default();
    let outcome = analyze::run(entries, &request, &finder, watch, |entry| {
        tally.add(entry);
        console.entry(entry)
    })?;
    if let Err(stop) = outcome {
        console.stopped(&stop);
    }
    let ran = Ran::since(started, finder.description());
    console.note(&ran);
    console.finish(&AnalyzeSummary { tally, ran })
}
