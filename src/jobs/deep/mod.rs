//! A deep count as work units in a folder: planning them, counting them, and adding them up.

pub mod checkpoint;
mod claim;
mod cut;
mod folder;
mod ledger;
pub mod merge;
mod plan;
mod ply;
mod result;
mod sealed;
mod select;
mod side;
pub mod split;
mod unit;
mod unit_writer;
pub mod work;

pub use folder::Folder;
pub use ledger::{Flaw, Rejected};
pub use plan::Plan;
pub use result::UnitResult;
pub use select::{Percentage, Range, Selection, Shard};
pub use unit::Unit;
