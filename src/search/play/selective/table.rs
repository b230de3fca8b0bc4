//! What the selective search remembers about positions and moves.

use crate::chess::{Color, Move};
use crate::search::play::thought::MATE_BOUND;

/// How a stored value relates to the true one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bound {
    #[default]
    AtMost,
    AtLeast,
    Exact,
}

impl Bound {
    #[inline]
    pub fn of(value: i32, alpha: i32, beta: i32) -> Bound {
        match value {
            _ if value >= beta => Bound::AtLeast,
            _ if value > alpha => Bound::Exact,
            _ => Bound::AtMost,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stored {
    pub best: Option<Move>,
    pub value: i16,
    pub evaluation: i16,
    pub depth: i8,
    pub bound: Bound,
}

impl Stored {
    #[inline]
    pub fn new(best: Option<Move>, value: i32, evaluation: i32, depth: i32, bound: Bound) -> Stored {
        Stored { best, value: value as i16, evaluation: evaluation as i16, depth: depth as i8, bound }
    }

    /// Whether the value is known to lie outside the window, or known exactly.
    #[inline]
    pub fn settles(&self, alpha: i32, beta: i32) -> bool {
        match self.bound {
            Bound::AtMost => i32::from(self.value) <= alpha,
            Bound::AtLeast => i32::from(self.value) >= beta,
            Bound::Exact => true,
        }
    }
}

/// The transposition table.
pub struct Table(Vec<(u32, Stored)>);

impl Table {
    pub const ENTRY_BYTES: u64 = size_of::<(u32, Stored)>() as u64;

    pub fn new(entries: usize) -> Table {
        Table(vec![Default::default(); entries])
    }

    pub fn clear(&mut self) {
        self.0.fill(Default::default());
    }

    #[inline]
    fn slot(&self, key: u64) -> usize {
        (((key >> 32) * self.0.len() as u64) >> 32) as usize
    }

    #[inline]
    pub fn get(&self, key: u64, ply: usize) -> Option<Stored> {
        let (check, stored) = self.0[self.slot(key)];
        (check == key as u32).then(|| Stored { value: shift_mate(stored.value, -(ply as i16)), ..stored })
    }

    #[inline]
    pub fn put(&mut self, key: u64, ply: usize, new: Stored) {
        let slot = self.slot(key);
        let (check, old) = self.0[slot];
        if new.bound == Bound::Exact || new.depth + 4 > old.depth || check != key as u32 && new.depth > 0 {
            let best = new.best.or(old.best.filter(|_| check == key as u32));
            self.0[slot] = (key as u32, Stored { best, value: shift_mate(new.value, ply as i16), ..new });
        }
    }
}

/// The table counts mates from the position, the search from the root.
#[inline]
fn shift_mate(value: i16, plies: i16) -> i16 {
    if i32::from(value).abs() > MATE_BOUND { value + value.signum() * plies } else { value }
}

const PLACINGS: usize = 2 * 6 * 64;
const MAX_HISTORY: i32 = 8192;

/// How well quiet moves have done: anywhere, and after a given move.
pub struct History {
    anywhere: Vec<i16>,
    after: Vec<i16>,
}

impl History {
    pub fn new() -> History {
        History { anywhere: vec![0; 2 * 64 * 64], after: vec![0; PLACINGS * PLACINGS / 2] }
    }

    pub fn clear(&mut self) {
        self.anywhere.fill(0);
        self.after.fill(0);
    }

    #[inline]
    fn slots(side: Color, last: Option<Move>, played: Move) -> (usize, usize) {
        let placing = |played: Move| played.role.index() * 64 + played.to.index();
        let context = last.map_or(0, placing) * 2 + side.index();
        ((side.index() * 64 + played.from.index()) * 64 + played.to.index(), context * PLACINGS / 2 + placing(played))
    }

    #[inline]
    pub fn of(&self, side: Color, last: Option<Move>, played: Move) -> i32 {
        let (anywhere, after) = History::slots(side, last, played);
        i32::from(self.anywhere[anywhere]) + i32::from(self.after[after])
    }

    /// Old results fade as new ones come, which keeps each entry within its bounds.
    pub fn reward(&mut self, side: Color, last: Option<Move>, played: Move, bonus: i32) {
        let (anywhere, after) = History::slots(side, last, played);
        for entry in [&mut self.anywhere[anywhere], &mut self.after[after]] {
            *entry += (bonus - i32::from(*entry) * bonus.abs() / MAX_HISTORY) as i16;
        }
    }
}
