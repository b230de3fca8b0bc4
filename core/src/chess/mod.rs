//! The rules of standard chess and Chess960.

pub mod attacks;
mod bitboard;
mod board;
mod castling;
mod movegen;
mod moves;
mod piece;
mod position;
pub mod random;
mod setup;
mod square;
mod status;

pub use bitboard::Bitboard;
pub use board::Board;
pub use castling::{CastlingClaim, CastlingMode, Wing};
pub use moves::{MAX_MOVES, Move, MoveKind, MoveList, MoveSet};
pub use piece::{Color, Piece, Role};
pub use position::Position;
pub use setup::{Oddity, Setup};
pub use square::Square;
pub use status::Status;

/// The deepest count that is accepted.
pub const MAX_DEPTH: u8 = 64;
