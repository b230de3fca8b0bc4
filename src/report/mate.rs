//! How `mate` is reported.
