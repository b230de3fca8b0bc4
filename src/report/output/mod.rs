//! Writing any command's results in the chosen format.

mod csv;
mod diagnostics;
mod json;
mod junit;
mod sink;
mod text;
mod writer;

pub use diagnostics::{Detail, Diagnostics};
pub use sink::Destination;
pub use text::{counted, printable, with_prefix};
pub use writer::{Format, Writer};
