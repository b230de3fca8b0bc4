//! How `mate` is reported.

use std::io::{self, Write};

use anstyle::AnsiColor;
use serde::{Serialize, Serializer};

use super::analyze::write_counts;
use super::output::printable;
use super::{Report, Summary, Verdict};
use crate::chess::{Color, Move};
use crate::input::Source;
use crate::jobs::Account;
use crate::jobs::mate::{Claim, MateResult, MateSummary, Tally};
use crate::notation::{san, uci};
use crate::search::mate::{Finding, Solution};

#[derive(Serialize)]
struct Fields {
    status: &'static str,
    mate: Option<i32>,
    keys: Vec<String>,
    pv: Vec<String>,
    second_solutions: Vec<String>,
    claimed: Option<i32>,
    claim: Option<Claim>,
    none_within: Option<u8>,
    proven: Option<i32>,
    seconds: f64,
}

impl Serialize for MateResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = |moves: &[Move]| moves.iter().map(|&played| uci::write(played, self.style)).collect::<Vec<_>>();
        let fields = Fields {
            status: match self.finding {
                Some(Finding::Mate(_)) => "mate",
                Some(Finding::None) => "none",
                Some(Finding::Unknown { .. }) => "unknown",
                None => "skipped",
            },
            mate: self.mate().map(|mate| mate.moves),
            keys: self.mate().map(|mate| names(&mate.keys)).unwrap_or_default(),
            pv: self.mate().map(|mate| names(&mate.line)).unwrap_or_default(),
            second_solutions: names(&self.second_solutions()),
            claimed: self.record.claims.mate,
            claim: self.claim(),
            none_within: self.none_within(),
            proven: self.proven(),
            seconds: self.seconds,
        };
        fields.serialize(serializer)
    }
}

fn length_in_words(moves: i32) -> String {
    match moves {
        0 => "checkmated".to_owned(),
        1.. => format!("mate in {moves}"),
        _ => format!("mated in {}", moves.unsigned_abs()),
    }
}

impl MateResult {
    fn choices(&self, moves: &[Move]) -> String {
        moves.iter().map(|&played| san::write(&self.record.position, played)).collect::<Vec<_>>().join(" ")
    }

    fn numbered(&self, line: &[Move]) -> String {
        let mut position = self.record.position;
        let word = |(ply, &played): (usize, &Move)| {
            let number = match position.turn() {
                Color::White => format!("{}. ", position.fullmove_number()),
                Color::Black if ply == 0 => format!("{}... ", position.fullmove_number()),
                Color::Black => String::new(),
            };
            let word = number + &san::write(&position, played);
            position = position.after(played);
            word
        };
        line.iter().enumerate().map(word).collect::<Vec<_>>().join(" ")
    }

    fn finding_in_words(&self) -> String {
        match &self.finding {
            Some(Finding::Mate(mate)) if mate.moves == 0 => length_in_words(0),
            Some(Finding::Mate(mate)) => {
                let kind = if mate.moves > 0 { "key" } else { "best defence" };
                let plural = if mate.keys.len() == 1 { "" } else { "s" };
                let (keys, line) = (self.choices(&mate.keys), self.numbered(&mate.line));
                format!("{}; {kind}{plural} {keys}; {line}", length_in_words(mate.moves))
            }
            Some(Finding::None) => format!("no mate within {}", self.max_moves),
            Some(Finding::Unknown { proven: Some(moves), .. }) => {
                format!("unknown: {} is proven, but time ran out before its keys and line", length_in_words(*moves))
            }
            Some(Finding::Unknown { none_within, .. }) => format!("unknown: out of time, no mate within {none_within}"),
            None => "not selected by --claimed".to_owned(),
        }
    }

    /// What the record gets wrong.
    fn objection(&self) -> Option<String> {
        match (self.claim()?, self.record.claims.mate?) {
            (Claim::WrongLength, 0) => Some("wrong length: the file claims 0".to_owned()),
            (Claim::WrongLength, claimed) => {
                Some(format!("wrong length: the file claims {}", length_in_words(claimed)))
            }
            (Claim::WrongKey, _) => Some(format!("wrong key: the file claims {}", self.choices(&self.false_keys()))),
            (Claim::WrongLine, _) => {
                let Solution::WrongAt(index) = self.mate()?.solution else { return None };
                let line = self.numbered(&self.record.claims.line[..=index]);
                Some(format!("wrong line: the last move of {line} does not mate in time"))
            }
            (Claim::Holds | Claim::Unchecked, _) => None,
        }
    }
}

impl Report for MateResult {
    const COLUMNS: &'static [&'static str] =
        &["status", "mate", "keys", "pv", "second_solutions", "claimed", "claim", "none_within", "proven", "seconds"];

    fn verdict(&self) -> Verdict {
        let is_settled = matches!(self.finding, Some(Finding::Mate(_) | Finding::None));
        match self.objection() {
            Some(objection) => Verdict::Fails(format!("{}; {objection}", self.finding_in_words())),
            None if is_settled && self.claim() != Some(Claim::Unchecked) => Verdict::Holds,
            None => Verdict::Skipped(self.finding_in_words()),
        }
    }

    fn account(&self) -> Account {
        MateResult::account(self)
    }

    /// Also one that ran out of time, or whose claim is beyond `--max-moves`.
    fn is_unsettled(&self) -> bool {
        self.finding.is_some() && self.verdict() != Verdict::Holds
    }

    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        if self.finding.is_none() {
            return Ok(());
        }
        if let Some(source) = source.filter(|source| source.line.is_some()) {
            write!(out, "{}: ", printable(&source.label()))?;
        }
        write!(out, "{}", self.finding_in_words())?;
        if let Some(objection) = self.objection() {
            let red = AnsiColor::Red.on_default();
            write!(out, "; {red}{objection}{red:#}")?;
        }
        if self.mate().is_some_and(|mate| mate.solution == Solution::Unchecked) {
            write!(out, "; time ran out before the file's solution was checked")?;
        }
        let others = self.second_solutions();
        if !others.is_empty() {
            let yellow = AnsiColor::Yellow.on_default();
            write!(out, "; {yellow}second solution {}{yellow:#}", self.choices(&others))?;
        }
        writeln!(out)
    }
}

impl Summary for MateSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Tally { records, errors, mates, none, unknown, skipped, wrong_claims, second_solutions } = self.tally;
        let counts = [
            (mates, "with a mate"),
            (none, "with none"),
            (unknown, "unknown"),
            (skipped, "skipped"),
            (errors, "unreadable"),
            (wrong_claims, "with a wrong claim"),
            (second_solutions, "with a second solution"),
        ];
        write_counts(records, &counts, out)
    }
}
