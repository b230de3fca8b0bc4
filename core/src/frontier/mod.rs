//! Positions in bulk: the packed layout that host and device share, and merging transpositions.
//!
//! One ply is made from another like this. A thread takes a [`Parcel`] from a [`ParcelQueue`],
//! reads it as [`WeightedPositions`], numbers their [`Children`], and adds those to its [`Draft`].
//! A full draft becomes a sorted run in the [`LevelBuilder`], which moves runs to a [`Disk`] when
//! memory ends, and gives the next [`Level`].

mod builder;
mod children;
mod disk;
mod distinct;
mod draft;
mod error;
mod families;
mod family;
mod group;
mod level;
mod men;
mod ordered;
mod packed;
mod parcel;
mod queue;
mod run;
mod side;
mod successors;
mod sums;
pub mod varint;
mod weighted;

pub use builder::{LevelBuilder, Room};
pub use children::{ChildMaker, Children};
pub use disk::Disk;
pub use distinct::Distinct;
pub use draft::Draft;
pub use error::LevelError;
pub use families::Families;
pub use family::Family;
pub use group::StoredPaths;
pub use level::{Level, LevelKind, SideTable};
pub use men::{CastlingPath, Men};
pub use ordered::OrderedLevel;
pub use packed::Packed;
pub use parcel::Parcel;
pub use queue::ParcelQueue;
pub use side::{Side, SideOrder, SideSet};
pub use successors::SideFilter;
pub use weighted::{Paths, WeightedPositions};
