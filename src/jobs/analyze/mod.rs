//! `analyze`: facts about each position.

mod label;

use plyforge_core::backend::{Stop, Watch};
use serde::Serialize;

pub use label::{Label, Labelled, Line, run as label};

use super::Ran;
use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
use crate::chess::{CastlingMode, Position, Status};
use crate::input::{Ply, Record, Source};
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
    pub ply: Option<Ply>,
    pub style: CastlingStyle,
}

/// A position, and what its file says of its game.
struct Subject {
    position: Position,
    occurrences: Option<u32>,
    ply: Option<Ply>,
}

impl Subject {
    fn of(source: &Source, record: &Record) -> Subject {
        Subject { position: record.position, occurrences: record.claims.occurrences, ply: source.ply }
    }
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
    /// None is a record that could not be read.
    pub fn add(&mut self, analysis: Option<&Analysis>) {
        self.records += 1;
        *match analysis.map(Analysis::status) {
            None => &mut self.errors,
            Some(Status::Ongoing) => &mut self.ongoing,
            Some(Status::Checkmate) => &mut self.checkmate,
            Some(Status::Stalemate) => &mut self.stalemate,
            Some(Status::InsufficientMaterial) => &mut self.insufficient_material,
            Some(Status::FiftyMoves) => &mut self.fifty_moves,
        } += 1;
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct LabelTally {
    pub faults: u64,
    pub resumed: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct AnalyzeSummary {
    #[serde(flatten)]
    pub tally: Tally,
    /// For a run with a player.
    #[serde(flatten)]
    pub labels: Option<LabelTally>,
    #[serde(flatten)]
    pub ran: Ran,
}

pub fn run(input: Input, request: &Request, finder: &Finder, watch: &Watch, emit: Emit<Analysis>) -> Result<(), Halt> {
    let analyse = |(): &mut (), subjects: Vec<Subject>, _: &Watch, done: Done<_>| {
        request.analyse(&subjects, finder)?.map(Ok).try_for_each(done)
    };
    let tasks = input.map(|source, record| Subject::of(source, &record));
    pipeline::run(tasks, Batching::Records(BATCH), vec![()], watch, analyse, emit)
}

impl Request {
    fn analyse(&self, subjects: &[Subject], finder: &Finder) -> Result<impl Iterator<Item = Analysis>, Stop> {
        let facts = finder.facts(&Vec::from_iter(subjects.iter().map(|subject| subject.position)))?;
        Ok(subjects.iter().zip(facts).map(|(&Subject { position, occurrences, ply }, facts)| {
            let style = CastlingStyle::of(self.root.as_ref().unwrap_or(&position), self.castling);
            let moves = self.list_moves.then(|| move_names(&position, style));
            Analysis { position, facts, moves, occurrences, ply, style }
        }))
    }
}

fn move_names(position: &Position, style: CastlingStyle) -> Vec<String> {
    let mut names: Vec<String> = position.legal_moves().iter().map(|&played| uci::write(played, style)).collect();
    names.sort_unstable();
    names
}
