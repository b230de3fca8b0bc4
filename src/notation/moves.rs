//! Reading moves, however they are written.

use super::{Diagnostic, uci};
use crate::chess::{Move, Position};

/// The one legal move that `text` names.
pub fn parse(position: &Position, text: &str) -> Result<Move, Diagnostic> {
    uci::find(position, text).ok_or_else(|| Diagnostic::new("illegal-move", format!("'{text}' is not a legal move")))
}

/// Moves played one after another from `start`.
pub fn parse_line(start: &Position, text: &str) -> Result<Vec<Move>, Diagnostic> {
    let mut position = *start;
    let play = |word| parse(&position, word).inspect(|&played| position = position.after(played));
    text.split_whitespace().map(play).collect()
}
