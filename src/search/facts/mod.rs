//! What can be said about a position without searching.

mod bitboards;
mod finder;
#[cfg(feature = "gpu")]
mod gpu;
mod plain;
#[cfg(test)]
mod tests;

pub use bitboards::Facts;
pub use finder::Finder;
