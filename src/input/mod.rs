//! Files to records: decompress, decode, and read each dialect.

mod entries;
mod record;

pub use entries::{Entries, ReadOptions};
pub use record::{Claims, Entry, ExpectedCount, Record, Source};
