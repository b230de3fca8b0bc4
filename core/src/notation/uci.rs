//! Moves as UCI writes them.

use arrayvec::ArrayString;

use crate::chess::{CastlingMode, Move, Position};

/// The two ways of writing castling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastlingStyle {
    /// `e1g1`.
    Standard,
    /// `e1h1`, as with `UCI_Chess960`.
    KingTakesRook,
}

impl CastlingStyle {
    /// The style for every move of a game that starts at `root`.
    pub fn of(root: &Position, mode: CastlingMode) -> CastlingStyle {
        if mode == CastlingMode::Chess960 || root.is_chess960() {
            CastlingStyle::KingTakesRook
        } else {
            CastlingStyle::Standard
        }
    }
}

pub fn write(played: Move, style: CastlingStyle) -> String {
    name(played, style).to_string()
}

/// The same, with no allocation.
pub fn name(played: Move, style: CastlingStyle) -> ArrayString<5> {
    let to = match (played.wing(), style) {
        (Some(wing), CastlingStyle::Standard) => wing.destinations(played.from.rank()).0,
        _ => played.to,
    };
    let mut text = ArrayString::new();
    for square in [played.from, to] {
        text.push(square.file_letter());
        text.push(char::from(b'1' + square.rank()));
    }
    if let Some(role) = played.promotion() {
        text.push(role.letter());
    }
    text
}

/// The legal move that `text` names, in either castling style and either case.
pub fn find(position: &Position, text: &str) -> Option<Move> {
    let moves = position.legal_moves();
    // In Chess960 `f1g1` may be a king's step or castling; the step comes first.
    [CastlingStyle::KingTakesRook, CastlingStyle::Standard]
        .into_iter()
        .find_map(|style| moves.iter().copied().find(|&played| name(played, style).eq_ignore_ascii_case(text)))
}
