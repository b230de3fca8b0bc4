//! Asking an engine for its best move.
