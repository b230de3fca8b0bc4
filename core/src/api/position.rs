//! Positions, as the library's users see them.

use std::fmt;
use std::str::FromStr;

use super::Error;
use crate::chess::{self, CastlingMode};
use crate::notation::uci::{self, CastlingStyle};
use crate::notation::{fen, moves};

/// A valid position of standard chess or Chess960.
///
/// It is parsed from FEN, X-FEN, Shredder-FEN or a name such as `kiwipete`, and displayed as FEN.
/// A castling right or an en passant square that cannot be right is dropped.
///
/// ```
/// use plyforge_core::Position;
///
/// let position = Position::start().play("e4")?.play("e7e5")?;
/// assert_eq!(position.to_string(), "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2");
/// assert_eq!(position.legal_moves().len(), 29);
/// assert!("8/8/8/8/8/8/8/8 w - -".parse::<Position>().is_err());
/// # Ok::<(), plyforge_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position(#[doc(hidden)] pub chess::Position);

impl Position {
    /// The start of a standard game.
    pub fn start() -> Position {
        Position(chess::Position::start())
    }

    /// The legal moves in UCI notation, sorted. Castling is `e1g1`, or king-takes-rook when the
    /// position has a right that only Chess960 allows.
    pub fn legal_moves(&self) -> Vec<String> {
        let mut moves: Vec<String> = self.0.legal_moves().into_iter().map(|played| self.name_of(played)).collect();
        moves.sort();
        moves
    }

    /// The position after a move in UCI notation or SAN.
    pub fn play(&self, text: &str) -> Result<Position, Error> {
        moves::parse(&self.0, text).map(|played| Position(self.0.after(played))).map_err(Error::input)
    }

    #[doc(hidden)]
    pub fn castling_style(&self) -> CastlingStyle {
        CastlingStyle::of(&self.0, CastlingMode::Auto)
    }

    fn name_of(&self, played: chess::Move) -> String {
        uci::write(played, self.castling_style())
    }
}

impl FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Position, Error> {
        fen::parse(text, CastlingMode::Auto).map(|(position, _)| Position(position)).map_err(Error::input)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&fen::write(&self.0))
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Position({self})")
    }
}
