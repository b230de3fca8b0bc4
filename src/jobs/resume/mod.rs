//! Runs that were stored as JSON: taking up their results, and adding to them without losing any.

mod earlier;
mod lines;
mod update;

pub use earlier::Earlier;
pub use lines::{FORMAT_VERSION, read_objects};
pub use update::{Kept, Update};
