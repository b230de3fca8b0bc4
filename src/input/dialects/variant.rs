//! The names of the games that are played on a chessboard.

use super::column::plain;
use crate::chess::CastlingMode;
use crate::notation::{Diagnostic, Word};

#[rustfmt::skip]
const OTHER_GAMES: [&str; 15] = [
    "3check", "antichess", "atomic", "bughouse", "crazyhouse", "duck", "giveaway", "horde", "kingofthehill", "koth",
    "losers", "racingkings", "seirawan", "suicide", "threecheck",
];

/// How the castling rights of a game of `variant` are read, if it is chess.
pub fn castling(variant: Word, mode: CastlingMode) -> Result<CastlingMode, Diagnostic> {
    match plain(&variant).as_str() {
        "standard" | "chess" | "normal" | "classical" | "fromposition" => Ok(mode),
        "chess960" | "960" | "fischerandom" | "fischerrandom" | "fischerrandomchess" | "frc" | "dfrc" | "freestyle"
        | "wildfr" => Ok(if mode == CastlingMode::Auto { CastlingMode::Chess960 } else { mode }),
        _ => Err(variant.fault("variant", format!("the variant {variant} is not supported"))),
    }
}

/// Whether `text` is the name of a well-known game with other rules.
pub fn is_other_game(text: &str) -> bool {
    (4..=16).contains(&text.len()) && text.contains(char::is_alphabetic) && OTHER_GAMES.contains(&plain(text).as_str())
}
