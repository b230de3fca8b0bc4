//! How `mate` is reported.

use std::io::{self, Write};

use anstyle::AnsiColor;
use serde::{Serialize, Serializer};

use super::analyze::write_counts;
use super::output::printable;
use super::{Report, Summary, Verdict};
use crate::chess::{Color, Move, Position};
use crate::input::Source;
use crate::jobs::Account;
use crate::jobs::mate::{Claim, MateResult, MateSummary, Tally};
use crate::notation::{san, uci};
use crate::search::mate::{Finding, Solution, Variation};

const NOTICE: anstyle::Style = AnsiColor::Yellow.on_default();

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
    at_most: Option<i32>,
    first_move: Option<String>,
    #[serde(flatten)]
    play: Option<Play>,
}

/// What `--duals` adds.
#[derive(Serialize)]
struct Play {
    duals: usize,
    variations: Vec<Branch>,
    variations_complete: bool,
}

#[derive(Serialize)]
struct Branch {
    line: Vec<String>,
    continuations: Vec<String>,
}

impl Serialize for MateResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let name = |played: Move| uci::write(played, self.style);
        let names = |moves: &[Move]| moves.iter().copied().map(name).collect::<Vec<_>>();
        let branch = |variation: &Variation| Branch {
            line: variation.line.iter().map(|played| played.map_or("0000".to_owned(), name)).collect(),
            continuations: names(&variation.continuations),
        };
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
            at_most: self.at_most(),
            first_move: self.mate().map_or(self.first_move, |mate| mate.line.first().copied()).map(name),
            play: self.variations.as_ref().map(|variations| Play {
                duals: variations.duals(),
                variations: variations.list.iter().map(branch).collect(),
                variations_complete: variations.is_complete,
            }),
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

fn number(position: &Position, number: u32) -> String {
    format!("{number}{} ", if position.turn() == Color::White { "." } else { "..." })
}

impl MateResult {
    /// The attacker's last move, the defence or the threat, and the ways to go on.
    fn write_variation(&self, variation: &Variation, out: &mut dyn Write) -> io::Result<()> {
        let Variation { line, continuations } = variation;
        let (mut position, mut words) = (self.record.position, Vec::new());
        // A pass leaves the position's own number behind.
        let mut move_number = position.fullmove_number();
        for (ply, &played) in line.iter().enumerate() {
            if ply + 2 >= line.len() {
                let is_numbered = words.is_empty() || position.turn() == Color::White;
                let number = if is_numbered { number(&position, move_number) } else { String::new() };
                words.push(played.map_or("threatens".to_owned(), |played| number + &san::write(&position, played)));
            }
            move_number = move_number.saturating_add(u32::from(position.turn() == Color::Black));
            position = played.map_or(position.after_pass().unwrap_or(position), |played| position.after(played));
        }
        let ways: Vec<String> = continuations.iter().map(|&played| san::write(&position, played)).collect();
        let indent = 2 * line.len().div_ceil(2);
        write!(out, "{:indent$}{} {}{}", "", words.join(" "), number(&position, move_number), ways.join(" or "))?;
        if variation.is_dual() {
            write!(out, " {NOTICE}(dual){NOTICE:#}")?;
        }
        writeln!(out)
    }

    fn choices(&self, moves: &[Move]) -> String {
        moves.iter().map(|&played| san::write(&self.record.position, played)).collect::<Vec<_>>().join(" ")
    }

    fn numbered(&self, line: &[Move]) -> String {
        let mut position = self.record.position;
        let word = |(ply, &played): (usize, &Move)| {
            let is_numbered = ply == 0 || position.turn() == Color::White;
            let number = if is_numbered { number(&position, position.fullmove_number()) } else { String::new() };
            let word = number + &san::write(&position, played);
            position = position.after(played);
            word
        };
        line.iter().enumerate().map(word).collect::<Vec<_>>().join(" ")
    }

    fn finding_in_words(&self) -> String {
        let by = || self.first_move.map(|played| format!(", by {}", self.choices(&[played]))).unwrap_or_default();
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
                format!("{}{}; time ran out before its keys and line", length_in_words(*moves), by())
            }
            Some(Finding::Unknown { none_within, at_most: Some(moves), .. }) => {
                let shortest = length_in_words((i32::from(*none_within) + 1) * moves.signum());
                format!("{shortest} to {}{}; time ran out before the shortest was known", moves.unsigned_abs(), by())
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
    const COLUMNS: &'static [&'static str] = &[
        "status",
        "mate",
        "keys",
        "pv",
        "second_solutions",
        "claimed",
        "claim",
        "none_within",
        "proven",
        "seconds",
        "at_most",
        "first_move",
        "duals",
    ];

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
            write!(out, "; {NOTICE}second solution {}{NOTICE:#}", self.choices(&others))?;
        }
        writeln!(out)?;
        let Some(variations) = &self.variations else { return Ok(()) };
        variations.list.iter().try_for_each(|variation| self.write_variation(variation, out))?;
        if !variations.is_complete {
            writeln!(out, "  more variations are left out: there are too many, or time ran out")?;
        }
        Ok(())
    }
}

impl Summary for MateSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Tally { records, errors, mates, none, unknown, bounded, skipped, wrong_claims, second_solutions, duals } =
            self.tally;
        let counts = [
            (mates, "with a mate"),
            (none, "with none"),
            (bounded, "with a mate but out of time"),
            (unknown - bounded, "unknown"),
            (skipped, "skipped"),
            (errors, "unreadable"),
            (wrong_claims, "with a wrong claim"),
            (second_solutions, "with a second solution"),
            (duals, "with a dual"),
        ];
        write_counts(records, &counts, out)
    }
}
