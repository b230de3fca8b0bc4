//! The `lint` job.
