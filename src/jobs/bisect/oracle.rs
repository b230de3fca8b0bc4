//! Our own counts, for several engines' threads at once.

use std::sync::{Mutex, PoisonError};

use crate::backend::{Counter, Description, Stop, Tree, Watch};
use crate::chess::Position;

/// A bisection asks for thousands of tiny counts, which are done sooner than a backend is woken.
const DEEPEST_BY_HAND: u8 = 2;

pub struct Oracle(Mutex<Counter>);

impl Oracle {
    pub fn new(counter: Counter) -> Oracle {
        Oracle(Mutex::new(counter))
    }

    /// The nodes `depth` plies below each position.
    pub fn count(&self, positions: &[Position], depth: u8, watch: &Watch) -> Result<Vec<u128>, Stop> {
        if depth <= DEEPEST_BY_HAND || positions.is_empty() {
            return Ok(positions.iter().map(|position| count_by_hand(position, depth)).collect());
        }
        let trees: Vec<Tree> = positions.iter().map(|position| Tree::of(position, depth)).collect();
        let counts = self.0.lock().unwrap_or_else(PoisonError::into_inner).count(&trees, &watch.muted())?;
        Ok(counts.iter().map(|by_ply| by_ply[usize::from(depth)]).collect())
    }

    pub fn nodes(&self, position: &Position, depth: u8, watch: &Watch) -> Result<u128, Stop> {
        Ok(self.count(&[*position], depth, watch)?[0])
    }

    pub fn description(&self) -> Description {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).description()
    }
}

fn count_by_hand(position: &Position, depth: u8) -> u128 {
    match depth {
        0 => 1,
        1 => position.count_legal_moves().into(),
        _ => position.legal_moves().iter().map(|&played| count_by_hand(&position.after(played), depth - 1)).sum(),
    }
}
