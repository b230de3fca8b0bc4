//! What a prover is asked, and how long it may take.

use std::time::{Duration, Instant};

use plyforge_core::backend::Watch;

use crate::chess::Position;

/// The longest mate that can be asked for, so that its plies fit a byte.
pub const MAX_MOVES: u8 = 127;

/// How many plies a mate in `moves` lasts. They are negative when the side to move is mated.
pub fn plies_of(moves: i32) -> u64 {
    2 * u64::from(moves.unsigned_abs()) - u64::from(moves > 0)
}

/// Can mate be forced within `plies`? By the side to move if they are odd, against it if even.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub position: Position,
    pub plies: u8,
}

/// None when the limit was reached first.
pub type Answer = Option<bool>;

/// When to give up.
#[derive(Clone, Copy, Debug)]
pub struct Limit<'a> {
    deadline: Option<Instant>,
    watch: &'a Watch,
}

impl<'a> Limit<'a> {
    /// When `time` has passed, if there is one, or when `watch` is interrupted.
    pub fn after(time: Option<Duration>, watch: &'a Watch) -> Limit<'a> {
        Limit { deadline: time.and_then(|time| Instant::now().checked_add(time)), watch }
    }

    pub fn is_reached(&self) -> bool {
        self.watch.is_interrupted() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
