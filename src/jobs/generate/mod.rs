//! The `generate` job.
