//! Our own counts, for several engines' threads at once.

use std::sync::{Mutex, PoisonError};

use plyforge_core::backend::{Description, Stop, Tree, Watch};

use crate::backend::Counter;
use crate::chess::Position;
use crate::diagnosis::{self, count_small};

/// A bisection asks for thousands of tiny counts, which are done sooner than a backend is woken.
const DEEPEST_SMALL: u8 = 2;

pub struct Oracle(Mutex<Counter>);

impl Oracle {
    pub fn new(counter: Counter) -> Oracle {
        Oracle(Mutex::new(counter))
    }

    pub fn description(&self) -> Description {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).description()
    }
}

impl diagnosis::Oracle for Oracle {
    fn count(&self, positions: &[Position], depth: u8, watch: &Watch) -> Result<Vec<u128>, Stop> {
        if depth <= DEEPEST_SMALL || positions.is_empty() {
            return Ok(positions.iter().map(|position| count_small(position, depth)).collect());
        }
        let trees: Vec<Tree> = positions.iter().map(|position| Tree::of(position, depth)).collect();
        let counts = self.0.lock().unwrap_or_else(PoisonError::into_inner).count(&trees, &watch.muted())?;
        Ok(counts.iter().map(|by_ply| by_ply[usize::from(depth)]).collect())
    }
}
