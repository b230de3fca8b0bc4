//! `plyforge analyze`, and the operands that it shares with `mate`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::bail;
use clap::value_parser;
use plyforge_core::backend::Watch;

use super::engine_args::EngineArgs;
use super::players::LimitArgs;
use crate::chess::Position;
use crate::cli::console::{Console, EarlierRuns};
use crate::cli::exit::Exit;
use crate::cli::options::{BackendArgs, FileArgs, OutputArgs, asked, earlier_run, warn_of_damage};
use crate::engine::process::EngineOption;
use crate::input::{Claims, Entries, Entry, Purpose, ReadOptions, Record, Source};
use crate::jobs::Ran;
use crate::jobs::analyze::{self, AnalyzeSummary, Label, LabelTally, Request, Tally};
use crate::jobs::pipeline::Input;
use crate::jobs::resume::outdates;
use crate::notation::named;
use crate::report::output::Role;
use crate::search::facts::Finder;

const EXAMPLES: &str = "Examples:
  plyforge analyze positions.epd --format json
  plyforge analyze games.pgn.zst --pgn-positions all --keep all --format parquet --output positions.parquet
  plyforge analyze positions.csv --engine stockfish --depth 12 --multipv 3 --format csv
  plyforge analyze kiwipete --list-moves
  plyforge analyze --moves 'Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8'";

/// Give the facts about each position: moves, checks, pins, material and the state of the game; and what an engine thinks of it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    positions: PositionArgs,
    /// List the legal moves, besides counting them
    #[arg(long)]
    list_moves: bool,
    #[command(flatten)]
    limits: LimitArgs,
    /// Ask the engine for its N best lines
    #[arg(long, value_name = "N", requires = "engine", value_parser = value_parser!(u8).range(1..))]
    multipv: Option<u8>,
    /// Keep the labels in this JSON output of an earlier run; it may be the --output file
    #[arg(long, value_name = "RUN.json")]
    resume: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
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

impl Args {
    fn open(&self) -> anyhow::Result<(Input, Request, Finder)> {
        let (input, root) = self.positions.open(&self.input, self.input.options_for(Purpose::Describing))?;
        let request = Request { list_moves: self.list_moves, castling: self.input.castling, root };
        Ok((input, request, Finder::open(&self.backend.config())?))
    }
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    if args.engine.engine.is_some() || args.limits.is_given() {
        return label(args, watch);
    }
    if args.resume.is_some() || args.engine.jobs.is_some() {
        bail!("--resume and --jobs are for a search; give --engine, or a limit such as --depth");
    }
    let started = Instant::now();
    let mut console = Console::open("analyze", &args.output, &args.positions.files)?;
    let (input, request, finder) = args.open()?;

    console.follow(watch, "positions");
    let mut tally = Tally::default();
    let outcome = analyze::run(input, &request, &finder, watch, &mut |entry| {
        tally.add(entry.content.as_ref().ok());
        console.entry(&entry)
    });
    console.conclude(outcome)?;
    let ran = Ran::since(started, finder.description());
    console.note(&ran);
    console.finish(&AnalyzeSummary { tally, labels: None, ran })
}

fn label(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let (started, files, earlier) = (Instant::now(), &args.positions.files, earlier_run(args.resume.as_deref())?);
    let mut engine = args.engine.clone();
    let lines = |lines: u8| EngineOption { name: "MultiPV".to_owned(), value: Some(lines.to_string()) };
    engine.options.extend(args.multipv.map(lines));
    let inputs = Vec::from_iter(files.iter().chain(&args.resume).cloned());
    let team = args.limits.recruit(&engine, args.backend.config(), (&inputs, &args.output), watch)?;
    let Some(mut team) = team else { return Ok(Exit::Fails) };
    let runs = EarlierRuns { runs: &[(args.resume.as_deref(), Role::Resumed)], outdates: outdates::<Label> };
    // Labels take far longer than facts, so a run without them must not replace one with them.
    let mut console = Console::open_after(Some(runs), "analyze --engine", &args.output, files)?;
    warn_of_damage(&earlier, &console);
    team.warnings.iter().for_each(|warning| console.warn(warning));
    team.terms.asked = asked(&args.backend.config());
    let (terms, description) = (team.terms.clone(), team.description.clone());
    let (input, request, finder) = args.open()?;

    console.follow(watch, "positions");
    let (mut tally, mut labels) = (Tally::default(), LabelTally::default());
    let outcome = analyze::label(input, &request, &finder, (team, earlier), watch, &mut |entry| {
        let labelled = entry.content.as_ref().ok();
        tally.add(labelled.map(|labelled| &labelled.analysis));
        labels.resumed += u64::from(labelled.is_some_and(|labelled| labelled.label.is_resumed));
        console.entry(&entry)?;
        if let Some(fault) = labelled.and_then(|labelled| labelled.label.fault.as_ref()) {
            labels.faults += 1;
            console.warn(format_args!("{}: {fault}", entry.source.label()));
        }
        Ok(())
    });
    console.conclude(outcome)?;
    if args.resume.is_some() {
        console.note(format_args!(
            "{} of {} labels are from the earlier run",
            labels.resumed,
            tally.records - tally.errors
        ));
    }
    let ran = Ran::since(started, description);
    console.note(format_args!("{}, {}; {ran}", terms.player, terms.limits_in_words()));
    console.finish(&AnalyzeSummary { tally, labels: Some(labels), ran })
}
