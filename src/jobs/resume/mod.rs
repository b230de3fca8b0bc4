//! Runs that were stored as JSON: taking up their results, and adding to them without losing any.

mod earlier;
mod merge;
mod stored;
mod update;

pub use earlier::Earlier;
pub use merge::{Kept, Outdates, Rest, merge, outdates};
pub use stored::{FORMAT_VERSION, Keyed, StoredRun};
pub use update::Update;
