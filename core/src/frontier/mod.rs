//! Positions in bulk: the packed layout that host and device share, and merging transpositions.

mod distinct;
mod level;
mod packed;

pub use distinct::Distinct;
pub use level::{Level, Node, Piece, Run};
pub use packed::Packed;
