//! The `verify_engine` job.
