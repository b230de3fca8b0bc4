//! The forms that suites take. Each is told by its content, never by the name of the file.

mod block;
mod column;
mod epd;
mod evidence;
mod fields;
mod header;
mod json;
mod layout;
mod line;
#[cfg(feature = "parquet")]
mod parquet;
mod patterned;
mod pgn;
mod problem;
mod reader;
mod stipulation;
mod table;
mod tail;
mod unlabelled;
mod variant;

pub use column::parse_rename;
pub use json::Document;
#[cfg(feature = "parquet")]
pub use parquet::read as read_parquet;
pub use patterned::{PatternReader, parse_pattern};
pub use reader::LineReader;

#[cfg(not(feature = "parquet"))]
pub fn read_parquet(
    _: super::bytes::Seekable,
    _: &super::ReadOptions,
) -> std::io::Result<std::iter::Empty<super::draft::Draft>> {
    Err(std::io::Error::other("it is Parquet, and this plyforge was built without the feature 'parquet'"))
}
