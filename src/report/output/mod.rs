//! Writing any command's results in the chosen format.

mod csv;
mod destination;
mod diagnostics;
mod json;
mod junit;
mod sink;
mod text;
mod writer;

pub use destination::{Destination, cannot_write, is_same_file};
pub use diagnostics::{Detail, Diagnostics};
pub use text::{counted, printable, with_prefix};
pub use writer::{Extent, Format, Writer};
