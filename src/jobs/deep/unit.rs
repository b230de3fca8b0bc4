//! A work unit: some positions of the plan's ply with their weights, as they are read from its file.

use std::sync::Arc;

use plyforge_core::backend::cpu::{LAST_PLIES, SHALLOW_TREES_AT_ONCE};
use plyforge_core::backend::{Root, Stop, add_weighted};
use rayon::prelude::*;

use super::side;
use crate::chess::Color;
use crate::frontier::varint::{take, take_index};
use crate::frontier::{Level, OrderedLevel, Paths, Side, SideTable};

/// The format's name and version.
pub(super) const HEADING: &[u8] = b"plyforge-unit 1\n";

/// The memory that a tree takes here and in a backend, in roots.
const ROOTS_PER_TREE: usize = 16;
/// Nothing is counted while the first batch is made. Where that loses no merging, it is this part of the others.
const FIRST_BATCH_PART: usize = 8;
/// One thread checks and stores about so many positions at a time.
const STRETCH_POSITIONS: usize = 1 << 14;

/// Its positions stay as the file has them until they are counted.
pub struct Unit {
    moving: Arc<SideTable>,
    weights: Vec<Box<[Paths]>>,
    file: Vec<u8>,
    /// The length of the file's last part.
    group_bytes: usize,
    branches: usize,
}

/// Some positions of a unit, as the roots of trees.
pub struct Batch {
    pub roots: Level,
    pub factors: Factors,
    /// Of the unit.
    pub fraction: f64,
}

/// For each tree, how many times each branch counts it. Trees beyond these have no roots.
pub struct Factors(Vec<Box<[Paths]>>);

impl Factors {
    pub fn are_all_one(&self) -> bool {
        self.0.iter().all(|factors| matches!(**factors, [Paths { count: 1, .. }]))
    }

    /// Adds the `nodes` of each tree to the totals by branch.
    pub fn add_to(&self, totals: &mut [u128], nodes: impl Iterator<Item = u128>) -> Result<(), Stop> {
        self.0.iter().zip(nodes).try_for_each(|(factors, nodes)| {
            factors.iter().try_for_each(|factor| add_weighted(&mut totals[factor.tree as usize], factor.count, nodes))
        })
    }
}

/// A place among a unit's groups.
#[derive(Clone, Default)]
struct Cursor<'a> {
    bytes: &'a [u8],
    waiting: Side,
    moving: usize,
    left_in_group: usize,
}

impl Cursor<'_> {
    /// Goes on to a group that has positions left. False at the end; none if the bytes make no sense.
    #[inline]
    fn has_more(&mut self) -> Option<bool> {
        while self.left_in_group == 0 && !self.bytes.is_empty() {
            self.waiting =
                side::take(&mut self.bytes, self.waiting).filter(|&side| side::is_valid_as(side, Color::Black))?;
            (self.left_in_group, self.moving) = (take_index(&mut self.bytes)?, 0);
        }
        Some(self.left_in_group > 0)
    }

    /// The indices of the next position's side to move and of its weights.
    #[inline]
    fn take(&mut self, unit: &Unit) -> Option<(u32, usize)> {
        self.left_in_group -= 1;
        self.moving = self.moving.checked_add(take_index(&mut self.bytes)?)?;
        Some((self.moving.try_into().ok()?, take_index(&mut self.bytes).filter(|&index| index < unit.weights.len())?))
    }
}

impl Unit {
    /// Reads the tables of a unit, for a plan with `branches` branches.
    pub fn parse(file: Vec<u8>, branches: usize) -> Option<Unit> {
        let bytes = &mut file.strip_prefix(HEADING)?;
        let (mut moving, mut weights) = (Vec::new(), Vec::new());
        for _ in 0..take_index(bytes)? {
            let side = side::take(bytes, moving.last().copied().unwrap_or_default())?;
            moving.push(side::is_valid_as(side, Color::White).then_some(side)?);
        }
        for _ in 0..take_index(bytes)? {
            let cells = 0..take_index(bytes).filter(|cells| (1..=branches).contains(cells))?;
            let cell = |_| {
                let tree = take_index(bytes).filter(|&branch| branch < branches)?.try_into().ok()?;
                Some(Paths { tree, count: take(bytes).filter(|&count| count > 0)? })
            };
            weights.push(cells.map(cell).collect::<Option<_>>()?);
        }
        Some(Unit { moving: SideTable::in_order(moving).into(), weights, group_bytes: bytes.len(), file, branches })
    }

    /// The unit as the roots of trees with `depth` plies. Even as lists, for a GPU, they take only about `memory`
    /// bytes at a time. A group is cut only if it takes more than a quarter of that. Every position is checked: a
    /// batch with one that is not valid is none, and the last.
    pub fn batches(&self, depth: u8, memory: u64) -> impl Iterator<Item = Option<Batch>> {
        let most = (usize::try_from(memory).unwrap_or(usize::MAX) / size_of::<Root>()).max(1);
        let mut enough = if depth <= LAST_PLIES { most.div_ceil(FIRST_BATCH_PART) } else { most - most / 4 };
        let mut cursor = Cursor { bytes: &self.file[self.file.len() - self.group_bytes..], ..Cursor::default() };
        std::iter::from_fn(move || {
            if cursor.bytes.is_empty() && cursor.left_in_group == 0 {
                return None;
            }
            let batch = self.batch(&mut cursor, depth, std::mem::replace(&mut enough, most - most / 4), most);
            if batch.is_none() {
                cursor = Cursor::default();
            }
            Some(batch)
        })
    }

