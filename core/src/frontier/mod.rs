//! Positions in bulk: the packed layout that host and device share, and merging transpositions.

mod distinct;
mod level;
mod packed;
pub mod varint;

pub use distinct::Distinct;
pub use level::{Level, LevelEntry, LevelPiece, Run};
pub use packed::Packed;
