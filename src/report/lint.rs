//! How `lint` is reported.
