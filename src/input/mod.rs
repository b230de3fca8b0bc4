//! Files to records: decompress, decode, and read each dialect.

mod bytes;
mod dialects;
mod draft;
mod entries;
mod file;
mod game;
mod points;
mod record;
#[cfg(test)]
mod tests;
mod write;

pub use entries::Entries;
pub use file::ReadOptions;
pub use game::PgnPositions;
pub use record::{ClaimKind, Claims, Entry, ExpectedCount, ExpectedStat, Note, Quantity, Record, Source};
pub use write::{write_epd, write_standard_epd};
