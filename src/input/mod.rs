//! Files to records: decompress, decode, and read each dialect.

mod bytes;
mod dialects;
mod draft;
mod entries;
mod file;
mod points;
mod record;
#[cfg(test)]
mod tests;
mod write;

pub use entries::Entries;
pub use file::ReadOptions;
pub use record::{Claims, Entry, ExpectedCount, Note, Record, Source};
pub use write::write_epd;
