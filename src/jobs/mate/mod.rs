//! The `mate` job.
