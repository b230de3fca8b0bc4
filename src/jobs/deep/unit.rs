//! A work unit: some positions of the plan's ply with their weights, and its file.

use indexmap::IndexSet;

use super::ply::UNSHARED_PLIES;
use super::side;
use crate::backend::cpu::SHALLOW_TREES_AT_ONCE;
use crate::backend::{Root, Stop, Tree, add_weighted};
use crate::chess::Color;
use crate::frontier::varint::{put, take, take_index};
use crate::frontier::{Distinct, Packed, Paths, Side, SideOrder};

/// The format's name and version.
const HEADING: &[u8] = b"plyforge-unit 1\n";

/// The memory that a tree takes here and in a backend, in roots.
const ROOTS_PER_TREE: usize = 16;

/// Collects the positions of a unit, which come in their level's order. A branch is one of its trees.
#[derive(Default)]
pub struct UnitWriter {
    moving: Distinct<Side>,
    weights: IndexSet<Box<[Paths]>, foldhash::fast::FixedState>,
    /// Each waiting side, and its number of entries.
    groups: Vec<(Side, usize)>,
    /// The indices of a side to move and of a list of weights.
    entries: Vec<(u32, u32)>,
    by_branch: Vec<Paths>,
}

impl UnitWriter {
    #[inline]
    pub fn push(&mut self, position: &Packed, paths: &[Paths]) {
        let (waiting, moving) = Side::both(position);
        match self.groups.last_mut() {
            Some((side, count)) if *side == waiting => *count += 1,
            _ => self.groups.push((waiting, 1)),
        }
        paths.clone_into(&mut self.by_branch);
        self.by_branch.sort_unstable_by_key(|paths| paths.tree);
        let known = self.weights.get_index_of(&self.by_branch[..]);
        let weights = known.unwrap_or_else(|| self.weights.insert_full(self.by_branch[..].into()).0);
        self.entries.push((self.moving.number(moving) as u32, weights as u32));
    }

    /// The file. Its tables are sorted, so that it does not depend on how the level was made.
    pub fn finish(self, order: SideOrder) -> Vec<u8> {
        let mut bytes = HEADING.to_vec();
        let mut moving_places = vec![0; self.moving.keys().len()];
        put(&mut bytes, moving_places.len() as u128);
        let mut before = Side::default();
        for (place, index) in (0u32..).zip(order.sort(self.moving.keys())) {
            let side = self.moving.keys()[index as usize];
            side::put(&mut bytes, side, std::mem::replace(&mut before, side));
            moving_places[index as usize] = place;
        }

        let mut weights: Vec<_> = self.weights.iter().zip(0..).collect();
        weights.sort_unstable();
        let mut weights_places = vec![0; weights.len()];
        put(&mut bytes, weights.len() as u128);
        for (place, (list, index)) in (0u32..).zip(weights) {
            weights_places[index] = place;
            put(&mut bytes, list.len() as u128);
            for paths in list {
                put(&mut bytes, paths.tree.into());
                put(&mut bytes, paths.count);
            }
        }

        let (mut before, mut entries) = (Side::default(), self.entries.iter());
        for (side, count) in self.groups {
            side::put(&mut bytes, side, std::mem::replace(&mut before, side));
            put(&mut bytes, count as u128);
            let mut last = 0;
            for &(moving, weights) in entries.by_ref().take(count) {
                let place = moving_places[moving as usize];
                put(&mut bytes, (place - std::mem::replace(&mut last, place)).into());
                put(&mut bytes, weights_places[weights as usize].into());
            }
        }
        bytes
    }
}

/// Its positions stay as the file has them until they are counted.
#[derive(Debug, Default)]
pub struct Unit {
    moving: Vec<Side>,
    weights: Vec<Box<[Paths]>>,
    groups: Vec<u8>,
    positions: usize,
    branches: usize,
}

/// Some positions of a unit, as trees.
#[derive(Default)]
pub struct Batch {
    pub trees: Vec<Tree>,
    /// For each tree, how many times each branch counts it.
    factors: Vec<Box<[Paths]>>,
    pub positions: usize,
}

impl Batch {
    /// Adds the `nodes` of each tree to the totals by branch.
    pub fn add_to(&self, totals: &mut [u128], nodes: impl Iterator<Item = u128>) -> Result<(), Stop> {
        self.factors.iter().zip(nodes).try_for_each(|(factors, nodes)| {
            factors.iter().try_for_each(|factor| add_weighted(&mut totals[factor.tree as usize], factor.count, nodes))
        })
    }

    /// The tree at `place`, which is made if there is none yet.
    #[inline]
    fn tree(&mut self, place: &mut Option<usize>, depth: u8, factors: &[Paths]) -> &mut Tree {
        let index = *place.get_or_insert_with(|| {
            self.trees.push(Tree { roots: Vec::new(), depth });
            self.factors.push(factors.into());
            self.trees.len() - 1
        });
        &mut self.trees[index]
    }
}

/// A place among a unit's groups.
#[derive(Default)]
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

    /// The next position's side to move, and the index of its weights.
    #[inline]
    fn take(&mut self, unit: &Unit) -> Option<(Side, usize)> {
        self.left_in_group -= 1;
        self.moving = self.moving.checked_add(take_index(&mut self.bytes)?)?;
        Some((*unit.moving.get(self.moving)?, take_index(&mut self.bytes).filter(|&index| index < unit.weights.len())?))
    }
}

