//! Facts about positions.
