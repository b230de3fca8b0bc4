//! How `verify` is reported.
