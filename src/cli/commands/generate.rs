//! `plyforge generate`.

use std::path::PathBuf;
use std::time::Instant;

use super::engine_args::parse_plies;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use plyforge_core::backend::Watch;

use crate::backend::Counter;
use crate::chess::Position;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{CountingArgs, FileArgs, OutputArgs};
use crate::diagnosis::rare::{Variant, rare_positions};
use crate::input::Entries;
use crate::jobs::Ran;
use crate::jobs::generate::{self, GenerateSummary};
use crate::jobs::pipeline::Input;

const EXAMPLES: &str = "Examples:
  plyforge generate openings.epd --depth 5 --output suite.epd
  plyforge generate --random 1000 --seed 7 --rare --variant chess960 --depth 4
  plyforge generate --all --variant chess960 --depth 5";

/// Write a perft suite, for given positions or random ones
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Positions in any dialect; `-` is standard input
    #[arg(value_name = "FILE", required_unless_present_any = ["random", "all"], conflicts_with_all = ["random", "all", "seed", "variant", "rare", "plies"])]
    files: Vec<PathBuf>,
    /// Give the counts for depths 1 to N
    #[arg(long, short, value_name = "N", value_parser = parse_plies)]
    depth: u8,
    /// Make N positions, from random games
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    random: Option<u64>,
    /// Take every start position of the variant: all 960, with `--variant chess960`
    #[arg(long, conflicts_with_all = ["random", "seed", "rare", "plies"])]
    all: bool,
    /// The same seed gives the same positions
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The game that the positions are from
    #[arg(long, value_parser = variants(), default_value = "standard")]
    variant: Variant,
    /// Build sparse positions round en passant, castling, promotion, pins and discovered checks
    #[arg(long)]
    rare: bool,
    /// Stop each random game after N plies [default: from 1 to 160]
    #[arg(long, value_name = "N", conflicts_with = "rare")]
    plies: Option<u16>,
    #[command(flatten)]
    counting: CountingArgs,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn variants() -> impl TypedValueParser<Value = Variant> {
    let variants = PossibleValuesParser::new([
        PossibleValue::new("standard").help("Standard chess"),
        PossibleValue::new("chess960").help("Both sides have the same shuffled back rank"),
        PossibleValue::new("double-chess960").help("Each side has a shuffled back rank of its own"),
    ]);
    variants.map(|name| match name.as_str() {
        "chess960" => Variant::Chess960,
        "double-chess960" => Variant::DoubleChess960,
        _ => Variant::Standard,
    })
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let mut console = Console::open("generate", &args.output, &args.files)?;
    let mut counter = Counter::open(&args.counting.config())?;
    let (mut records, mut errors) = (0, 0);

    console.follow(watch, "nodes");
    let outcome = generate::run(input(args), args.depth, &mut counter, watch, &mut |entry| {
        records += 1;
        errors += u64::from(entry.content.is_err());
        console.entry(&entry)
    });
    console.conclude(outcome)?;
    let ran = Ran::counting(started, &counter);
    console.note(format_args!("{ran}, {} positions", records - errors));
    console.finish(&GenerateSummary { records, errors, ran })
}

fn input(args: &Args) -> Input {
    if args.all {
        let (starts, count) = generate::start_positions(args.variant);
        let entry = |(line, (id, position)): (u64, (String, Position))| {
            generate::entry("all", line, Some(&id), position.into())
        };
        return Input::of_list((1..).zip(starts).map(entry), count);
    }
    let Some(wanted) = args.random else { return Entries::from_paths(&args.files, args.input.read_options()).into() };
    let positions: Box<dyn Iterator<Item = _> + Send> = match args.rare {
        true => Box::new(rare_positions(args.seed, args.variant).map(|(theme, position)| (Some(theme), position))),
        false => Box::new(
            generate::game_positions(args.seed, args.variant, args.plies).map(|position| (None, position.into())),
        ),
    };
    Input::of_list(
        (1..).zip(positions).map(|(line, (id, position))| generate::entry("random", line, id, position)),
        wanted,
    )
}
