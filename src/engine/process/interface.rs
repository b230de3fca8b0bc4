//! The words of UCI and of the xboard protocol for greeting an engine and setting a position.

use super::launch::EngineOption;
use crate::notation::named;

/// The features that we act on, or that ask nothing of us. With `san` rejected, moves are coordinates.
const ACCEPTED_FEATURES: [&str; 13] = [
    "done", "myname", "ping", "setboard", "usermove", "option", "variants", "sigint", "sigterm", "reuse", "colors",
    "time", "nps",
];
const LONGEST_NAME: usize = 100;

/// The protocol that an engine speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    Uci,
    Xboard,
    /// A bare move generator, or an engine's own console: no greeting, and no way to ask if it is ready.
    Console,
}

/// What an engine has said in answer to the greeting.
#[derive(Clone, Debug, Default)]
pub struct Introduction {
    pub name: Option<String>,
    pub options: Vec<String>,
    /// The lines that list UCI options, as they came.
    pub option_lines: Vec<String>,
    /// Whether it has sent `reuse=0`.
    pub is_for_one_game: bool,
    /// The xboard features that it has turned on.
    features: Vec<String>,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    NotBegun,
    /// An xboard engine has listed features, and need not say when it is done.
    MayBeDone,
    /// It has sent `done=0`.
    AsksForTime,
    Done,
}

impl Introduction {
    pub fn has_feature(&self, name: &str) -> bool {
        self.features.iter().any(|feature| feature == name)
    }

    /// Takes in one line, and returns our replies to it.
    pub fn read(&mut self, interface: Interface, line: &str) -> Vec<String> {
        match interface {
            Interface::Uci => self.read_uci(line),
            Interface::Xboard => return self.read_features(line),
            Interface::Console => {}
        }
        Vec::new()
    }

    fn read_uci(&mut self, line: &str) {
        if line.starts_with("option ") {
            self.option_lines.push(line.to_owned());
        }
        if let Some(name) = line.strip_prefix("id name ") {
            self.set_name(name);
        } else if let Some(option) = line.strip_prefix("option name ") {
            self.options.extend(option.split(" type ").next().map(|name| name.trim().to_owned()));
        } else if line.ends_with("uciok") {
            self.progress = Progress::Done;
        }
    }

    fn read_features(&mut self, line: &str) -> Vec<String> {
        // A prompt may stand before the first line.
        let pairs = line.split_once("feature ").and_then(|(_, pairs)| shell_words::split(pairs).ok());
        let mut replies = Vec::new();
        for (name, value) in pairs.iter().flatten().filter_map(|pair| pair.split_once('=')) {
            if self.progress == Progress::NotBegun {
                self.progress = Progress::MayBeDone;
            }
            let is_accepted = ACCEPTED_FEATURES.contains(&name);
            match (name, value) {
                ("done", "0") => self.progress = Progress::AsksForTime,
                ("done", _) => self.progress = Progress::Done,
                ("reuse", "0") => self.is_for_one_game = true,
                ("myname", _) => self.set_name(value),
                ("option", _) => self.options.extend(value.split(" -").next().map(str::to_owned)),
                (_, "1") if is_accepted => self.features.push(name.to_owned()),
                _ => {}
            }
            if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                replies.push(format!("{} {name}", if is_accepted { "accepted" } else { "rejected" }));
            }
        }
        replies
    }

    fn set_name(&mut self, name: &str) {
        self.name = Some(name.trim().chars().take(LONGEST_NAME).collect());
    }
}

impl Interface {
    pub fn greeting(self) -> &'static [&'static str] {
        match self {
            Interface::Uci => &["uci"],
            Interface::Xboard => &["xboard", "protover 2"],
            Interface::Console => &[],
        }
    }

    /// After `force` an xboard engine takes moves for both sides and plays none.
    pub fn new_game(self) -> &'static [&'static str] {
        match self {
            Interface::Uci => &["ucinewgame"],
            Interface::Xboard => &["new", "force", "easy"],
            Interface::Console => &[],
        }
    }

    pub fn set_option(self, option: &EngineOption) -> String {
        if self == Interface::Xboard { format!("option {option}") } else { option.command() }
    }

    /// A command that the engine answers once it has dealt with those before, and how that answer ends.
    pub fn ping(self, introduction: &Introduction) -> Option<(&'static str, &'static str)> {
        match self {
            Interface::Uci => Some(("isready", "readyok")),
            Interface::Xboard => introduction.has_feature("ping").then_some(("ping 1", "pong 1")),
            Interface::Console => None,
        }
    }
}

/// The commands that set a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PositionCommand {
    /// `position fen FEN moves ...`
    Position,
    /// The same, but `position startpos moves ...` for a game from the start.
    Startpos,
    /// `setboard FEN`, then a line for each move.
    Setboard,
    /// `fen FEN`, as some consoles have it, then a line for each move.
    Fen,
}

impl PositionCommand {
    pub fn lines(self, fen: &str, moves: &[String], introduction: &Introduction) -> Vec<String> {
        let verb = match self {
            PositionCommand::Position | PositionCommand::Startpos if moves.is_empty() => {
                return vec![format!("position fen {fen}")];
            }
            PositionCommand::Startpos if Some(fen) == named::fen_of("startpos") => {
                return vec![format!("position startpos moves {}", moves.join(" "))];
            }
            PositionCommand::Position | PositionCommand::Startpos => {
                return vec![format!("position fen {fen} moves {}", moves.join(" "))];
            }
            PositionCommand::Setboard => "setboard",
            PositionCommand::Fen => "fen",
        };
        let prefix = if introduction.has_feature("usermove") { "usermove " } else { "" };
        std::iter::once(format!("{verb} {fen}")).chain(moves.iter().map(|played| format!("{prefix}{played}"))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_decide_how_moves_are_sent() {
        let mut introduction = Introduction::default();
        let line = "White (1) : feature done=0 myname=\"Al's engine\" usermove=1 san=1 option=\"Own Book -check 1\"";
        let replies = introduction.read(Interface::Xboard, line);
        assert_eq!(replies[2..4], ["accepted usermove", "rejected san"]);
        assert_eq!((introduction.name.as_deref(), introduction.progress), (Some("Al's engine"), Progress::AsksForTime));
        assert_eq!(
            (&introduction.options[..], Interface::Xboard.ping(&introduction)),
            (&["Own Book".into()][..], None)
        );
        let lines = PositionCommand::Setboard.lines("FEN", &["e2e4".to_owned()], &introduction);
        assert_eq!(lines, ["setboard FEN", "usermove e2e4"]);
    }
}
