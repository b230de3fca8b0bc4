//! Asking an engine for its best move.

pub mod limits;
mod listener;
mod reply;
mod search;
pub mod transcript;
mod xboard;

#[cfg(feature = "internals")]
pub use listener::Listener;
pub use reply::Reply;
pub use search::{Follow, best_move, is_past, new_game};
