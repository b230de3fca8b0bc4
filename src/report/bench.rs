//! How `bench` is reported.
