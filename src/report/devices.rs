//! How `devices` is reported.
