//! How `analyze` is reported.
