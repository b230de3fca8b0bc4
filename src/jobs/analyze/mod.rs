//! The `analyze` job.
