//! What a bisection finds.

use super::compare::{MoveError, WrongMove};
use super::examiner::Mismatch;
use super::fault::{Fault, FaultKind};
use super::generator::Generator;
use super::rule::Kind;
use super::totals::WrongMoves;
use crate::chess::{Move, Position};
use crate::notation::uci::{self, CastlingStyle};

/// The part of an engine that is to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Cause {
    /// The position is wrong as a FEN.
    Generation,
    /// It is wrong as a FEN, and right as a path.
    Fen,
    /// It is wrong only with many moves or pieces.
    Capacity,
    /// It is right with its clocks reset.
    Clocks,
    /// It is right as a FEN, and wrong as a path.
    Make,
    /// As `Make`, but right when the engine makes the same moves in a count, or wrong only after a long game.
    Moves,
    /// As `Unmake`, but only at a depth with transpositions; or a key that it shows is wrong.
    Hash,
    /// Its count is wrong, and that of each position below it is right.
    Unmake,
    /// As `Unmake`, in a generator that cannot be given moves, so that `Make` looks the same.
    #[cfg_attr(feature = "serde", serde(rename = "make_or_unmake"))]
    MakeOrUnmake,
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

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Diagnosis {
    pub cause: Cause,
    pub kind: Kind,
    /// One line that names the fault. Failures are grouped by it.
    pub title: String,
    /// From the position that was given to the one in `found`.
    pub path: Vec<String>,
    /// Whether a new process fails in the same way.
    pub repeatable: bool,
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub found: FailingPosition,
    pub minimal: Option<FailingPosition>,
    /// A hang, a crash or the like, deeper down in the same position.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub also: Option<Box<Diagnosis>>,
}

impl Diagnosis {
    /// This, then the deeper fault if there is one.
    pub fn each(&self) -> impl Iterator<Item = &Diagnosis> {
        std::iter::once(self).chain(self.also.as_deref())
    }

    pub fn smallest(&self) -> &FailingPosition {
        self.minimal.as_ref().unwrap_or(&self.found)
    }
}

/// One position that shows a fault.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct FailingPosition {
    #[cfg_attr(feature = "serde", serde(skip))]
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
    /// What is wrong with the FEN or the key that the engine shows.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub state: Option<String>,
    /// What to type into the engine.
    pub commands: Vec<String>,
    pub reproduce: String,
}

/// The question that the engine gets wrong.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Asked {
    pub fen: String,
    pub moves: Vec<String>,
    pub depth: u8,
    #[cfg_attr(feature = "serde", serde(serialize_with = "decimal"))]
    pub expected: u128,
    #[cfg_attr(feature = "serde", serde(serialize_with = "decimal"))]
    pub nodes: Option<u128>,
}

/// In JSON a count is a decimal string, because counts pass 2^53.
#[cfg(feature = "serde")]
fn decimal<S: serde::Serializer>(nodes: &(impl Copy + Into<Option<u128>>), serializer: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&(*nodes).into().map(|nodes| nodes.to_string()), serializer)
}

pub fn spell(moves: &[Move], style: CastlingStyle) -> Vec<String> {
    moves.iter().map(|&played| uci::write(played, style)).collect()
}

impl FailingPosition {
    pub fn new(mismatch: &Mismatch, named: WrongMoves, generator: &dyn Generator) -> FailingPosition {
        let (question, end) = (&mismatch.question, mismatch.question.end());
        let style = generator.style(question);
        let listed = |error: MoveError| {
            let certain = named.moves.iter().filter(|wrong| !named.is_guess && wrong.error == error);
            let mut texts: Vec<String> = certain.map(|wrong| wrong.text.clone()).collect();
            texts.sort();
            texts
        };
        FailingPosition {
            position: end.position,
            fen: end.fen(),
            missing: listed(MoveError::Missing),
            extra: listed(MoveError::Extra),
            duplicated: listed(MoveError::Duplicated),
            guessed: named.is_guess,
            moves: named.moves,
            miscounted: if mismatch.wrong.is_some() { spell(&mismatch.suspects, style) } else { Vec::new() },
            last_right: mismatch.last_right.map(|played| uci::write(played, style)),
            asked: Asked {
                fen: question.start.fen(),
                moves: spell(&question.moves, style),
                depth: question.depth,
                expected: mismatch.expected,
                nodes: mismatch.nodes.as_ref().ok().copied(),
            },
            fault: mismatch.nodes.clone().err(),
            state: mismatch.state.as_ref().map(|state| state.evidence.clone()),
            commands: generator
                .by_hand(question)
                .into_iter()
                .chain(mismatch.state.as_ref().and(generator.showing_command()))
                .collect(),
            reproduce: generator.reproduction(question),
        }
    }
}
