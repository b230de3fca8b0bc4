//! The `devices` job.
