//! A work unit: some positions of the plan's ply with their weights, and its file.

use super::level::{Entry, PlanLevel, Weights};
use super::side::Side;
use crate::backend::{Root, Stop, Tree, add_weighted};
use crate::chess::Color;
use crate::frontier::varint::{put, take, take_index};

/// The format's name and version.
const HEADING: &[u8] = b"plyforge-unit 1\n";

#[derive(Debug, Default)]
pub struct Unit {
    waiting: Vec<Side>,
    moving: Vec<Side>,
    weights: Vec<Weights>,
    entries: Vec<Entry>,
}

/// Some positions of a unit, as a tree for each branch that reaches any of them.
pub struct Batch {
    pub trees: Vec<Tree>,
    branches: Vec<usize>,
    pub positions: usize,
}

impl Batch {
    /// Adds the `nodes` of each tree to the totals by branch.
    pub fn add_to(&self, totals: &mut [u128], nodes: impl Iterator<Item = u128>) -> Result<(), Stop> {
        self.branches.iter().zip(nodes).try_for_each(|(&branch, nodes)| add_weighted(&mut totals[branch], 1, nodes))
    }
}

/// The file for `entries`, which are a run of those of `level`.
pub fn encode(level: &PlanLevel, entries: &[Entry]) -> Vec<u8> {
    let mut bytes = HEADING.to_vec();
    let (moving, moving_index) = used(entries.iter().map(|entry| entry.moving), level.sides.len());
    put(&mut bytes, moving.len() as u128);
    let mut before = Side::default();
    for side in moving.iter().map(|&number| level.sides[number]) {
        side.put(&mut bytes, std::mem::replace(&mut before, side));
    }

    let (mut weights, mut weights_index) = used(entries.iter().map(|entry| entry.weights), level.weights.len());
    // By value, so that the file does not depend on the order in which sums were made.
    weights.sort_unstable_by_key(|&number| &level.weights[number]);
    put(&mut bytes, weights.len() as u128);
    for (index, &number) in (0..).zip(&weights) {
        weights_index[number] = index;
        put(&mut bytes, level.weights[number].len() as u128);
        for &(branch, weight) in level.weights[number].iter() {
            put(&mut bytes, branch as u128);
            put(&mut bytes, weight);
        }
    }

    let mut before = Side::default();
    for group in entries.chunk_by(|a, b| a.waiting == b.waiting) {
        let side = level.sides[group[0].waiting as usize];
        side.put(&mut bytes, std::mem::replace(&mut before, side));
        put(&mut bytes, group.len() as u128);
        let mut last = 0;
        for entry in group {
            let index = moving_index[entry.moving as usize];
            put(&mut bytes, (index - std::mem::replace(&mut last, index)).into());
            put(&mut bytes, weights_index[entry.weights as usize].into());
        }
    }
    bytes
}

/// Which numbers below `bound` occur, in order, and the place of each in that list.
fn used(numbers: impl Iterator<Item = u32>, bound: usize) -> (Vec<usize>, Vec<u32>) {
    let mut places = vec![0; bound];
    let mut list: Vec<usize> = numbers.map(|number| number as usize).collect();
    list.retain(|&number| std::mem::replace(&mut places[number], 1) == 0);
    list.sort_unstable();
    (0..).zip(&list).for_each(|(place, &number)| places[number] = place);
    (list, places)
}

impl Unit {
    /// Reads a unit of a plan with `branches` branches. Every position is checked to be valid.
    pub fn parse(bytes: &[u8], branches: usize) -> Option<Unit> {
        let reader = &mut bytes.strip_prefix(HEADING)?;
        let mut unit = Unit::default();
        for _ in 0..take_index(reader)? {
            let side = Side::take(reader, unit.moving.last().copied().unwrap_or_default())?;
            unit.moving.push(side.is_valid_as(Color::White).then_some(side)?);
        }
        for _ in 0..take_index(reader)? {
            let cells = 0..take_index(reader).filter(|cells| (1..=branches).contains(cells))?;
            let cell =
                |_| Some((take_index(reader).filter(|&branch| branch < branches)?, take(reader).filter(|&n| n > 0)?));
            unit.weights.push(cells.map(cell).collect::<Option<_>>()?);
        }
        while !reader.is_empty() {
            unit.read_group(reader)?;
        }
        Some(unit)
    }

