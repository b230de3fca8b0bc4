//! How `generate` is reported.
