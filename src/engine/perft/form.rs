//! The ways of putting a question.

use std::fmt;
use std::str::FromStr;

use crate::engine::process::{CommandLine, Interface, Introduction, PositionCommand, is_one_line};

pub const FEN: &str = "{fen}";
pub const DEPTH: &str = "{depth}";
pub const MOVES: &str = "{moves}";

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
    /// UCI, with `perft depth N`
    PerftDepth,
    /// UCI, with `perft N FEN` or `perft FEN N`
    PerftFen,
    /// The xboard protocol, with `setboard FEN` and any of these but `go perft N`
    Xboard,
    /// The lines of `--ask`.
    #[value(skip)]
    Ask,
    /// A command line with placeholders.
    #[value(skip)]
    Command,
}

impl Protocol {
    /// Whether `--protocol` takes it. The others follow from `--ask` and `--engine`.
    pub fn is_a_choice(self) -> bool {
        !matches!(self, Protocol::Ask | Protocol::Command)
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["go-perft", "perft", "divide", "perftree", "perft-depth", "perft-fen", "xboard", "ask", "command"];
        f.write_str(names[*self as usize])
    }
}

/// The questions that are tried unasked, the most common first.
const COMMON_QUESTIONS: [(Protocol, &str); 6] = [
    (Protocol::GoPerft, "go perft {depth}"),
    (Protocol::Perft, "perft {depth}"),
    (Protocol::Divide, "divide {depth}"),
    (Protocol::PerftDepth, "perft depth {depth}"),
    (Protocol::PerftFen, "perft {depth} {fen}"),
    (Protocol::PerftFen, "perft {fen} {depth}"),
];

/// One line for an engine, as the user gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputLine(pub String);

impl FromStr for InputLine {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<InputLine, &'static str> {
        let line = is_one_line(text).then(|| InputLine(text.to_owned()));
        line.ok_or("it cannot hold a line break or another control character; repeat the flag for each line")
    }
}

/// What goes into the placeholders. It is written from a parsed position, never taken from a file.
pub struct Values {
    pub fen: String,
    pub moves: Vec<String>,
    pub depth: u8,
}

impl Values {
    fn fill(&self, template: &str) -> String {
        let template = if self.moves.is_empty() { &template.replace(" moves {moves}", "") } else { template };
        template.replace(DEPTH, &self.depth.to_string()).replace(FEN, &self.fen).replace(MOVES, &self.moves.join(" "))
    }

    /// Each placeholder stays within its word. With no moves, a word that is only [`MOVES`] is left
    /// out, unless it is the value of an option.
    pub fn command(&self, template: &CommandLine) -> CommandLine {
        let words = &template.arguments;
        let is_value = |index: usize| index > 0 && words[index - 1].starts_with('-');
        let kept = (0..words.len()).filter(|&index| words[index] != MOVES || !self.moves.is_empty() || is_value(index));
        CommandLine {
            program: template.program.clone(),
            arguments: kept.map(|index| self.fill(&words[index])).collect(),
        }
    }
}

/// Whether `command` is run once for each question. The error says what it lacks.
pub fn has_placeholders(command: &CommandLine) -> Result<bool, String> {
    match [FEN, DEPTH, MOVES].map(|placeholder| mentions(&command.arguments, placeholder)) {
        [true, true, _] => Ok(true),
        [false, false, false] => Ok(false),
        _ => Err(format!("the command needs both {FEN} and {DEPTH}, or neither if it is an engine that stays running")),
    }
}

pub fn mentions(words: &[String], placeholder: &str) -> bool {
    words.iter().any(|word| word.contains(placeholder))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// Lines for a running engine. Those that take the FEN themselves need no position command.
    Lines { position: Option<PositionCommand>, ask: Vec<String> },
    /// A process for each question.
    Command(CommandLine),
}

impl Form {
    pub fn perftree(script: &CommandLine) -> Form {
        let mut call = script.clone();
        call.arguments.extend([DEPTH, FEN, MOVES].map(str::to_owned));
        Form::Command(call)
    }

    /// The user's question, or else the common ones.
    pub fn all_for(interface: Interface, ask: &[InputLine]) -> Vec<(Protocol, Form)> {
        let is_xboard = interface == Interface::Xboard;
        let form = |ask: Vec<String>| {
            let position = if is_xboard { PositionCommand::Setboard } else { PositionCommand::Position };
            Form::Lines { position: (!mentions(&ask, FEN)).then_some(position), ask }
        };
        if !ask.is_empty() {
            return vec![(Protocol::Ask, form(ask.iter().map(|line| line.0.clone()).collect()))];
        }
        // To an xboard engine, `go` means that it should move.
        let common = COMMON_QUESTIONS.into_iter().filter(|&(protocol, _)| !is_xboard || protocol != Protocol::GoPerft);
        common
            .map(|(protocol, ask)| (if is_xboard { Protocol::Xboard } else { protocol }, form(vec![ask.to_owned()])))
            .collect()
    }

    /// The same question after each of the other commands that set a position.
    pub fn with_other_position_commands(&self) -> Vec<Form> {
        let Form::Lines { position: Some(PositionCommand::Position), ask } = self else { return Vec::new() };
        let form = |position| Form::Lines { position: Some(position), ask: ask.clone() };
        [PositionCommand::Setboard, PositionCommand::Fen].map(form).into()
    }

    /// Whether the first of its lines is UCI's `position`, with the moves.
    pub fn takes_uci_position(&self) -> bool {
        let is_uci = |position| matches!(position, Some(PositionCommand::Position | PositionCommand::Startpos));
        matches!(self, Form::Lines { position, ask } if is_uci(*position) && !mentions(ask, MOVES))
    }

    pub fn has_place_for_moves(&self) -> bool {
        match self {
            Form::Lines { position, ask } => position.is_some() || mentions(ask, MOVES),
            Form::Command(command) => mentions(&command.arguments, MOVES),
        }
    }

    /// The lines for the engine, or the command as a shell would take it.
    pub fn lines(&self, values: &Values, introduction: &Introduction) -> Vec<String> {
        match self {
            Form::Lines { position, ask } => {
                let moves = if mentions(ask, MOVES) { &[] } else { &values.moves[..] };
                let position = position.iter().flat_map(|position| position.lines(&values.fen, moves, introduction));
                position.chain(ask.iter().map(|line| values.fill(line))).collect()
            }
            Form::Command(command) => vec![values.command(command).to_string()],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_stays_one_word_and_no_moves_leave_no_stray_word() {
        let filled = |template: &str, moves: &[&str]| {
            let values =
                Values { fen: "F w".to_owned(), moves: moves.iter().map(|&played| played.into()).collect(), depth: 3 };
            values.command(&template.parse().unwrap()).arguments
        };
        assert_eq!(filled("p -d{depth} {fen} {moves}", &["a1a2", "h8h7"]), ["-d3", "F w", "a1a2 h8h7"]);
        assert_eq!(filled("p -d{depth} {fen} {moves}", &[]), ["-d3", "F w"]);
        assert_eq!(filled("p --moves {moves} 'fen {fen} moves {moves}'", &[]), ["--moves", "", "fen F w"]);
    }
}
