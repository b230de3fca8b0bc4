//! Records as clean EPD.

use super::record::Claims;
use crate::chess::{Move, Position};
use crate::notation::uci::{self, CastlingStyle};
use crate::notation::{epd, fen, moves, san};

/// One line, without its newline, that reads back to the same record. A record with counts takes the
/// form that perft harnesses expect, `FEN ;D1 20 ;D2 400`; any other is standard EPD.
pub fn write_epd(position: &Position, id: Option<&str>, claims: &Claims) -> String {
    if claims.counts.is_empty() {
        return write_standard_epd(position, id, claims, &[]);
    }
    operations(position, id, claims)
        .iter()
        .fold(fen_fields(position, claims).join(" "), |line, operation| line + " ;" + operation)
}

/// Standard EPD whatever the claims, with `more` operations after them.
pub fn write_standard_epd(position: &Position, id: Option<&str>, claims: &Claims, more: &[String]) -> String {
    let mut operations = operations(position, id, claims);
    if (position.halfmove_clock(), position.fullmove_number()) != (0, 1) {
        operations.push(format!("hmvc {}", position.halfmove_clock()));
        operations.push(format!("fmvn {}", position.fullmove_number()));
    }
    operations
        .iter()
        .chain(more)
        .fold(fen_fields(position, claims)[..4].join(" "), |line, operation| line + " " + operation + ";")
}

fn operations(position: &Position, id: Option<&str>, claims: &Claims) -> Vec<String> {
    let mut operations = Vec::new();
    for count in &claims.counts {
        operations.push(format!("D{} {}", count.depth, count.nodes));
        let stats = claims.stats.iter().filter(|expected| expected.depth == count.depth);
        operations.extend(stats.map(|expected| format!("{} {}", expected.stat.name(), expected.count)));
    }
    operations.extend(play(position, claims));
    operations.extend(id.map(|id| format!("id {}", epd::quote(id))));
    operations.extend(claims.rating.map(|rating| format!("rating {rating}")));
    operations.extend((!claims.themes.is_empty()).then(|| format!("themes \"{}\"", claims.themes.join(" "))));
    operations.extend(points(position, claims));
    operations.extend(claims.notes.iter().map(|note| match note.text.parse::<i64>() {
        _ if note.text.is_empty() && !note.opcode.starts_with('c') => note.opcode.to_owned(),
        Ok(_) if matches!(note.opcode, "acd" | "acn" | "acs" | "ce" | "rc" | "tcgs") => {
            format!("{} {}", note.opcode, note.text)
        }
        _ if matches!(note.opcode, "pm" | "sm")
            && moves::parse(position, &note.text).is_ok_and(|it| san::write(position, it) == note.text) =>
        {
            format!("{} {}", note.opcode, note.text)
        }
        _ => format!("{} {}", note.opcode, epd::quote(&note.text)),
    }));
    operations
}

fn fen_fields(position: &Position, claims: &Claims) -> Vec<String> {
    let mut fields: Vec<String> = fen::write(position).split(' ').map(str::to_owned).collect();
    if let Some(square) = claims.stated_en_passant {
        fields[3] = square.to_string();
    }
    fields
}

fn play(position: &Position, claims: &Claims) -> impl Iterator<Item = String> {
    let alternatives = |moves: &[Move]| joined(moves.iter().map(|&played| san::write(position, played)), " ");
    let operands = [
        ("bm", alternatives(&claims.best_moves)),
        ("am", alternatives(&claims.avoid_moves)),
        ("dm", claims.mate.map(|moves| moves.to_string()).unwrap_or_default()),
        ("pv", san::write_line(position, &claims.line)),
    ];
    let given = operands.into_iter().filter(|(_, operand)| !operand.is_empty());
    given.map(|(opcode, operand)| format!("{opcode} {operand}")).chain(claims.is_puzzle.then(|| "puzzle".to_owned()))
}

/// In both forms, since tools read one or the other. A `c0` that the record has of its own stays.
fn points(position: &Position, claims: &Claims) -> Vec<String> {
    if claims.points.is_empty() {
        return Vec::new();
    }
    let style = CastlingStyle::of(position, Default::default());
    let scored = || claims.points.iter().copied();
    let pairs = scored().map(|(played, points)| format!("{}={points}", san::write(position, played)));
    let comments = [
        ("c0", joined(pairs, ", ")),
        ("c8", joined(scored().map(|(_, points)| points.to_string()), " ")),
        ("c9", joined(scored().map(|(played, _)| uci::write(played, style)), " ")),
    ];
    let free = comments.into_iter().filter(|(opcode, _)| claims.notes.iter().all(|note| note.opcode != *opcode));
    free.map(|(opcode, text)| format!("{opcode} \"{text}\"")).collect()
}

fn joined(words: impl Iterator<Item = String>, separator: &str) -> String {
    words.collect::<Vec<_>>().join(separator)
}
