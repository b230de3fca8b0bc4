//! Writing suites: positions, given or random, with their counts.

use plyforge_core::backend::{Tree, Watch};
use serde::Serialize;

use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
use super::{Count, Ran};
use crate::backend::Counter;
use crate::chess::random::{self, Rng};
use crate::chess::{Position, Square};
use crate::diagnosis::StatedPosition;
use crate::diagnosis::rare::Variant;
use crate::input::{Claims, Entry, Record, Source};
use crate::notation::named;

/// Random games are cut off after a number of plies below this.
const GAME_LENGTH: usize = 160;

/// Positions that random games reach after `plies`, or after a random number of them. A game that
/// ends sooner gives its last position with a move to play.
pub fn game_positions(seed: u64, variant: Variant, plies: Option<u16>) -> impl Iterator<Item = Position> {
    let mut rng = Rng::new(seed);
    std::iter::repeat_with(move || {
        let start = match variant {
            Variant::Standard => Position::start(),
            _ => random::chess960_start(&mut rng, variant == Variant::DoubleChess960),
        };
        let plies = plies.map_or_else(|| 1 + rng.below(GAME_LENGTH), usize::from);
        random::game(start, &mut rng).take(plies + 1).filter(Position::has_legal_move).last().unwrap_or(start)
    })
}

/// Every position that a game of `variant` can start from, with its name, and how many there are.
pub fn start_positions(variant: Variant) -> (impl Iterator<Item = (String, Position)>, u64) {
    let (all, is_double) = (u32::from(named::CHESS960_STARTS), variant == Variant::DoubleChess960);
    let start = move |index: u32| match variant {
        Variant::Standard => ("startpos".to_owned(), Position::start()),
        Variant::Chess960 => (format!("chess960:{index}"), named::chess960_start(index as u16, index as u16)),
        Variant::DoubleChess960 => {
            let (white, black) = ((index / all) as u16, (index % all) as u16);
            (format!("chess960:{white},{black}"), named::chess960_start(white, black))
        }
    };
    let count = if variant == Variant::Standard { 1 } else { all.pow(1 + u32::from(is_double)) };
    ((0..count).map(start), count.into())
}

/// A position of our own making as the record at `line` of `origin`.
pub fn entry(origin: &str, line: u64, id: Option<&str>, posed: StatedPosition) -> Entry {
    let position = posed.position;
    let stated_en_passant = posed.passed.filter(|_| position.en_passant().is_none());
    let source = Source { line: Some(line), id: id.map(str::to_owned), ..Source::unfiled(origin, position) };
    Entry { source, content: Ok(Record { position, claims: Claims { stated_en_passant, ..Claims::default() } }) }
}

#[derive(Debug, Serialize)]
pub struct Generated {
    #[serde(skip)]
    pub position: Position,
    #[serde(skip)]
    pub stated_en_passant: Option<Square>,
    pub counts: Vec<DepthCount>,
}

#[derive(Debug, Serialize)]
pub struct DepthCount {
    pub depth: u8,
    pub nodes: Count,
}

#[derive(Debug, Serialize)]
pub struct GenerateSummary {
    pub records: u64,
    pub errors: u64,
    #[serde(flatten)]
    pub ran: Ran,
}

/// Counts each position at every depth up to `depth`.
pub fn run(input: Input, depth: u8, counter: &mut Counter, watch: &Watch, emit: Emit<Generated>) -> Result<(), Halt> {
    let input = input.map(move |_, Record { position, claims }| {
        (
            Tree::of(&position, depth),
            Generated { position, stated_en_passant: claims.stated_en_passant, counts: Vec::new() },
        )
    });
    let count = |counter: &mut &mut Counter, tasks: Vec<(Tree, Generated)>, watch: &Watch, done: Done<_>| {
        let (trees, records): (Vec<_>, Vec<_>) = tasks.into_iter().unzip();
        records.into_iter().zip(counter.count(&trees, watch)?).try_for_each(|(record, by_ply)| {
            let counts = (0..).zip(by_ply).skip(1).map(|(depth, nodes)| DepthCount { depth, nodes: Count(nodes) });
            done(Ok(Generated { counts: counts.collect(), ..record }))
        })
    };
    pipeline::run(
        input,
        Batching::Nodes(|(tree, _): &(Tree, _)| tree.estimated_nodes()),
        vec![counter],
        watch,
        count,
        emit,
    )
}
