//! From the bytes of a file to its lines.

mod decode;
mod lines;
mod zstd;

pub use decode::{Stream, decode, text};
pub use lines::{Line, Lines, MAX_LINE, clean};
