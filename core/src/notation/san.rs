//! Moves in standard algebraic notation.

use crate::chess::{Move, MoveKind, Position, Role, Wing};

/// The shortest unambiguous form of a legal move, with its check mark.
pub fn write(position: &Position, played: Move) -> String {
    let mut text = match played.wing() {
        Some(Wing::Kingside) => "O-O".to_owned(),
        Some(Wing::Queenside) => "O-O-O".to_owned(),
        None => piece_move(position, played),
    };
    let after = position.after(played);
    if after.is_check() {
        text.push(if after.has_legal_move() { '+' } else { '#' });
    }
    text
}

/// Legal moves played one after another, with spaces between them.
pub fn write_line(position: &Position, line: &[Move]) -> String {
    let play =
        |position: &mut Position, &played| Some(write(&std::mem::replace(position, position.after(played)), played));
    Vec::from_iter(line.iter().scan(*position, play)).join(" ")
}

fn piece_move(position: &Position, played: Move) -> String {
    let mut text = String::new();
    let captures = position.captured_by(played).is_some();
    if played.role == Role::Pawn {
        text.extend(captures.then_some(played.from.file_letter()));
    } else {
        text.push(played.role.letter().to_ascii_uppercase());
        let moves = position.legal_moves();
        let rivals = moves.iter().filter(|other| {
            (other.role, other.to, other.kind) == (played.role, played.to, MoveKind::Plain) && other.from != played.from
        });
        let origin = played.from.to_string();
        text.push_str(if rivals.clone().next().is_none() {
            ""
        } else if rivals.clone().all(|other| other.from.file() != played.from.file()) {
            &origin[..1]
        } else if rivals.clone().all(|other| other.from.rank() != played.from.rank()) {
            &origin[1..]
        } else {
            &origin
        });
    }
    text.extend(captures.then_some('x'));
    text.push_str(&played.to.to_string());
    if let Some(role) = played.promotion() {
        text.extend(['=', role.letter().to_ascii_uppercase()]);
    }
    text
}
