//! The first field of a FEN: where the pieces stand.

use crate::chess::{Bitboard, Board, Color, Piece, Role};
use crate::notation::{Diagnostic, Word};

/// What a character stands for, after the twelve pieces.
const GAP: u8 = 12;
const SLASH: u8 = 13;
const STRAY: u8 = 14;

/// A slash adds this to the count of squares, so that one sum counts both.
const SLASH_WIDTH: u8 = 128;
const RANK_STARTS: u64 = 0x0101_0101_0101_0100;

/// For each byte, what it stands for and how many squares it covers.
const SYMBOLS: [(u8, u8); 256] = {
    let mut symbols = [(STRAY, 0); 256];
    symbols[b'/' as usize] = (SLASH, SLASH_WIDTH);
    let mut index = 0;
    while index < 12 {
        symbols[piece(index).letter() as usize] = (index as u8, 1);
        symbols[b'1' as usize + index % 8] = (GAP, 1 + index as u8 % 8);
        index += 1;
    }
    symbols
};

const fn piece(index: usize) -> Piece {
    Piece { color: Color::ALL[index / 6], role: Role::ALL[index % 6] }
}

pub fn read(field: Word) -> Result<Board, Diagnostic> {
    let ranks = field.strip_suffix('/').unwrap_or(field.text);
    read_start(ranks).filter(|&(_, length)| length == ranks.len()).map(|(board, _)| board).ok_or_else(|| explain(field))
}

/// The board that starts `text`, and its length. No branch depends on which character of a board
/// comes next, since none could be predicted; [`explain`] finds a fault.
#[inline(always)]
pub fn read_start(text: &str) -> Option<(Board, usize)> {
    let mut sets = [0u64; 16];
    let (mut passed, mut length) = (0u64, 0);
    for (symbol, width) in
        text.bytes().map(|byte| SYMBOLS[usize::from(byte)]).take_while(|&(symbol, _)| symbol != STRAY)
    {
        sets[usize::from(symbol & 15)] |= 1 << (passed & 63);
        passed += u64::from(width);
        length += 1;
    }
    if passed != 64 + 7 * u64::from(SLASH_WIDTH) || sets[usize::from(SLASH)] != RANK_STARTS {
        return None;
    }
    let mut board = Board::default();
    for (index, set) in sets[..12].iter().enumerate() {
        // A FEN starts at the eighth rank.
        board.toggle(Bitboard(set.swap_bytes()), piece(index));
    }
    Some((board, length))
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

pub fn is_board_character(c: char) -> bool {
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
