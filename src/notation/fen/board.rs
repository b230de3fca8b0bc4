//! The first field of a FEN: where the pieces stand.

use crate::chess::{Bitboard, Board, Piece, Square};
use crate::notation::{Diagnostic, Word};

pub fn read(field: Word) -> Result<Board, Diagnostic> {
    let mut board = Board::default();
    let (mut rank, mut file) = (7u8, 0u8);
    for byte in field.strip_suffix('/').unwrap_or(field.text).bytes() {
        match byte {
            b'/' if file == 8 && rank > 0 => (rank, file) = (rank - 1, 0),
            b'1'..=b'8' if file < 8 => file += byte - b'0',
            _ => {
                let piece = Piece::from_letter(byte.into()).filter(|_| file < 8).ok_or_else(|| explain(field))?;
                board.toggle(Bitboard::of(Square::at(file, rank)), piece);
                file += 1;
            }
        }
    }
    if (rank, file) == (0, 8) { Ok(board) } else { Err(explain(field)) }
}

/// Why `field` is no board.
#[cold]
fn explain(field: Word) -> Diagnostic {
    let ranks = field.split('/').count();
    if ranks == 1 {
        let found = if field.is_empty() { "nothing".to_owned() } else { field.to_string() };
        return field.fault("fen", format!("expected a FEN, found {found}"));
    }
    let ninth = field.split('/').nth(8).filter(|ninth| ranks == 9 && ninth.len() != 8);
    let has_pocket_rank = ninth.is_some_and(|ninth| ninth.chars().all(|c| Piece::from_letter(c).is_some()));
    if ranks >= 8 && (field.contains(['[', '~']) || has_pocket_rank && !field.ends_with('/')) {
        let message = "pockets and promoted marks belong to the crazyhouse variant, which is not supported";
        return field.fault("variant", message);
    }
    if let Some(stray) = field.text.matches(|c| !is_board_character(c)).next().map(|stray| field.part(stray)) {
        return stray
            .fault("fen", format!("{stray} in the FEN is neither a piece nor a number of squares from 1 to 8"));
    }
    let width = |row: &str| row.chars().map(|c| c.to_digit(10).unwrap_or(1) as usize).sum::<usize>();
    match (1..=8).rev().zip(field.text.split('/')).find(|(_, row)| width(row) != 8) {
        Some((rank, row)) if ranks == 8 => {
            field.part(row).fault("fen", format!("rank {rank} of the FEN has {} squares, not 8", width(row)))
        }
        _ => field.fault("fen", format!("the FEN has {ranks} ranks, not 8")),
    }
}

fn is_board_character(c: char) -> bool {
    matches!(c, '1'..='8' | '/') || Piece::from_letter(c).is_some()
}

/// The first word of `text` that is a board, or what damage has left of one.
pub fn find_board(text: Word) -> Option<Word> {
    let mut words = text.text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\'' | '|'));
    let is_board = |word: &&str| {
        let slashes = word.bytes().filter(|&byte| byte == b'/').count();
        slashes >= 7 && !word.contains("://") || slashes >= 3 && word.chars().all(is_board_character)
    };
    words.find(is_board).map(|word| text.part(word))
}
