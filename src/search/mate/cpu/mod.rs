//! The prover on the CPU: a depth-first [`Search`] that refutes, and a [`Scout`] that looks ahead of it for long mates.
//! Their nodes are packed positions, which are their own keys in the [`Table`] that they share.

mod finder;
mod graph;
mod last_move;
mod moves;
mod near;
mod node;
mod order;
mod promise;
mod scout;
mod search;
mod shallow;
mod sieve;
mod table;
#[cfg(test)]
mod tests;

pub use scout::Scout;
pub use search::{Pause, Search};
pub use table::{Allowance, Table};
