//! How one engine is asked, and how it answers.

use std::fmt;

use super::Question;
use super::answer::Habits;
use crate::chess::{Move, MoveKind};
use crate::engine::process::CommandLine;
use crate::notation::uci::{self, CastlingStyle};

/// The ways of asking for a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    /// UCI, with `go perft N`
    GoPerft,
    /// UCI, with `perft N`
    Perft,
    /// UCI, with `divide N`
    Divide,
    /// A script for perftree, run as `CMD DEPTH FEN [MOVES]`
    Perftree,
}

impl fmt::Display for Protocol {
    /// Its value for `--protocol`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["go-perft", "perft", "divide", "perftree"][*self as usize])
    }
}

/// When an answer is whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// At the total: the engine counts in the background, so `readyok` says nothing.
    Total,
    /// Once both the total and `readyok` have come. The last total counts.
    TotalAndReady,
    /// At `readyok`: the engine gives a divide and no total.
    Ready,
}

/// What [`super::detect`] has learned about an engine.
#[derive(Clone, Debug)]
pub struct Dialect {
    pub name: String,
    pub protocol: Protocol,
    /// Whether it gives the count below each move.
    pub divides: bool,
    pub knows_chess960: bool,
    /// Whether standard positions too are given to it as Chess960.
    pub always_chess960: bool,
    /// Whether it failed at the trial count, so that the rest is assumed.
    pub(super) is_guess: bool,
    pub(super) ending: Ending,
    /// How the lines begin that mean nothing to us, yet come with sound answers.
    pub(super) habits: Habits,
    /// Whether it writes `e1h1` even in standard chess. Moves are sent as it writes them.
    pub(super) king_takes_rook: bool,
    pub(super) capital_promotions: bool,
}

impl Dialect {
    /// A script has no way to say whether it knows Chess960, so it gets the benefit of the doubt.
    pub fn can_be_given_chess960(&self) -> bool {
        self.knows_chess960 || self.protocol == Protocol::Perftree
    }

    pub fn is_chess960(&self, question: &Question) -> bool {
        self.always_chess960 || question.start.position.is_chess960()
    }

    /// How reports write the moves of `question`.
    pub fn style(&self, question: &Question) -> CastlingStyle {
        if self.is_chess960(question) { CastlingStyle::KingTakesRook } else { CastlingStyle::Standard }
    }

    fn spell_moves(&self, question: &Question) -> String {
        let style = if self.king_takes_rook { CastlingStyle::KingTakesRook } else { self.style(question) };
        let spell = |&played: &Move| {
            let mut text = uci::write(played, style);
            if self.capital_promotions && matches!(played.kind, MoveKind::Promotion(_)) {
                text[4..].make_ascii_uppercase();
            }
            text
        };
        question.moves.iter().map(spell).collect::<Vec<_>>().join(" ")
    }

    /// The two lines that put `question` to a UCI engine.
    pub(super) fn commands(&self, question: &Question) -> [String; 2] {
        let moves = if question.moves.is_empty() { "" } else { " moves " };
        let verb = match self.protocol {
            Protocol::Perft => "perft",
            Protocol::Divide => "divide",
            Protocol::GoPerft | Protocol::Perftree => "go perft",
        };
        let position = format!("position fen {}{moves}{}", question.start.fen(), self.spell_moves(question));
        [position, format!("{verb} {}", question.depth)]
    }

    pub(super) fn script_call(&self, script: &CommandLine, question: &Question) -> CommandLine {
        let mut call = script.clone();
        call.arguments.extend([question.depth.to_string(), question.start.fen()]);
        call.arguments.extend((!question.moves.is_empty()).then(|| self.spell_moves(question)));
        call
    }

    /// What a user types to put `question` by hand: lines for the engine, or the script's command.
    pub fn by_hand(&self, command: &CommandLine, question: &Question) -> Vec<String> {
        if self.protocol == Protocol::Perftree {
            return vec![self.script_call(command, question).to_string()];
        }
        let option = self.is_chess960(question).then(|| "setoption name UCI_Chess960 value true".to_owned());
        option.into_iter().chain(self.commands(question)).collect()
    }
}
