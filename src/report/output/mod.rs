//! Writing any command's results in the chosen format.

mod colors;
mod columns;
mod csv;
mod destination;
mod diagnostics;
mod json;
mod junit;
mod markdown;
mod old_content;
mod ownership;
#[cfg(feature = "parquet")]
mod parquet;
mod rows;
mod sink;
mod table;
mod text;
mod writer;

pub use colors::COLORS;
pub use columns::Value;
pub use destination::{Destination, Permission, Role, is_same_file};
pub use diagnostics::{Detail, Diagnostics};
pub use markdown::{MOST_ROWS, first_of};
pub use rows::{EachRow, write_as_text};
pub use table::{Markup, Row, cell};
pub use text::{counted, printable, with_prefix};
pub use writer::{Compression, Ending, Extent, Format, Placed, Writer};
