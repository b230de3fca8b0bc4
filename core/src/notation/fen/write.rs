//! Writing a FEN. Castling is `KQkq` in standard chess, and rook files (Shredder-FEN) otherwise.

use crate::chess::{CastlingClaim, Color, Piece, Position, Role, Wing};

/// All six fields.
pub fn write(position: &Position) -> String {
    let mut bytes = Vec::with_capacity(96);
    append(position, &mut bytes);
    String::from_utf8(bytes).unwrap_or_default()
}

/// Adds all six fields to `out`.
pub fn append(position: &Position, out: &mut Vec<u8>) {
    append_board(position, out);
    out.extend_from_slice(if position.turn() == Color::White { b" w " } else { b" b " });
    append_castling(position, out);
    match position.en_passant() {
        Some(square) => out.extend([b' ', b'a' + square.file(), b'1' + square.rank()]),
        None => out.extend_from_slice(b" -"),
    }
    for clock in [position.halfmove_clock(), position.fullmove_number()] {
        out.push(b' ');
        append_number(clock, out);
    }
}

/// Several times as fast as `write!`.
fn append_number(number: u32, out: &mut Vec<u8>) {
    if number >= 10 {
        append_number(number / 10, out);
    }
    out.push(b'0' + (number % 10) as u8);
}

fn append_board(position: &Position, out: &mut Vec<u8>) {
    let mut letters = [0; 64];
    for color in Color::ALL {
        for role in Role::ALL {
            for square in position.board().pieces(color, role) {
                letters[square.index()] = Piece { color, role }.letter() as u8;
            }
        }
    }
    // Every square writes a byte, and an empty one after another overwrites it: no branch to mispredict.
    let (mut text, mut length) = ([0; 72], 0);
    for row in letters.chunks_exact(8).rev() {
        let mut gap = 0;
        for &letter in row {
            gap = (gap + 1) * u8::from(letter == 0);
            length -= usize::from(gap > 1);
            text[length] = letter + (b'0' + gap) * u8::from(letter == 0);
            length += 1;
        }
        text[length] = b'/';
        length += 1;
    }
    out.extend_from_slice(&text[..length - 1]);
}

fn append_castling(position: &Position, out: &mut Vec<u8>) {
    if position.castling_rooks().is_empty() {
        return out.push(b'-');
    }
    let is_chess960 = position.is_chess960();
    for color in Color::ALL {
        let rooks = position.castling_rooks() & position.board().by_color(color);
        for rook in [rooks.highest(), rooks.lowest().filter(|_| rooks.has_several())].into_iter().flatten() {
            let claim = match is_chess960 {
                true => CastlingClaim::File(color, rook.file()),
                false => CastlingClaim::Wing(color, Wing::of(position.king(color), rook)),
            };
            out.push(claim.letter() as u8);
        }
    }
}
