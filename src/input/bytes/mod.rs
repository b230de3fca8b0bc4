//! From the bytes of a file to its lines.

mod decode;
mod lines;
mod zip;
mod zstd;

pub use decode::{Stream, decode, decompress, text};
pub use lines::{Line, Lines, MAX_LINE, clean};
pub use zip::Archive;
