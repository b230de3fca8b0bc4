//! FEN, X-FEN and Shredder-FEN.

mod board;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use board::{find_board, is_board_character};
pub use read::{Parsed, read};
pub use write::{append, write};

use super::{Diagnostic, Word, epd, named};
use crate::chess::{CastlingMode, Position};

/// Reads a whole text as one FEN or a well-known name. Returns the position and its warnings.
pub fn parse(text: &str, mode: CastlingMode) -> Result<(Position, Vec<Diagnostic>), Diagnostic> {
    let whole = Word::whole(text).unquoted();
    let whole = whole.after_keyword("position").unwrap_or(whole);
    if let Some(start) = named::chess960(&whole) {
        return Ok((start.map_err(|reason| whole.fault("fen", reason))?, Vec::new()));
    }
    let whole = named::fen_of(&whole).map_or(whole.after_keyword("fen").unwrap_or(whole), Word::whole);
    let mut warnings = Vec::new();
    let Parsed { position, rest, .. } = read(whole, mode, &mut warnings)?;
    let extra = rest.skip(|c| c.is_whitespace() || c == ';');
    if epd::starts_operation(extra) {
        warnings.push(extra.fault("ignored-text", format!("the operations after the FEN are ignored: {extra}")));
    } else if !extra.is_empty() {
        return Err(extra.fault("fen", format!("unexpected {extra} after the FEN")));
    }
    Ok((position, warnings))
}

/// The position of a FEN or name that a test knows to be good.
pub fn position(text: &str) -> Position {
    parse(text, CastlingMode::Auto).expect("a good FEN").0
}
