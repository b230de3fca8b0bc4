//! How `bisect` is reported.
