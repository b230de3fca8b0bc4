//! The forms that suites take. Each is told by its content, never by the name of the file.

mod block;
mod epd;
mod fields;
mod json;
mod line;
mod puzzle;
mod reader;
mod survey;
mod table;
mod unlabelled;

pub use json::Document;
pub use reader::LineReader;
