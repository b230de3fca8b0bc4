//! `analyze`: facts about each position.

use std::io;
use std::sync::mpsc;

use serde::Serialize;

use super::Ran;
use crate::backend::{Stop, Watch};
use crate::chess::{CastlingMode, Position, Status};
use crate::input::Entry;
use crate::notation::uci::{self, CastlingStyle};
use crate::search::facts::{Facts, Finder};

const BATCH: usize = 2048;

pub struct Request {
    pub list_moves: bool,
    pub castling: CastlingMode,
    /// For a single position, those that came before it in its game.
    pub history: Option<Vec<Position>>,
}

#[derive(Clone, Debug)]
pub struct Analysis {
    pub position: Position,
    pub facts: Facts,
    /// The legal moves in UCI, sorted, if they were asked for.
    pub moves: Option<Vec<String>>,
    /// How often the position has stood on the board, if its game is known.
    pub occurrences: Option<usize>,
}

impl Analysis {
    pub fn status(&self) -> Status {
        self.facts.status(self.position.halfmove_clock())
    }

    pub fn is_threefold(&self) -> Option<bool> {
        self.occurrences.map(|occurrences| occurrences >= 3)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    pub records: u64,
    pub errors: u64,
    pub ongoing: u64,
    pub checkmate: u64,
    pub stalemate: u64,
    pub insufficient_material: u64,
    pub fifty_moves: u64,
}

impl Tally {
    pub fn add(&mut self, entry: &Entry<Analysis>) {
        self.records += 1;
        *match entry.content.as_ref().map(Analysis::status) {
            Err(_) => &mut self.errors,
            Ok(Status::Ongoing) => &mut self.ongoing,
            Ok(Status::Checkmate) => &mut self.checkmate,
            Ok(Status::Stalemate) => &mut self.stalemate,
            Ok(Status::InsufficientMaterial) => &mut self.insufficient_material,
            Ok(Status::FiftyMoves) => &mut self.fifty_moves,
        } += 1;
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct AnalyzeSummary {
    #[serde(flatten)]
    pub tally: Tally,
    #[serde(flatten)]
    pub ran: Ran,
}

/// Gives `emit` each result in order. Reading takes as long as writing, so with more than one
/// thread it runs a batch ahead.
pub fn run(
    mut entries: impl Iterator<Item = Entry> + Send,
    request: &Request,
    finder: &Finder,
    watch: &Watch,
    mut emit: impl FnMut(&Entry<Analysis>) -> io::Result<()>,
) -> io::Result<Result<(), Stop>> {
    let mut batches = std::iter::from_fn(|| {
        let batch: Vec<Entry> = entries.by_ref().take(BATCH).take_while(|_| !watch.is_interrupted()).collect();
        (!batch.is_empty()).then_some(batch)
    });
    let mut emit_all = |batches: &mut dyn Iterator<Item = Result<Vec<Entry<Analysis>>, Stop>>| {
        for batch in batches {
            match batch {
                Ok(batch) => batch.iter().try_for_each(&mut emit)?,
                Err(stop) => return Ok(Err(stop)),
            }
        }
        Ok(watch.check())
    };
    let mut analysed = batches.by_ref().map(|batch| analyse(batch, request, finder));
    if finder.threads() == 1 {
        return emit_all(&mut analysed);
    }
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(2);
        std::thread::Builder::new().spawn_scoped(scope, move || analysed.all(|batch| sender.send(batch).is_ok()))?;
        emit_all(&mut receiver.into_iter())
    })
}

fn analyse(batch: Vec<Entry>, request: &Request, finder: &Finder) -> Result<Vec<Entry<Analysis>>, Stop> {
    let readable = batch.iter().filter_map(|entry| entry.content.as_ref().ok());
    let facts = finder.facts(&readable.map(|record| record.position).collect::<Vec<_>>())?;
    let mut next = 0;
    let mut describe = |position: Position| {
        next += 1;
        let count_earlier =
            |history: &Vec<Position>| history.iter().filter(|earlier| earlier.repeats(&position)).count();
        Analysis {
            position,
            facts: facts[next - 1],
            moves: request.list_moves.then(|| move_names(&position, request)),
            occurrences: request.history.as_ref().map(|history| 1 + count_earlier(history)),
        }
    };
    Ok(batch.into_iter().map(|entry| entry.map(|record| describe(record.position))).collect())
}

fn move_names(position: &Position, request: &Request) -> Vec<String> {
    let root = request.history.iter().flatten().next().unwrap_or(position);
    let style = CastlingStyle::of(root, request.castling);
    let mut names: Vec<String> = position.legal_moves().iter().map(|&played| uci::write(played, style)).collect();
    names.sort_unstable();
    names
}