    fn read_group(&mut self, reader: &mut &[u8]) -> Option<()> {
        let side = Side::take(reader, self.waiting.last().copied().unwrap_or_default())?;
        let waiting = self.waiting.len().try_into().ok()?;
        self.waiting.push(side.is_valid_as(Color::Black).then_some(side)?);
        let mut moving = 0usize;
        for _ in 0..take_index(reader)? {
            moving = moving.checked_add(take_index(reader)?)?;
            Side::make_a_valid_position(side, *self.moving.get(moving)?).then_some(())?;
            let weights = take_index(reader).filter(|&index| index < self.weights.len())?;
            self.entries.push(Entry { waiting, moving: moving.try_into().ok()?, weights: weights.try_into().ok()? });
        }
        Some(())
    }

    pub fn positions(&self) -> usize {
        self.entries.len()
    }

    /// The unit as trees of `depth` plies, whose roots take about `memory` bytes at a time.
    pub fn batches(&self, depth: u8, branches: usize, memory: u64) -> impl Iterator<Item = Batch> {
        let widest = self.weights.iter().map(|weights| weights.len()).max().unwrap_or(1);
        let size = usize::try_from(memory).unwrap_or(usize::MAX) / (widest * size_of::<Root>());
        self.entries.chunks(size.max(1)).map(move |entries| self.batch(entries, depth, branches))
    }

    fn batch(&self, entries: &[Entry], depth: u8, branches: usize) -> Batch {
        let mut trees = vec![Tree { roots: Vec::new(), depth }; branches];
        for entry in entries {
            let position = Side::join(self.waiting[entry.waiting as usize], self.moving[entry.moving as usize]);
            for &(branch, weight) in self.weights[entry.weights as usize].iter() {
                trees[branch].roots.push(Root { position, weight });
            }
        }
        let (branches, trees) = trees.into_iter().enumerate().filter(|(_, tree)| !tree.roots.is_empty()).unzip();
        Batch { trees, branches, positions: entries.len() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Audit, Watch};
    use crate::chess::random::Rng;
    use crate::notation::fen;

    fn second_ply_of_kiwipete() -> PlanLevel {
        PlanLevel::first(&fen::position("kiwipete"), true).unwrap().next(&Watch::default(), &Audit::new(false)).unwrap()
    }

    #[test]
    fn a_unit_gives_back_its_positions_and_weights_in_batches_of_any_size() {
        let level = second_ply_of_kiwipete();
        let unit = Unit::parse(&encode(&level, &level.entries), 48).unwrap();
        assert_eq!(unit.positions(), level.entries.len());
        for (depth, memory) in [(1, 1), (1, 1 << 30), (5, 1 << 12)] {
            let (mut paths, mut replies) = (vec![0; 48], vec![0; 48]);
            for batch in unit.batches(depth, 48, memory) {
                let sums = |of: fn(&Root) -> u128| batch.trees.iter().map(move |tree| tree.roots.iter().map(of).sum());
                batch.add_to(&mut paths, sums(|root| root.weight)).unwrap();
                let moves = sums(|root| root.weight * u128::from(root.position.unpack().count_legal_moves()));
                batch.add_to(&mut replies, moves).unwrap();
            }
            assert_eq!(paths, level.paths_by_branch(48).unwrap());
            assert_eq!(replies.iter().sum::<u128>(), 97_862);
        }
    }

    #[test]
    fn a_changed_byte_is_refused_or_leaves_playable_positions() {
        let level = second_ply_of_kiwipete();
        let bytes = encode(&level, &level.entries[..60]);
        let mut rng = Rng::new(1);
        let mut refused = 0;
        for _ in 0..3000 {
            let mut changed = bytes.clone();
            changed[rng.below(bytes.len())] ^= 1 << rng.below(8);
            let Some(unit) = Unit::parse(&changed, 48) else {
                refused += 1;
                continue;
            };
            for root in unit.batches(1, 48, 1 << 20).flat_map(|batch| batch.trees).flat_map(|tree| tree.roots) {
                let position = root.position.unpack();
                assert_eq!(u128::from(position.count_legal_moves()), crate::reference::perft(&position, 1));
            }
        }
        assert!(refused > 1000, "{refused}");
    }
}
