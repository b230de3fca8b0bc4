//! How `verify_engine` is reported.
