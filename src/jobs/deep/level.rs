//! The distinct positions of one ply, each with the number of paths to it from each first move.

use std::sync::Arc;

use rayon::prelude::*;

use super::side::Side;
use crate::backend::{Audit, Stop, Watch, add_weighted};
use crate::chess::Position;
use crate::frontier::Packed;

/// Parents whose children are merged together, in cache, before all are.
const CHUNK: usize = 1024;

/// Paths by branch, in rising order of branch. A branch is a first move, or the whole tree.
pub type Weights = Arc<[(usize, u128)]>;

/// Gives equal values the same index.
type Interner<T> = indexmap::IndexSet<T, foldhash::fast::FixedState>;

fn number<T: Clone + Eq + std::hash::Hash>(table: &mut Interner<T>, value: &T) -> u32 {
    table.get_index_of(value).unwrap_or_else(|| table.insert_full(value.clone()).0) as u32
}

/// A position, as indices into the tables of its level.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub waiting: u32,
    pub moving: u32,
    pub weights: u32,
}

impl Entry {
    fn position_key(&self) -> u64 {
        u64::from(self.waiting) << 32 | u64::from(self.moving)
    }
}

/// Entries with the same waiting side are neighbours, since only they transpose by a quiet move.
pub struct PlanLevel {
    pub ply: u8,
    pub sides: Vec<Side>,
    pub weights: Vec<Weights>,
    pub entries: Vec<Entry>,
    /// The squares that were occupied at the root, seen from the side to move.
    home: u64,
}

impl PlanLevel {
    /// The root as one branch or, for a divide, each of its children as one.
    pub fn first(root: &Position, divide: bool) -> Result<PlanLevel, Stop> {
        let children = || root.legal_moves().iter().map(|&played| root.after(played)).collect();
        let mut part = Part::default();
        for (branch, position) in (if divide { children() } else { vec![*root] }).iter().enumerate() {
            let weights = number(&mut part.weights, &Weights::from([(branch, 1)]));
            part.push(&position.into(), weights);
        }
        let home = Side(root.into()).occupied().0;
        PlanLevel::of(vec![part.finish()?], divide.into(), if divide { home.swap_bytes() } else { home })
    }

    pub fn next(&self, watch: &Watch, audit: &Audit) -> Result<PlanLevel, Stop> {
        let parts = self.entries.par_chunks(CHUNK).map(|parents| self.children(parents, watch, audit));
        PlanLevel::of(parts.collect::<Result<_, _>>()?, self.ply + 1, self.home.swap_bytes())
    }

    /// About the most memory that [`PlanLevel::next`] takes.
    pub fn bytes_for_next(&self) -> u64 {
        let moves = |entry: &Entry| u64::from(self.position(entry).unpack().count_legal_moves());
        let stride = self.entries.len() / 4096 + 1;
        let children = self.entries.iter().step_by(stride).map(moves).sum::<u64>() * stride as u64;
        let cells: usize = self.weights.iter().map(|weights| weights.len() + 1).sum();
        let tables = 2 * (cells + self.sides.len()) * size_of::<Side>();
        children * (2 * size_of::<Entry>() + tables / self.entries.len().max(1)) as u64
    }

    pub fn paths_by_branch(&self, branches: usize) -> Result<Vec<u128>, Stop> {
        let mut uses = vec![0; self.weights.len()];
        self.entries.iter().for_each(|entry| uses[entry.weights as usize] += 1);
        let mut paths = vec![0; branches];
        for (weights, uses) in self.weights.iter().zip(uses) {
            weights.iter().try_for_each(|&(branch, weight)| add_weighted(&mut paths[branch], weight, uses))?;
        }
        Ok(paths)
    }

    fn position(&self, entry: &Entry) -> Packed {
        Side::join(self.sides[entry.waiting as usize], self.sides[entry.moving as usize])
    }

    fn children(&self, parents: &[Entry], watch: &Watch, audit: &Audit) -> Result<Tables, Stop> {
        watch.check()?;
        let mut part = Part::default();
        for (index, parent) in parents.iter().enumerate() {
            let weights = number(&mut part.weights, &self.weights[parent.weights as usize]);
            let (packed, first_child) = (self.position(parent), part.entries.len());
            let position = packed.unpack();
            position.legal_moves().iter().for_each(|&played| part.push(&(&position.after(played)).into(), weights));
            if index == parents.len() / 2 && audit.is_due() {
                audit.check(&packed, 2, part.replies_from(first_child))?;
            }
        }
        part.finish()
    }

