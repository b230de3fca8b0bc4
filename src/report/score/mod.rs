//! How `score` is reported.

mod records;
mod summary;

pub(super) use records::in_san;