    /// It ends with a group once it has `enough` roots, and anywhere at the `most`.
    ///
    /// There is a tree for each branch. But near the leaves of a divide, where a root for each branch that
    /// reaches a position would cost much beside counting it, there is one for each list of weights.
    fn batch(&self, cursor: &mut Cursor, depth: u8, enough: usize, most: usize) -> Option<Batch> {
        let by_weights = depth <= LAST_PLIES && self.branches > 1;
        let fitting = (most / ROOTS_PER_TREE / 2).clamp(1, SHALLOW_TREES_AT_ONCE);
        let trees = if by_weights { self.weights.len().min(fitting) } else { self.branches };
        // One quick pass finds where the batch ends, and cuts it into stretches of whole groups for the other threads.
        let (mut stretches, mut factors) = (vec![(cursor.clone(), 0)], Vec::new());
        let mut tree_of = vec![None; if by_weights { self.weights.len() } else { 0 }];
        let (bytes_before, mut roots) = (cursor.bytes.len(), 0);
        while roots < if cursor.left_in_group == 0 { enough } else { most }
            && (factors.len() < trees || trees == self.weights.len())
        {
            if cursor.left_in_group == 0 && stretches.last()?.1 >= STRETCH_POSITIONS {
                stretches.push((cursor.clone(), 0));
            }
            if !cursor.has_more()? {
                break;
            }
            stretches.last_mut()?.1 += 1;
            let (_, index) = cursor.take(self)?;
            let weights = &self.weights[index];
            if by_weights {
                tree_of[index].get_or_insert_with(|| {
                    factors.push(weights.clone());
                    roots += ROOTS_PER_TREE;
                    factors.len() as u32 - 1
                });
                roots += 1;
            } else {
                roots += weights.len();
            }
        }
        let store = |(mut cursor, positions): (Cursor, usize)| {
            let mut level = OrderedLevel::new(self.moving.clone(), trees);
            for _ in 0..positions {
                let (moving, index) = cursor.has_more().and_then(|_| cursor.take(self))?;
                side::make_a_valid_position(cursor.waiting, *self.moving.by_rank().get(moving as usize)?)
                    .then_some(())?;
                if by_weights {
                    level.push(cursor.waiting, moving, &[Paths { tree: tree_of[index]?, count: 1 }]);
                } else {
                    level.push(cursor.waiting, moving, &self.weights[index]);
                }
            }
            Some(level)
        };
        let mut level = OrderedLevel::new(self.moving.clone(), trees);
        stretches
            .into_par_iter()
            .map(store)
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .for_each(|later| level.append(later));
        if !by_weights {
            factors.extend((0..trees as u32).map(|tree| [Paths { tree, count: 1 }].into()));
        }
        let fraction = (bytes_before - cursor.bytes.len()) as f64 / self.group_bytes as f64;
        Some(Batch { roots: level.finish(), factors: Factors(factors), fraction })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::random::Rng;
    use crate::frontier::Packed;
    use plyforge_core::backend::Roots;

    /// Kiwipete has 48 moves.
    const FIXTURE: &[u8] = include_bytes!("../../../tests/fixtures/deep/v1/units/000000.unit");

    /// None if the unit is refused.
    fn roots(file: &[u8], depth: u8, memory: u64) -> Option<Vec<(u32, Packed, u128)>> {
        let (mut roots, mut fractions) = (Vec::new(), 0.0);
        for batch in Unit::parse(file.to_vec(), 48)?.batches(depth, memory) {
            let Batch { roots: level, factors, fraction } = batch?;
            let trees = Roots::Stored(&level.into()).unpacked().unwrap();
            assert!(trees[factors.0.len()..].iter().all(|tree| tree.is_empty()));
            for (tree, factors) in trees.iter().zip(factors.0) {
                for Paths { tree: branch, count } in factors {
                    roots.extend(tree.iter().map(|root| (branch, root.position, root.weight * count)));
                }
            }
            fractions += fraction;
        }
        assert!((fractions - 1.0).abs() < 1e-9);
        roots.sort_unstable();
        Some(roots)
    }

    #[test]
    fn a_unit_gives_the_same_positions_in_batches_of_any_size() {
        let all = roots(FIXTURE, 5, 1 << 30).unwrap();
        assert!(all.len() > 10);
        for memory in [1, 200, 1 << 12, 1 << 30] {
            assert_eq!(roots(FIXTURE, 1, memory).unwrap(), all);
            assert_eq!(roots(FIXTURE, 5, memory).unwrap(), all);
        }
    }

    #[test]
    fn a_unit_that_ends_within_a_group_is_refused() {
        for cut in 1..=4 {
            assert_eq!(roots(&FIXTURE[..FIXTURE.len() - cut], 3, 1 << 20), None);
        }
    }

    #[test]
    fn a_changed_byte_is_refused_or_leaves_playable_positions() {
        let mut rng = Rng::new(1);
        let mut refused = 0;
        for _ in 0..1000 {
            let mut changed = FIXTURE.to_vec();
            changed[rng.below(FIXTURE.len())] ^= 1 << rng.below(8);
            let Some(roots) = roots(&changed, 1, 1 << 20) else {
                refused += 1;
                continue;
            };
            for (_, position, _) in roots {
                let position = position.unpack();
                assert_eq!(u128::from(position.count_legal_moves()), crate::reference::perft(&position, 1));
            }
        }
        assert!(refused > 300, "{refused}");
    }
}
