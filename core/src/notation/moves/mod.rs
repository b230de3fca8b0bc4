//! Reading moves, however they are written.

mod pattern;
#[cfg(test)]
mod tests;
mod words;

pub use words::{split, without_number};

use super::{Diagnostic, Word, san};
use crate::chess::{Move, Position};
use pattern::Pattern;

/// How many candidates a message lists.
const LISTED: usize = 12;

/// The one legal move that `text` names.
pub fn parse(position: &Position, text: &str) -> Result<Move, Diagnostic> {
    read(position, Word::whole(text).trimmed())
}

/// Moves played one after another from `start`.
pub fn parse_line(start: &Position, text: &str) -> Result<Vec<Move>, Diagnostic> {
    read_line(*start, Word::whole(text)).collect()
}

/// Plays each move that it reads; the caller stops at the first error.
pub fn read_line(mut position: Position, text: Word) -> impl Iterator<Item = Result<Move, Diagnostic>> {
    split(text).map(move |word| read(&position, word).inspect(|&played| position = position.after(played)))
}

/// The one legal move that `word` names in SAN, long algebraic or UCI. Marks count for nothing.
pub fn read(position: &Position, word: Word) -> Result<Move, Diagnostic> {
    let pattern = Pattern::read(&word);
    pattern
        .and_then(|pattern| pattern.find_quickly(position))
        .map_or_else(|| find_among_all(position, word, pattern), Ok)
}

#[inline(never)]
fn find_among_all(position: &Position, word: Word, pattern: Option<Pattern>) -> Result<Move, Diagnostic> {
    let legal = position.legal_moves();
    let Some(pattern) = pattern else {
        let piece = pattern::piece_named(&word);
        let candidates = candidates(position, &legal, |played| Some(played.role) == piece);
        return Err(word.fault("illegal-move", format!("{word} is not a move; {candidates}")));
    };
    let mut matching = legal.iter().copied().filter(|&played| pattern.matches(played));
    match (matching.next(), matching.next()) {
        (Some(played), None) => Ok(played),
        (Some(_), Some(_)) => {
            let candidates = candidates(position, &legal, |played| pattern.matches(played));
            Err(word.fault("ambiguous-move", format!("{word} is ambiguous; {candidates}")))
        }
        // In Chess960 `f1g1` may be a king's step or castling; the step comes first.
        (None, _) => legal.iter().copied().find(|&played| pattern.is_castling_by_squares(played)).ok_or_else(|| {
            let candidates = candidates(position, &legal, |played| pattern.resembles(played));
            word.fault("illegal-move", format!("{word} is an illegal move; {candidates}"))
        }),
    }
}

/// Whether `word` is written as a move, legal or not.
pub fn is_move(word: Word) -> bool {
    Pattern::read(&word).is_some()
}

/// Lists the legal moves that `is_near` picks, or all of them if it picks none.
fn candidates(position: &Position, legal: &[Move], is_near: impl Fn(Move) -> bool) -> String {
    let any_near = legal.iter().any(|&played| is_near(played));
    let picked = legal.iter().filter(|&&played| !any_near || is_near(played));
    let mut names: Vec<String> = picked.map(|&played| san::write(position, played)).collect();
    // Captures first, so that they survive the cut.
    names.sort_by_cached_key(|name| (!name.contains('x'), name.clone()));
    match names.len() {
        0 => format!("{} has no legal move", position.turn()),
        1..=LISTED => format!("candidates: {}", names.join(", ")),
        all => format!("candidates: {} and {} more", names[..LISTED].join(", "), all - LISTED),
    }
}
