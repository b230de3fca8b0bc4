//! How `analyze` is reported.

use std::fmt;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::output::printable;
use super::{Report, Summary};
use crate::chess::{Bitboard, Color, Status};
use crate::input::Source;
use crate::jobs::analyze::{Analysis, AnalyzeSummary, Tally};
use crate::notation::{diagram, fen};

/// Names of squares or of files: a list in JSON, and words elsewhere.
#[derive(Clone, Copy)]
struct Names {
    squares: Bitboard,
    /// 1 for the file alone.
    letters: usize,
}

impl Names {
    fn of_squares(squares: Bitboard) -> Names {
        Names { squares, letters: 2 }
    }

    fn each(self) -> impl Iterator<Item = Name> {
        self.squares.into_iter().map(move |square| Name([b'a' + square.file(), b'1' + square.rank()], self.letters))
    }
}

struct Name([u8; 2], usize);

impl Name {
    fn as_str(&self) -> &str {
        str::from_utf8(&self.0[..self.1]).unwrap_or_default()
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Serialize for Names {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.each())
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.each().enumerate().try_for_each(|(index, name)| {
            f.write_str(if index == 0 { "" } else { " " })?;
            f.write_str(name.as_str())
        })
    }
}

#[derive(Serialize)]
struct Sides<T> {
    white: T,
    black: T,
}

#[derive(Serialize)]
struct Fields<'a> {
    status: Status,
    legal_moves: u32,
    checkers: Names,
    double_check: bool,
    pinned: Sides<Names>,
    material: Sides<u32>,
    balance: i32,
    passed_pawns: Sides<Names>,
    open_files: Names,
    cannot_force_mate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    occurrences: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threefold_repetition: Option<bool>,
}

impl Analysis {
    fn fields(&self) -> Fields<'_> {
        let by_side = |squares: Bitboard| {
            let of = |color| Names::of_squares(squares & self.position.board().by_color(color));
            Sides { white: of(Color::White), black: of(Color::Black) }
        };
        let [white, black] = self.facts.material;
        Fields {
            status: self.status(),
            legal_moves: self.facts.legal_moves,
            checkers: Names::of_squares(self.facts.checkers),
            double_check: self.facts.checkers.has_several(),
            pinned: by_side(self.facts.pinned),
            material: Sides { white, black },
            balance: white as i32 - black as i32,
            passed_pawns: by_side(self.facts.passed_pawns),
            open_files: Names { squares: self.facts.open_files, letters: 1 },
            cannot_force_mate: self.facts.is_two_knights,
            moves: self.moves.as_deref(),
            occurrences: self.occurrences,
            threefold_repetition: self.is_threefold(),
        }
    }

    /// The facts that apply, with `gap` before each but the first.
    fn write_facts(&self, gap: &str, out: &mut dyn Write) -> io::Result<()> {
        let Fields { status, legal_moves, checkers, double_check, material, balance, open_files, .. } = self.fields();
        write!(out, "{}{gap}legal moves {legal_moves}", status_name(status).replace('_', " "))?;
        if let Some(moves) = self.moves.as_ref().filter(|moves| !moves.is_empty()) {
            write!(out, " ({})", moves.join(" "))?;
        }
        write!(out, "{gap}material {} to {} ({balance:+})", material.white, material.black)?;
        let lists = [
            (if double_check { "double check from" } else { "check from" }, checkers),
            ("pinned", Names::of_squares(self.facts.pinned)),
            ("passed pawns", Names::of_squares(self.facts.passed_pawns)),
            ("open files", open_files),
        ];
        for (what, names) in lists.into_iter().filter(|(_, names)| names.squares.any()) {
            write!(out, "{gap}{what} {names}")?;
        }
        if self.facts.is_two_knights {
            write!(out, "{gap}two knights cannot force mate")?;
        }
        if let Some(occurrences @ 2..) = self.occurrences {
            let rule = if self.is_threefold() == Some(true) { "threefold repetition" } else { "repetition" };
            write!(out, "{gap}{rule}: on the board {occurrences} times")?;
        }
        writeln!(out)
    }
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Ongoing => "ongoing",
        Status::Checkmate => "checkmate",
        Status::Stalemate => "stalemate",
        Status::InsufficientMaterial => "insufficient_material",
        Status::FiftyMoves => "fifty_moves",
    }
}

impl Serialize for Analysis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields().serialize(serializer)
    }
}

impl Report for Analysis {
    const COLUMNS: &'static [&'static str] = &[
        "status",
        "legal_moves",
        "checkers",
        "double_check",
        "pinned_white",
        "pinned_black",
        "material_white",
        "material_black",
        "balance",
        "passed_pawns_white",
        "passed_pawns_black",
        "open_files",
        "cannot_force_mate",
        "moves",
        "occurrences",
        "threefold_repetition",
    ];

    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        if let Some(source) = source.filter(|_| self.occurrences.is_none()) {
            write!(out, "{}: ", printable(&source.label()))?;
            return self.write_facts("; ", out);
        }
        writeln!(out, "{}\n{}", diagram::draw(&self.position, ""), fen::write(&self.position))?;
        self.write_facts("\n", out)
    }

    fn rows(&self) -> Option<Vec<Vec<String>>> {
        let fields = self.fields();
        Some(vec![vec![
            status_name(fields.status).to_owned(),
            fields.legal_moves.to_string(),
            fields.checkers.to_string(),
            fields.double_check.to_string(),
            fields.pinned.white.to_string(),
            fields.pinned.black.to_string(),
            fields.material.white.to_string(),
            fields.material.black.to_string(),
            fields.balance.to_string(),
            fields.passed_pawns.white.to_string(),
            fields.passed_pawns.black.to_string(),
            fields.open_files.to_string(),
            fields.cannot_force_mate.to_string(),
            fields.moves.unwrap_or_default().join(" "),
            fields.occurrences.map(|count| count.to_string()).unwrap_or_default(),
            fields.threefold_repetition.map(|repeats| repeats.to_string()).unwrap_or_default(),
        ]])
    }
}

/// `records` and then each count that is not 0; nothing for a single record, which speaks for itself.
pub(super) fn write_counts(records: u64, counts: &[(u64, &str)], out: &mut dyn Write) -> io::Result<()> {
    if records <= 1 {
        return Ok(());
    }
    let parts: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    writeln!(out, "{records} records: {}", parts.join(", "))
}

impl Summary for AnalyzeSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Tally { records, errors, ongoing, checkmate, stalemate, insufficient_material, fifty_moves } = self.tally;
        let counts = [
            (ongoing, "ongoing"),
            (checkmate, "checkmate"),
            (stalemate, "stalemate"),
            (insufficient_material, "with insufficient material"),
            (fifty_moves, "past fifty moves"),
            (errors, "unreadable"),
        ];
        write_counts(records, &counts, out)
    }
}