impl Unit {
    /// Reads a unit of a plan with `branches` branches. Every position is checked to be valid.
    pub fn parse(bytes: &[u8], branches: usize) -> Option<Unit> {
        let bytes = &mut bytes.strip_prefix(HEADING)?;
        let mut unit = Unit { branches, ..Unit::default() };
        for _ in 0..take_index(bytes)? {
            let side = side::take(bytes, unit.moving.last().copied().unwrap_or_default())?;
            unit.moving.push(side::is_valid_as(side, Color::White).then_some(side)?);
        }
        for _ in 0..take_index(bytes)? {
            let cells = 0..take_index(bytes).filter(|cells| (1..=branches).contains(cells))?;
            let cell = |_| {
                let tree = take_index(bytes).filter(|&branch| branch < branches)?.try_into().ok()?;
                Some(Paths { tree, count: take(bytes).filter(|&count| count > 0)? })
            };
            unit.weights.push(cells.map(cell).collect::<Option<_>>()?);
        }
        let mut cursor = Cursor { bytes, ..Cursor::default() };
        while cursor.has_more()? {
            let (moving, _) = cursor.take(&unit)?;
            side::make_a_valid_position(cursor.waiting, moving).then_some(())?;
            unit.positions += 1;
        }
        Some(Unit { groups: bytes.to_vec(), ..unit })
    }

    pub fn positions(&self) -> usize {
        self.positions
    }

    /// The unit as trees of `depth` plies, whose roots take up to about `memory` bytes at a time.
    /// A group is cut only if it takes more than a quarter of that.
    ///
    /// There is a tree for each branch. But near the leaves of a divide, where a root for each branch that
    /// reaches a position would cost much beside counting it, there is one for each list of weights.
    pub fn batches(&self, depth: u8, memory: u64) -> impl Iterator<Item = Batch> {
        let most = (usize::try_from(memory).unwrap_or(usize::MAX) / size_of::<Root>()).max(1);
        let by_weights = depth <= UNSHARED_PLIES && self.branches > 1;
        let mut cursor = Cursor { bytes: &self.groups, ..Cursor::default() };
        std::iter::from_fn(move || {
            let mut places = vec![None; if by_weights { self.weights.len() } else { self.branches }];
            let (mut batch, mut roots) = (Batch::default(), 0);
            while roots + batch.trees.len() * ROOTS_PER_TREE
                < if cursor.left_in_group == 0 { most - most / 4 } else { most }
                && batch.trees.len() < SHALLOW_TREES_AT_ONCE
                && cursor.has_more()?
            {
                let (moving, index) = cursor.take(self)?;
                let (position, weights) = (Side::join(cursor.waiting, moving), &self.weights[index]);
                if by_weights {
                    batch.tree(&mut places[index], depth, weights).roots.push(Root { position, weight: 1 });
                } else {
                    for &Paths { tree, count: weight } in weights {
                        let once = [Paths { tree, count: 1 }];
                        batch.tree(&mut places[tree as usize], depth, &once).roots.push(Root { position, weight });
                    }
                }
                (batch.positions, roots) = (batch.positions + 1, roots + if by_weights { 1 } else { weights.len() });
            }
            (batch.positions > 0).then_some(batch)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::random::Rng;

    /// Kiwipete has 48 moves.
    const FIXTURE: &[u8] = include_bytes!("../../../tests/fixtures/deep/v1/units/000000.unit");

    fn roots(unit: &Unit, depth: u8, memory: u64) -> Vec<(u32, Packed, u128)> {
        let mut roots = Vec::new();
        for Batch { trees, factors, .. } in unit.batches(depth, memory) {
            for (tree, factors) in trees.iter().zip(factors) {
                for Paths { tree: branch, count } in factors {
                    roots.extend(tree.roots.iter().map(|root| (branch, root.position, root.weight * count)));
                }
            }
        }
        roots.sort_unstable();
        roots
    }

    #[test]
    fn a_unit_gives_the_same_positions_in_batches_of_any_size() {
        let unit = Unit::parse(FIXTURE, 48).unwrap();
        assert!(roots(&unit, 1, 1 << 30).len() >= unit.positions() && unit.positions() > 10);
        for memory in [1, 200, 1 << 12] {
            assert_eq!(roots(&unit, 1, memory), roots(&unit, 5, 1 << 30));
            assert_eq!(roots(&unit, 5, memory), roots(&unit, 1, 1 << 30));
            assert_eq!(unit.batches(1, memory).map(|batch| batch.positions).sum::<usize>(), unit.positions());
        }
    }

    #[test]
    fn a_changed_byte_is_refused_or_leaves_playable_positions() {
        let mut rng = Rng::new(1);
        let mut refused = 0;
        for _ in 0..1000 {
            let mut changed = FIXTURE.to_vec();
            changed[rng.below(FIXTURE.len())] ^= 1 << rng.below(8);
            let Some(unit) = Unit::parse(&changed, 48) else {
                refused += 1;
                continue;
            };
            for (_, position, _) in roots(&unit, 1, 1 << 20) {
                let position = position.unpack();
                assert_eq!(u128::from(position.count_legal_moves()), crate::reference::perft(&position, 1));
            }
        }
        assert!(refused > 300, "{refused}");
    }
}
