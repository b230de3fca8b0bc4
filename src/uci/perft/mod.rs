//! Asking an engine for perft counts.