    /// Gives the parts common tables, and merges what they share.
    fn of(parts: Vec<Tables>, ply: u8, home: u64) -> Result<PlanLevel, Stop> {
        let (mut sides, mut weights) = (Interner::default(), Interner::default());
        let mut renumbered = Vec::new();
        for part in parts {
            let side_numbers: Vec<u32> = part.sides.iter().map(|side| number(&mut sides, side)).collect();
            let weight_numbers: Vec<u32> = part.weights.iter().map(|paths| number(&mut weights, paths)).collect();
            renumbered.push((part.entries, side_numbers, weight_numbers));
        }
        let mut order: Vec<usize> = (0..sides.len()).collect();
        order.sort_by_cached_key(|&index| sides[index].order_key(home));
        let mut ranks = vec![0; order.len()];
        (0..).zip(&order).for_each(|(rank, &number)| ranks[number] = rank);

        let mut entries = Vec::with_capacity(renumbered.iter().map(|(entries, ..)| entries.len()).sum());
        for (part, side_numbers, weight_numbers) in renumbered {
            let rank = |side: u32| ranks[side_numbers[side as usize] as usize];
            entries.extend(part.iter().map(|entry| Entry {
                waiting: rank(entry.waiting),
                moving: rank(entry.moving),
                weights: weight_numbers[entry.weights as usize],
            }));
        }
        entries.par_sort_unstable_by_key(Entry::position_key);
        merge_neighbours(&mut entries, &mut weights)?;
        let sides = order.iter().map(|&index| sides[index]).collect();
        Ok(PlanLevel { ply, sides, weights: Vec::from_iter(weights), entries, home })
    }
}

/// Some positions of a level, with tables of their own.
#[derive(Default)]
struct Part {
    sides: Interner<Side>,
    weights: Interner<Weights>,
    entries: Vec<Entry>,
}

/// A finished part, without the memory that looking things up takes.
struct Tables {
    sides: Vec<Side>,
    weights: Vec<Weights>,
    entries: Vec<Entry>,
}

impl Part {
    fn finish(mut self) -> Result<Tables, Stop> {
        self.entries.sort_unstable_by_key(Entry::position_key);
        merge_neighbours(&mut self.entries, &mut self.weights)?;
        self.entries.shrink_to_fit();
        Ok(Tables { sides: Vec::from_iter(self.sides), weights: Vec::from_iter(self.weights), entries: self.entries })
    }

    #[inline]
    fn push(&mut self, position: &Packed, weights: u32) {
        let (waiting, moving) = Side::both(position);
        self.entries.push(Entry {
            waiting: number(&mut self.sides, &waiting),
            moving: number(&mut self.sides, &moving),
            weights,
        });
    }

    /// The legal moves of the positions from `first` on, as they were stored.
    fn replies_from(&self, first: usize) -> u128 {
        let side = |number: u32| self.sides[number as usize];
        let stored = self.entries[first..].iter().map(|entry| Side::join(side(entry.waiting), side(entry.moving)));
        stored.map(|position| u128::from(position.unpack().count_legal_moves())).sum()
    }
}

/// Keeps each position of a sorted list once, with the sum of its weights.
fn merge_neighbours(entries: &mut Vec<Entry>, table: &mut Interner<Weights>) -> Result<(), Stop> {
    let mut sum: Vec<(usize, u128)> = Vec::new();
    let (mut kept, mut start) = (0, 0);
    while let Some(&(mut first)) = entries.get(start) {
        let run = entries[start..].iter().take_while(|entry| entry.position_key() == first.position_key()).count();
        if run > 1 {
            sum.clear();
            let terms = entries[start..start + run].iter().map(|entry| &table[entry.weights as usize]);
            for &(branch, weight) in terms.flat_map(|weights| weights.iter()) {
                match sum.binary_search_by_key(&branch, |&(branch, _)| branch) {
                    Ok(index) => add_weighted(&mut sum[index].1, 1, weight)?,
                    Err(index) => sum.insert(index, (branch, weight)),
                }
            }
            first.weights = table.get_index_of(&sum[..]).unwrap_or_else(|| table.insert_full(sum[..].into()).0) as u32;
        }
        entries[kept] = first;
        (kept, start) = (kept + 1, start + run);
    }
    entries.truncate(kept);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_position_has_the_published_distinct_positions_and_paths() {
        for (divide, branches) in [(false, 1), (true, 20)] {
            let mut level = PlanLevel::first(&Position::start(), divide).unwrap();
            while level.ply < 5 {
                level = level.next(&Watch::default(), &Audit::new(true)).unwrap();
                let ply = usize::from(level.ply) - 1;
                assert_eq!(level.entries.len(), [20, 400, 5362, 72_078, 822_518][ply]);
                let paths: u128 = level.paths_by_branch(branches).unwrap().iter().sum();
                assert_eq!(paths, [20, 400, 8902, 197_281, 4_865_609][ply]);
            }
        }
    }
}
