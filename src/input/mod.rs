//! Files to records: decompress, decode, and read each dialect.

mod bytes;
mod cell;
mod dialects;
mod draft;
mod entries;
mod file;
mod game;
mod kept;
mod options;
mod pattern;
mod points;
mod reading;
mod record;
mod sides;
#[cfg(test)]
mod tests;
mod write;

#[cfg(feature = "parquet")]
pub use cell::COUNT_DIGITS;
pub use cell::{Cell, ColumnType, Scalar};
pub use dialects::{parse_pattern, parse_rename};
pub use entries::Entries;
pub use game::{PgnPositions, Ply, Score};
pub use kept::Kept;
pub use options::{FirstMove, Keep, Purpose, ReadOptions, Rename, ScoresFrom};
pub use pattern::Pattern;
pub use reading::Reading;
pub use record::{ClaimKind, Claims, Entry, ExpectedCount, ExpectedStat, Note, Quantity, Record, Source};
pub use write::{write_epd, write_standard_epd};
