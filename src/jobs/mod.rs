//! One module for each command. Jobs return data and print nothing.

mod account;
pub mod analyze;
pub mod bench;
pub mod bisect;
pub mod compare;
pub mod conform;
mod count;
pub mod deep;
pub mod devices;
pub mod estimate;
pub mod generate;
pub mod lint;
pub mod lock;
pub mod mate;
pub mod perft;
pub mod pipeline;
pub mod replace;
pub mod resume;
pub mod score;
pub mod verify;
pub mod verify_engine;

pub use account::Account;
pub use count::{Count, Ran};
