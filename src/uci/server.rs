//! Being a UCI engine that answers perft.
