//! `analyze`: facts about each position.

use plyforge_core::backend::Watch;
use serde::Serialize;

use super::Ran;
use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
use crate::chess::{CastlingMode, Position, Status};
use crate::input::Entry;
use crate::notation::uci::{self, CastlingStyle};
use crate::search::facts::{Facts, Finder};

const BATCH: usize = 2048;

pub struct Request {
    pub list_moves: bool,
    pub castling: CastlingMode,
    /// For a single position, where its game began.
    pub root: Option<Position>,
}

#[derive(Clone, Debug)]
pub struct Analysis {
    pub position: Position,
    pub facts: Facts,
    /// The legal moves in UCI, sorted, if they were asked for.
    pub moves: Option<Vec<String>>,
    /// How often the position has stood on the board, if its game is known.
    pub occurrences: Option<u32>,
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

pub fn run(input: Input, request: &Request, finder: &Finder, watch: &Watch, emit: Emit<Analysis>) -> Result<(), Halt> {
    let analyse = |(): &mut (), tasks: Vec<(Position, Option<u32>)>, _: &Watch, done: Done<_>| {
        let describe = |(&(position, occurrences), facts): (&(Position, Option<u32>), Facts)| {
            let moves = request.list_moves.then(|| move_names(&position, request));
            Ok(Analysis { position, facts, moves, occurrences })
        };
        let facts = finder.facts(&tasks.iter().map(|&(position, _)| position).collect::<Vec<_>>())?;
        tasks.iter().zip(facts).map(describe).try_for_each(done)
    };
    let tasks = input.map(|_, record| (record.position, record.claims.occurrences));
    pipeline::run(tasks, Batching::Records(BATCH), vec![()], watch, analyse, emit)
}

fn move_names(position: &Position, request: &Request) -> Vec<String> {
    let style = CastlingStyle::of(request.root.as_ref().unwrap_or(position), request.castling);
    let mut names: Vec<String> = position.legal_moves().iter().map(|&played| uci::write(played, style)).collect();
    names.sort_unstable();
    names
}
