//! FEN, X-FEN and Shredder-FEN.

use super::{Diagnostic, named};
use crate::chess::{Board, CastlingClaim, CastlingMode, Color, Piece, Position, Setup, Square, Wing};

/// Reads a whole text as one FEN or a well-known name. Returns the position and its warnings.
pub fn parse(text: &str, mode: CastlingMode) -> Result<(Position, Vec<Diagnostic>), Diagnostic> {
    let text = named::fen_of(text.trim()).unwrap_or(text);
    let setup = read_setup(text).ok_or_else(|| Diagnostic::new("fen", "not a FEN"))?;
    let (position, oddities) = setup.validate(mode).map_err(|reasons| {
        Diagnostic::new("illegal-position", reasons.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))
    })?;
    Ok((position, oddities.into_iter().map(|oddity| Diagnostic::new("odd-position", oddity)).collect()))
}

fn read_setup(text: &str) -> Option<Setup> {
    let mut fields = text.split_whitespace();
    let mut board = Board::default();
    let ranks: Vec<&str> = fields.next()?.split('/').collect();
    for (rank, row) in (0..8).rev().zip(<[&str; 8]>::try_from(ranks).ok()?) {
        let mut file = 0;
        for letter in row.chars() {
            (file < 8).then_some(())?;
            if letter.is_ascii_digit() {
                file += letter as u8 - b'0';
            } else {
                board.put(Square::at(file, rank), Piece::from_letter(letter)?);
                file += 1;
            }
        }
        (file == 8).then_some(())?;
    }
    let turn = Color::ALL[["w", "b"].iter().position(|&side| Some(side) == fields.clone().next())?];
    let mut setup = Setup::new(board, turn);
    for letter in fields.nth(1)?.chars().filter(|&letter| letter != '-') {
        setup.castling.try_push(CastlingClaim::from_letter(letter)?).ok()?;
    }
    setup.en_passant = Square::from_name(fields.next()?);
    setup.halfmove_clock = fields.next().unwrap_or("0").parse().ok()?;
    setup.fullmove_number = fields.next().unwrap_or("1").parse().ok()?;
    Some(setup)
}

/// All six fields. Castling is `KQkq` in standard chess, and rook files (Shredder-FEN) otherwise.
pub fn write(position: &Position) -> String {
    let mut text = String::new();
    for rank in (0..8).rev() {
        let mut gap = 0;
        for file in 0..8 {
            let Some(piece) = position.board().piece_at(Square::at(file, rank)) else {
                gap += 1;
                continue;
            };
            text.extend(char::from_digit(gap, 10).filter(|_| gap > 0));
            text.push(piece.letter());
            gap = 0;
        }
        text.extend(char::from_digit(gap, 10).filter(|_| gap > 0));
        text.push(if rank > 0 { '/' } else { ' ' });
    }
    text.push_str(if position.turn() == Color::White { "w " } else { "b " });
    for color in Color::ALL {
        let rooks = position.castling_rooks() & position.board().by_color(color);
        for rook in rooks.into_iter().collect::<Vec<_>>().into_iter().rev() {
            let claim = match position.is_chess960() {
                true => CastlingClaim::File(color, rook.file()),
                false => CastlingClaim::Wing(color, Wing::of(position.king(color), rook)),
            };
            text.push(claim.letter());
        }
    }
    if position.castling_rooks().is_empty() {
        text.push('-');
    }
    let en_passant = position.en_passant().map_or("-".to_owned(), |square| square.to_string());
    format!("{text} {en_passant} {} {}", position.halfmove_clock(), position.fullmove_number())
}

/// The position of a FEN or name that a test knows to be good.
#[cfg(test)]
pub fn position(text: &str) -> Position {
    parse(text, CastlingMode::Auto).unwrap().0
}
