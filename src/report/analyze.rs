//! How `analyze` is reported.

use std::fmt;
use std::io::{self, Write};

use arrayvec::ArrayString;
use serde::{Serialize, Serializer};

use super::output::{EachRow, Value, printable};
use super::{Report, Summary};
use crate::chess::{Bitboard, Color, Status};
use crate::input::{Ply, Score, Source};
use crate::jobs::analyze::{Analysis, AnalyzeSummary, Tally};
use crate::notation::{diagram, fen, uci};

pub(super) const COLUMNS: [&str; 22] = [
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
    "ply",
    "played",
    "clock",
    "played_cp",
    "played_mate",
    "result",
];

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

    /// With spaces between them.
    fn append_to(self, text: &mut ArrayString<NAMES_BYTES>) -> std::ops::Range<usize> {
        let start = text.len();
        for square in self.squares {
            if text.len() > start {
                text.push(' ');
            }
            text.push(square.file_letter());
            if self.letters == 2 {
                text.push(char::from(b'1' + square.rank()));
            }
        }
        start..text.len()
    }
}

/// Room for the six lists of a position, since a square is in at most three.
const NAMES_BYTES: usize = 3 * 3 * 64 + 16;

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
        let mut text = ArrayString::new();
        self.append_to(&mut text);
        f.write_str(&text)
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
    #[serde(flatten)]
    game: Option<GameFields>,
}

#[derive(Clone, Copy, Serialize)]
struct GameFields {
    ply: u16,
    #[serde(serialize_with = "move_name")]
    played: Option<ArrayString<5>>,
    clock: Option<f64>,
    played_cp: Option<i16>,
    played_mate: Option<i16>,
    result: Option<&'static str>,
}

fn move_name<S: Serializer>(name: &Option<ArrayString<5>>, serializer: S) -> Result<S::Ok, S::Error> {
    name.as_deref().serialize(serializer)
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
            game: self.ply.map(|Ply { number, played, remarks, result }| GameFields {
                ply: number,
                played: played.map(|played| uci::name(played, self.style)),
                clock: remarks.clock_ms.map(|clock| f64::from(clock) / 1000.0),
                played_cp: if let Some(Score::Cp(cp)) = remarks.score { Some(cp) } else { None },
                played_mate: if let Some(Score::Mate(moves)) = remarks.score { Some(moves) } else { None },
                result: result.map(|result| result.name()),
            }),
        }
    }

    /// A record of a file takes one line, and the one position of the command line is drawn. `more` comes last.
    pub(super) fn write_with(
        &self,
        source: Option<&Source>,
        more: Option<&str>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let gap = match source.filter(|source| source.line.is_some()) {
            Some(source) => write!(out, "{}: ", printable(&source.label())).map(|()| "; ")?,
            None => {
                writeln!(out, "{}\n{}", diagram::draw(&self.position, ""), fen::write(&self.position)).map(|()| "\n")?
            }
        };
        self.write_facts(gap, out)?;
        more.iter().try_for_each(|more| write!(out, "{gap}{more}"))?;
        writeln!(out)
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
        if let Some(played) = self.ply.and_then(|ply| ply.played) {
            write!(out, "{gap}played {}", uci::name(played, self.style))?;
        }
        Ok(())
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
    const COLUMNS: &'static [&'static str] = &COLUMNS;

    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        self.write_with(source, None, out)
    }

    fn write_rows(&self, each_row: EachRow) -> io::Result<()> {
        let fields @ Fields { checkers, open_files, game, .. } = &self.fields();
        let (Sides { white: white_pins, black: black_pins }, pawns) = (&fields.pinned, &fields.passed_pawns);
        let mut text = ArrayString::new();
        let lists = [checkers, white_pins, black_pins, &pawns.white, &pawns.black, open_files]
            .map(|it| it.append_to(&mut text));
        let [checkers, white_pins, black_pins, white_pawns, black_pawns, open_files] =
            lists.map(|span| Value::Text(&text[span]));
        let moves = fields.moves.map(|moves| moves.join(" "));
        each_row(&[
            Value::Text(status_name(fields.status)),
            Value::Integer(fields.legal_moves.into()),
            checkers,
            Value::Flag(fields.double_check),
            white_pins,
            black_pins,
            Value::Integer(fields.material.white.into()),
            Value::Integer(fields.material.black.into()),
            Value::Integer(fields.balance.into()),
            white_pawns,
            black_pawns,
            open_files,
            Value::Flag(fields.cannot_force_mate),
            Value::text(moves.as_deref()),
            Value::integer(fields.occurrences),
            fields.threefold_repetition.map_or(Value::Null, Value::Flag),
            Value::integer(game.map(|game| game.ply)),
            Value::text(game.as_ref().and_then(|game| game.played.as_deref())),
            game.and_then(|game| game.clock).map_or(Value::Null, Value::Float),
            Value::integer(game.and_then(|game| game.played_cp)),
            Value::integer(game.and_then(|game| game.played_mate)),
            Value::text(game.and_then(|game| game.result)),
        ])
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
