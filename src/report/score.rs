//! How `score` is reported.
