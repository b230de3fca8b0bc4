//! Counting with the shaders.

mod card;
pub mod count;
mod open;
#[cfg(test)]
mod tests;
mod tuning;

pub use card::Card;
pub use open::{best_adapter, describe, session};
