//! A deep count as work units in a folder: planning them, counting them, and adding them up.

pub mod checkpoint;
mod folder;
mod ledger;
mod level;
pub mod merge;
mod plan;
mod result;
mod sealed;
mod select;
mod side;
pub mod split;
mod unit;
pub mod work;

pub use folder::Folder;
pub use ledger::{Flaw, Rejected};
pub use plan::Plan;
pub use result::UnitResult;
pub use select::{Range, Selection, Shard, Share};
pub use unit::Unit;
