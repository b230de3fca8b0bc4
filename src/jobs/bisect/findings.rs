//! What a bisection finds.

use serde::Serialize;

use super::compare::{Slip, WrongMove};
use super::examiner::Mismatch;
use super::nature::Kind;
use super::totals::Named;
use crate::chess::{Move, Position};
use crate::engine::perft::{Client, Protocol, Question};
use crate::engine::process::{Fault, FaultKind};
use crate::jobs::Count;
use crate::notation::uci::{self, CastlingStyle};

/// The part of an engine that is to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// The position is wrong as a FEN.
    Generation,
    /// It is wrong as a FEN, and right as a path.
    Fen,
    /// It is right as a FEN, and wrong as a path.
    Make,
    /// Its count is wrong, and that of each position below it is right.
    Unmake,
    /// A new process gets it right.
    History,
    Hang,
    Crash,
    Flood,
    Nonsense,
}

impl Cause {
    pub fn of_fault(kind: FaultKind) -> Cause {
        match kind {
            FaultKind::Hang => Cause::Hang,
            FaultKind::Crash => Cause::Crash,
            FaultKind::Flood => Cause::Flood,
            FaultKind::Nonsense => Cause::Nonsense,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub cause: Cause,
    pub kind: Kind,
    /// One line that names the fault. Failures are grouped by it.
    pub title: String,
    /// From the position that was given to the one in `found`.
    pub path: Vec<String>,
    /// Whether a new process fails in the same way.
    pub repeatable: bool,
    #[serde(flatten)]
    pub found: Sighting,
    pub minimal: Option<Sighting>,
}

impl Diagnosis {
    pub fn smallest(&self) -> &Sighting {
        self.minimal.as_ref().unwrap_or(&self.found)
    }
}

/// One position that shows a fault.
#[derive(Clone, Debug, Serialize)]
pub struct Sighting {
    #[serde(skip)]
    pub position: Position,
    pub fen: String,
    pub missing: Vec<String>,
    pub extra: Vec<String>,
    pub duplicated: Vec<String>,
    pub moves: Vec<WrongMove>,
    /// Whether `moves` only fit the count of an engine that gives totals. The three lists are then empty.
    pub guessed: bool,
    /// The moves with a wrong count below them, in the engine's order.
    pub miscounted: Vec<String>,
    /// The move before the first of those, which may not have been taken back in full.
    pub last_right: Option<String>,
    pub asked: Asked,
    pub fault: Option<Fault>,
    /// What to type into the engine.
    pub commands: Vec<String>,
    pub reproduce: String,
}

/// The question that the engine gets wrong.
#[derive(Clone, Debug, Serialize)]
pub struct Asked {
    pub fen: String,
    pub moves: Vec<String>,
    pub depth: u8,
    pub expected: Count,
    pub nodes: Option<Count>,
}

pub fn spell(moves: &[Move], style: CastlingStyle) -> Vec<String> {
    moves.iter().map(|&played| uci::write(played, style)).collect()
}

impl Sighting {
    pub fn new(mismatch: &Mismatch, named: Named, client: &Client) -> Sighting {
        let (question, end) = (&mismatch.question, mismatch.question.end());
        let style = client.dialect().style(question);
        let listed = |slip: Slip| {
            let certain = named.moves.iter().filter(|wrong| !named.is_guess && wrong.slip == slip);
            let mut texts: Vec<String> = certain.map(|wrong| wrong.text.clone()).collect();
            texts.sort();
            texts
        };
        Sighting {
            position: end.position,
            fen: end.fen(),
            missing: listed(Slip::Missing),
            extra: listed(Slip::Extra),
            duplicated: listed(Slip::Duplicated),
            guessed: named.is_guess,
            moves: named.moves,
            miscounted: if mismatch.wrong.is_some() { spell(&mismatch.leads, style) } else { Vec::new() },
            last_right: mismatch.last_right.map(|played| uci::write(played, style)),
            asked: Asked {
                fen: question.start.fen(),
                moves: spell(&question.moves, style),
                depth: question.depth,
                expected: Count(mismatch.expected),
                nodes: mismatch.nodes.as_ref().ok().copied().map(Count),
            },
            fault: mismatch.nodes.clone().err(),
            commands: client.dialect().by_hand(&client.launch().command, question),
            reproduce: reproduction(question, client),
        }
    }
}

fn reproduction(question: &Question, client: &Client) -> String {
    let (launch, dialect) = (client.launch(), client.dialect());
    let mut words = vec!["plyforge".to_owned(), "bisect".to_owned(), question.start.fen()];
    let mut flag = |name: &str, value: String| words.extend([name.to_owned(), value]);
    if !question.moves.is_empty() {
        flag("--moves", spell(&question.moves, dialect.style(question)).join(" "));
    }
    flag("--depth", question.depth.to_string());
    flag("--engine", launch.command.to_string());
    launch.options.iter().for_each(|option| flag("--option", option.to_string()));
    if dialect.protocol != Protocol::GoPerft {
        flag("--protocol", dialect.protocol.to_string());
    }
    if let Some(timeout) = launch.timeout {
        flag("--timeout", timeout.as_secs_f64().to_string());
    }
    if dialect.always_chess960 {
        flag("--castling", "chess960".to_owned());
    }
    shell_words::join(words)
}
