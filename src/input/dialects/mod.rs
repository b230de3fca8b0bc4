//! The forms that suites take. Each is told by its content, never by the name of the file.

mod block;
mod column;
mod epd;
mod evidence;
mod fields;
mod json;
mod layout;
mod line;
mod pgn;
mod problem;
mod puzzle;
mod reader;
mod table;
mod tail;
mod unlabelled;

pub use json::Document;
pub use reader::LineReader;
