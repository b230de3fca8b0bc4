//! A diagnosis in words, as the command and the library both show it.

use std::fmt;

use super::findings::{Cause, Diagnosis, FailingPosition};
use crate::notation::diagram;

/// What stands before the title of a second fault.
pub const ALSO: &str = "\nAlso, deeper down: ";

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n{}\n", self.title, self.details().join("\n"))?;
        self.also.iter().try_for_each(|also| write!(f, "{ALSO}{also}"))
    }
}

impl Diagnosis {
    /// Its title, and that of a second fault.
    pub fn titles(&self) -> String {
        self.each().map(|diagnosis| diagnosis.title.as_str()).collect::<Vec<_>>().join("; ")
    }

    /// The lines below the title. They quote the engine, so they are not yet safe for a terminal.
    pub fn details(&self) -> Vec<String> {
        let mut lines = describe(&self.found, &self.path);
        lines.push(field("Evidence", self.evidence()));
        if let Some(minimal) = self.minimal.as_ref().filter(|minimal| minimal.commands != self.found.commands) {
            lines.extend(["", "  With all that the fault does not need taken away:", ""].map(str::to_owned));
            lines.extend(describe(minimal, &[]));
        }
        let smallest = self.smallest();
        lines.push(String::new());
        lines.extend(fields("By hand", &smallest.commands));
        lines.extend((!smallest.reproduce.is_empty()).then(|| field("Reproduce", &smallest.reproduce)));
        lines
    }

    fn evidence(&self) -> &'static str {
        let is_closure = self.found.reproduce.is_empty();
        match self.cause {
            _ if self.repeatable && self.found.state.is_some() => {
                "the count is right, but what the engine shows is not"
            }
            Cause::Capacity => "the position is wrong as a FEN, and right with fewer pieces",
            Cause::Clocks => "the position is right with its clocks reset; perft knows no draws",
            Cause::Moves => {
                "the position is right as a FEN, but wrong when `moves` leads to it; look at how those are read and kept"
            }
            Cause::Hash => {
                "each position below is right by itself, and it takes a depth with transpositions (or else a move is taken back wrongly, deep down)"
            }
            Cause::Generation => "the position is wrong when it is given as a FEN, with no move made",
            Cause::Fen => "the position is wrong as a FEN, but right when a move leads to it",
            Cause::Make => "the position is right as a FEN, but wrong when these moves lead to it",
            Cause::Unmake => "each position below is right by itself, so one move spoils the next",
            Cause::MakeOrUnmake => {
                "each position below is right as a FEN, so a move is made or taken back wrongly (or a hash table errs)"
            }
            _ if is_closure && self.repeatable => "it fails in the same way when it is called again",
            _ if is_closure => "it did not fail when it was called again",
            _ if !self.repeatable => "a new process did not fail when it was asked again",
            Cause::Hang => "a new process hangs too; if the engine is only slow, raise --timeout",
            _ => "a new process fails in the same way",
        }
    }
}

fn describe(failing: &FailingPosition, path: &[String]) -> Vec<String> {
    let mut lines: Vec<String> = diagram::draw(&failing.position, "    ").split('\n').map(str::to_owned).collect();
    lines.push(field("FEN", &failing.fen));
    if !path.is_empty() && path != failing.asked.moves {
        lines.push(field("Path", &path.join(" ")));
    }
    let asked = &failing.asked;
    if !asked.moves.is_empty() {
        lines.push(field("Given as", &format!("{} moves {}", asked.fen, asked.moves.join(" "))));
    }
    let answer = match (&failing.fault, asked.nodes) {
        (Some(fault), _) => fault.to_string(),
        (None, nodes) => format!("the engine counts {}", nodes.unwrap_or_default()),
    };
    lines.push(match &failing.state {
        Some(state) => field("State", state),
        None => field(&format!("Depth {}", asked.depth), &format!("expected {}, {answer}", asked.expected)),
    });
    for group in failing.moves.chunk_by(|one, other| (one.rule, one.error) == (other.rule, other.error)) {
        let (initial, rest) = group[0].error.name().split_at(1);
        let moves: Vec<&str> = group.iter().map(|wrong| wrong.text.as_str()).collect();
        let doubt = if failing.guessed { "probably among " } else { "" };
        let text = format!("{doubt}{} ({})", moves.join(" "), group[0].rule.description);
        lines.push(field(&(initial.to_uppercase() + rest), &text));
    }
    if !failing.miscounted.is_empty() {
        let after = failing.last_right.as_ref().map(|played| format!(" (the first comes after {played})"));
        lines.push(field("Miscounted", &(failing.miscounted.join(" ") + &after.unwrap_or_default())));
    }
    lines.extend(failing.fault.iter().flat_map(|fault| fields("Last lines", &fault.last_lines)));
    lines
}

/// A line with its name in the margin.
pub fn field(name: &str, text: &str) -> String {
    let label = if name.is_empty() { String::new() } else { format!("{name}:") };
    format!("  {label:<12}{text}")
}

fn fields(name: &str, lines: &[String]) -> Vec<String> {
    lines.iter().enumerate().map(|(index, line)| field(if index == 0 { name } else { "" }, line)).collect()
}
