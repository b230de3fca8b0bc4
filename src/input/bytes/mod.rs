//! From the bytes of a file to its lines.

mod content;
mod decode;
mod lines;
mod zip;

pub use content::{Content, Seekable, Stream};
pub use decode::{decode, text};
pub use lines::{Line, Lines, MAX_LINE, clean};
pub use zip::Archive;
