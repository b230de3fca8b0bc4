//! Talking to engines, and being one.

pub mod perft;
pub mod player;
pub mod process;
pub mod scaffold;
pub mod server;
