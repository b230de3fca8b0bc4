//! Why a way of asking was not taken, and what the user is told when none was.

use crate::diagnosis::Fault;

const LINES_SHOWN: usize = 6;
const CHARACTERS_SHOWN: usize = 120;
const MISSES_SHOWN: usize = 3;

/// They sort so that the most telling comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    /// It printed counts, but not those of the probes.
    WrongCounts,
    /// The process ended, or flooded its output.
    Failed,
    /// It has not read its input, or not answered a ping.
    Busy,
    OnStandardError,
    Searches,
    Refused,
    NoCount,
    NoGreeting,
}

#[derive(Clone, Debug)]
pub(super) struct Miss {
    pub reason: Reason,
    pub sent: Vec<String>,
    pub received: Vec<String>,
    /// Continues "it".
    pub remark: String,
}

impl Miss {
    pub fn new(reason: Reason, sent: Vec<String>, received: &[String], remark: impl Into<String>) -> Miss {
        let mut last: Vec<&String> = received.iter().rev().filter(|line| !line.is_empty()).take(LINES_SHOWN).collect();
        last.reverse();
        let received = last.into_iter().map(|line| line.chars().take(CHARACTERS_SHOWN).collect()).collect();
        Miss { reason, sent, received, remark: remark.into() }
    }

    pub fn of_fault(sent: Vec<String>, fault: &Fault) -> Miss {
        Miss::new(Reason::Failed, sent, &fault.last_lines, &fault.message)
    }
}

/// No way of asking gave answers that follow the position and the depth, so there is no verdict.
#[derive(Clone, Debug)]
pub struct NotUnderstood {
    pub(super) name: String,
    /// The flag that has narrowed the trials, if one has.
    pub(super) flag: Option<String>,
    pub(super) misses: Vec<Miss>,
    pub(super) is_command: bool,
    /// Whether it ended, or read nothing, when it was run with no question in its arguments.
    pub(super) may_be_command: bool,
}

impl NotUnderstood {
    pub fn headline(&self) -> String {
        let flag = self.flag.as_ref().map(|flag| format!(" with {flag}")).unwrap_or_default();
        format!("{} gives no perft count that can be understood{flag}, so nothing is said of its moves", self.name)
    }

    /// Whether it crashed however it was run. A tool that prints its usage only lacks its arguments.
    pub fn only_crashes(&self) -> bool {
        let shows_usage = |miss: &Miss| miss.received.iter().any(|line| line.to_lowercase().contains("usage"));
        let crashed = |miss: &Miss| miss.remark.starts_with("crashed") && !shows_usage(miss);
        self.may_be_command && !self.misses.is_empty() && self.misses.iter().all(crashed)
    }

    /// What was sent and what came back, then what would mend it. Not yet safe for a terminal.
    pub fn details(&self) -> Vec<String> {
        let (mut sorted, mut misses): (Vec<&Miss>, Vec<&Miss>) = (self.misses.iter().collect(), Vec::new());
        sorted.sort_by_key(|miss| miss.reason);
        for miss in sorted {
            misses.extend(misses.iter().all(|other| other.sent.last() != miss.sent.last()).then_some(miss));
        }
        let (shown, others) = misses.split_at(misses.len().min(MISSES_SHOWN));
        let mut lines = Vec::new();
        for miss in shown {
            lines.extend(miss.sent.iter().map(|line| format!("  > {line}")));
            lines.extend(miss.received.iter().map(|line| format!("  | {line}")));
            lines.push(format!("  It {}.", miss.remark));
        }
        let asked: Vec<String> =
            others.iter().filter_map(|miss| miss.sent.last()).map(|line| format!("`{line}`")).collect();
        lines.extend((!asked.is_empty()).then(|| format!("  Also sent: {}.", asked.join(", "))));
        lines.extend(self.advice().into_iter().map(str::to_owned));
        lines
    }

    fn advice(&self) -> Vec<&'static str> {
        let is_slow = self.misses.iter().any(|miss| miss.reason == Reason::Busy);
        let all = [
            (
                self.flag.as_ref().is_some_and(|flag| flag.starts_with("--protocol")),
                "Leave out --protocol to try them all.",
            ),
            (self.is_command, "It should count {fen} to {depth} plies, print the total and exit with status 0."),
            (
                self.may_be_command,
                "If it takes the position in its arguments: --engine 'PROGRAM --fen {fen} --depth {depth}'.",
            ),
            (
                !self.is_command,
                "If its command is another: --ask 'perft {depth} {fen}', and --init LINE for what it needs first.",
            ),
            (is_slow, "If it is only slow: --timeout SECONDS."),
            (!self.is_command, "If it has no perft: `plyforge scaffold LANGUAGE` prints a short program to fill in."),
            (true, "--log FILE keeps the whole conversation."),
        ];
        all.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
    }
}
