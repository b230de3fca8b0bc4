//! The `bisect` job.
