//! The `score` job.
