//! How an engine is started.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use super::log::Log;
use super::quoting::Quoting;

/// A program and its arguments. No shell ever sees them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandLine {
    pub program: String,
    pub arguments: Vec<String>,
}

impl FromStr for CommandLine {
    type Err = String;

    /// Splits at spaces outside quotes, and expands nothing. The name of a file is one word as it
    /// stands, whatever spaces or backslashes it holds.
    fn from_str(text: &str) -> Result<CommandLine, String> {
        if ["", std::env::consts::EXE_SUFFIX].iter().any(|suffix| Path::new(&format!("{text}{suffix}")).is_file()) {
            return Ok(CommandLine { program: text.to_owned(), arguments: Vec::new() });
        }
        let mut words = Quoting::HERE.split(text).map_err(|error| error.to_string())?.into_iter();
        let program = words.next().filter(|word| !word.is_empty()).ok_or("it names no program")?;
        Ok(CommandLine { program, arguments: words.collect() })
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Quoting::HERE.join(&[std::slice::from_ref(&self.program), &self.arguments].concat()))
    }
}

/// What `setoption` sets. A button has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineOption {
    pub name: String,
    pub value: Option<String>,
}

impl EngineOption {
    pub fn command(&self) -> String {
        let value = self.value.as_ref().map(|value| format!(" value {value}")).unwrap_or_default();
        format!("setoption name {}{value}", self.name)
    }
}

impl fmt::Display for EngineOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.value.iter().try_for_each(|value| write!(f, "={value}"))
    }
}

impl FromStr for EngineOption {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<EngineOption, &'static str> {
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        if !is_one_line(text) {
            return Err("an option cannot hold a line break or another control character");
        }
        if name.trim().is_empty() {
            return Err("expected NAME=VALUE");
        }
        Ok(EngineOption { name: name.trim().to_owned(), value: value.map(str::to_owned) })
    }
}

/// Whether no reader could take `text` for more than one line.
pub fn is_one_line(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
}

/// All that the user has said about an engine.
#[derive(Clone)]
pub struct Launch {
    pub command: CommandLine,
    pub options: Vec<EngineOption>,
    /// How long one answer may take. Each command has its own default.
    pub timeout: Option<Duration>,
    /// The lines that each process is sent before any other.
    pub init: Vec<String>,
    pub log: Option<Log>,
}

impl From<CommandLine> for Launch {
    fn from(command: CommandLine) -> Launch {
        Launch { command, options: Vec::new(), timeout: None, init: Vec::new(), log: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_split_and_not_expanded() {
        let command: CommandLine = "'my engine' $HOME; \"a b\" *".parse().unwrap();
        assert_eq!(command.program, "my engine");
        assert_eq!(command.arguments, ["$HOME;", "a b", "*"]);
        assert_eq!(command.to_string().parse(), Ok(command));
        for bad in ["", "  ", "''", "engine 'open"] {
            assert!(bad.parse::<CommandLine>().is_err(), "{bad}");
        }
    }

    #[test]
    fn an_option_is_one_line() {
        let command = |text: &str| text.parse::<EngineOption>().map(|option| option.command());
        assert_eq!(command("Use NNUE=a=b").unwrap(), "setoption name Use NNUE value a=b");
        assert_eq!(command("Clear Hash").unwrap(), "setoption name Clear Hash");
        for bad in ["=1", "Hash=1\nquit", "Hash\r=1", "Hash=1\u{2028}quit"] {
            assert!(command(bad).is_err(), "{bad:?}");
        }
    }
}
