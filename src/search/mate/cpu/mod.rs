//! The depth-first prover. Its nodes are packed positions, which are their own table keys.

mod last_move;
mod moves;
mod node;
mod order;
mod search;
mod shallow;
mod table;
#[cfg(test)]
mod tests;

pub use search::Search;
pub use table::{Allowance, Table};
