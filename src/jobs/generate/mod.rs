//! Writing suites: positions, given or random, with their counts.

use serde::Serialize;

pub use crate::diagnosis::rare::{Variant, rare_positions};

use super::{Count, Ran};
use crate::backend::{Counter, Stop, Tree, Watch};
use crate::chess::random::{self, Rng};
use crate::chess::{Position, Square};
use crate::diagnosis::StatedPosition;
use crate::input::{Claims, Entry, Record, Source};

/// Random games are cut off after a number of plies below this.
const GAME_LENGTH: usize = 160;
/// Trees that are counted together: enough to fill a GPU, few enough that results keep coming.
const BATCH: usize = 1024;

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

/// Counts records in batches that grow for as long as they are quick.
pub struct Batches {
    depth: u8,
    size: usize,
}

impl Batches {
    pub fn new(depth: u8) -> Batches {
        Batches { depth, size: 1 }
    }

    /// How many records the next batch should hold.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn count(
        &mut self,
        batch: Vec<Entry>,
        counter: &mut Counter,
        watch: &Watch,
    ) -> Result<Vec<Entry<Generated>>, Stop> {
        watch.check()?;
        let started = std::time::Instant::now();
        let records = batch.iter().filter_map(|entry| entry.content.as_ref().ok());
        let trees: Vec<Tree> = records.map(|record| Tree::of(&record.position, self.depth)).collect();
        let mut counted = if trees.is_empty() { Vec::new() } else { counter.count(&trees, watch)? }.into_iter();
        if started.elapsed().as_secs_f64() < 0.5 {
            self.size = BATCH.min(self.size * 2);
        }
        let mut with_counts = |record: Record| {
            let by_ply = (0..).zip(counted.next().unwrap_or_default()).skip(1);
            let counts = by_ply.map(|(depth, nodes)| DepthCount { depth, nodes: Count(nodes) }).collect();
            Generated { position: record.position, stated_en_passant: record.claims.stated_en_passant, counts }
        };
        Ok(batch.into_iter().map(|entry| entry.map(&mut with_counts)).collect())
    }
}
