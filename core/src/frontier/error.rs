//! Why a level cannot be made or read.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LevelError {
    #[error("more than 2^128 paths lead to one position")]
    Overflow,
    #[error("cannot read the scratch file back ({0}); choose another --scratch, or --scratch-limit 0")]
    Unreadable(String),
}

impl LevelError {
    #[cold]
    pub(super) fn damaged() -> LevelError {
        LevelError::Unreadable("it is damaged".to_owned())
    }
}
