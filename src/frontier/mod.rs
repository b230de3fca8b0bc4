//! Positions in bulk: the packed layout that host and device share.

mod packed;

pub use packed::Packed;
