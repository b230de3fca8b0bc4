//! The shaders' move: one word, whose squares are seen from the side that plays it.

use crate::chess::Role;
#[cfg(test)]
use crate::chess::{Color, Move, MoveKind, Square};

const TO_SHIFT: u32 = 6;
const PIECE_SHIFT: u32 = 12;
const KIND_SHIFT: u32 = 15;

const PLAIN: u32 = 0;
const PROMOTION: u32 = 1;
const EN_PASSANT: u32 = 2;
const CASTLE: u32 = 3;

/// A piece's code has a bit for each board of [`crate::frontier::Packed`] that holds it.
const DIAGONAL: u32 = 1;
const STRAIGHT: u32 = 2;
const SPECIAL: u32 = 4;

const PIECES: [(&str, u32, Role); 6] = [
    ("PAWN", SPECIAL, Role::Pawn),
    ("KNIGHT", DIAGONAL | SPECIAL, Role::Knight),
    ("BISHOP", DIAGONAL, Role::Bishop),
    ("ROOK", STRAIGHT, Role::Rook),
    ("QUEEN", DIAGONAL | STRAIGHT, Role::Queen),
    ("KING", DIAGONAL | STRAIGHT | SPECIAL, Role::King),
];

/// The encoding, under the names that the shaders use.
pub(super) fn constants() -> impl Iterator<Item = (&'static str, u32)> {
    let fields = [
        ("MOVE_TO_SHIFT", TO_SHIFT),
        ("MOVE_PIECE_SHIFT", PIECE_SHIFT),
        ("MOVE_KIND_SHIFT", KIND_SHIFT),
        ("PLAIN", PLAIN),
        ("PROMOTION", PROMOTION),
        ("EN_PASSANT", EN_PASSANT),
        ("CASTLE", CASTLE),
        ("DIAGONAL_BIT", DIAGONAL),
        ("STRAIGHT_BIT", STRAIGHT),
        ("SPECIAL_BIT", SPECIAL),
    ];
    fields.into_iter().chain(PIECES.map(|(name, code, _)| (name, code)))
}

/// The move that the shaders mean by `word` when `turn` is to move; none if it names no piece.
#[cfg(test)]
pub fn decode_move(word: u32, turn: Color) -> Option<Move> {
    let square = |bits: u32| Square::at(bits as u8 & 7, turn.rank(bits as u8 >> 3 & 7));
    let (_, _, arriving) = PIECES.into_iter().find(|&(_, code, _)| code == word >> PIECE_SHIFT & 7)?;
    let (role, kind) = match word >> KIND_SHIFT & 3 {
        PROMOTION => (Role::Pawn, MoveKind::Promotion(arriving)),
        EN_PASSANT => (arriving, MoveKind::EnPassant),
        CASTLE => (arriving, MoveKind::Castle),
        _ => (arriving, MoveKind::Plain),
    };
    Some(Move { from: square(word), to: square(word >> TO_SHIFT), role, kind })
}
