//! What one thread has made of a level, until there is enough for a run.

use std::hint::black_box;
use std::ops::Range;

use unsigned_varint::encode;

use super::builder::LevelBuilder;
use super::children::Children;
use super::distinct::Distinct;
use super::error::LevelError;
use super::packed::Packed;
use super::run::{self, Fragment};
use super::side::Side;
use super::sums::PathSums;
use super::weighted::{Paths, WeightedPositions};

/// A side, its slots in the index, and what [`Draft::store`] keeps for it.
const BYTES_PER_SIDE: usize = 112;
/// Positions that are added between two looks at the memory.
const STEP: usize = 128;

/// Positions with tables of their own, so that adding one takes no lock.
#[derive(Default)]
pub struct Draft {
    waiting: Distinct<Side>,
    moving: Distinct<Side>,
    entries: Vec<Entry>,
    /// The paths of the entries, one after another, as a run stores them.
    paths: Vec<u8>,
    /// The paths to each child, where there is one tree.
    counts: Vec<u128>,
    /// And where there are more.
    sums: PathSums,
}

struct Entry {
    waiting: u32,
    /// The number of the side to move, and in the end the step to it.
    moving: u32,
    paths_len: u32,
}

/// The entries of one waiting side.
#[derive(Clone, Default)]
struct FragmentSize {
    last_moving: u32,
    count: u32,
    len: u32,
}

impl Draft {
    /// Adds `count` positions, each with at least one tree's paths. The draft is stored whenever it
    /// takes `memory` bytes, with the run that it would become.
    #[inline(always)]
    pub fn add<P: IntoIterator<Item = Paths>>(
        &mut self,
        level: &LevelBuilder,
        count: usize,
        position: impl Fn(usize) -> Packed,
        paths: impl Fn(usize) -> P,
        memory: usize,
    ) -> Result<(), LevelError> {
        let put = |index, bytes: &mut Vec<u8>| {
            Paths::put(paths(index), level.kind().trees, bytes);
            Ok(())
        };
        self.add_stored(level, count, position, put, memory)
    }

    #[inline(always)]
    fn add_stored(
        &mut self,
        level: &LevelBuilder,
        count: usize,
        position: impl Fn(usize) -> Packed,
        mut put_paths: impl FnMut(usize, &mut Vec<u8>) -> Result<(), LevelError>,
        memory: usize,
    ) -> Result<(), LevelError> {
        let mut kept = Vec::with_capacity(STEP);
        for first in (0..count).step_by(STEP) {
            kept.clear();
            for index in first..count.min(first + STEP) {
                let start = self.paths.len();
                put_paths(index, &mut self.paths)?;
                self.entries.push(Entry { waiting: 0, moving: 0, paths_len: (self.paths.len() - start) as u32 });
                kept.push(Side::both(&position(index).canonical()));
            }
            let first_entry = self.entries.len() - kept.len();
            let entries = &mut self.entries[first_entry..];
            self.waiting.number_all(kept.len(), |index| kept[index].0, |index, number| entries[index].waiting = number);
            self.moving.number_all(kept.len(), |index| kept[index].1, |index, number| entries[index].moving = number);
            let sides = self.waiting.keys().len() + self.moving.keys().len();
            if sides * BYTES_PER_SIDE + self.entries.len() * (size_of::<Entry>() + 2) + 2 * self.paths.len() >= memory {
                self.store(level);
            }
        }
        Ok(())
    }

    /// Adds `children`, whose parents are those of `parents` that are in `range`.
    pub fn add_children(
        &mut self,
        level: &LevelBuilder,
        children: &Children,
        (parents, range): (&WeightedPositions, Range<usize>),
        memory: usize,
    ) -> Result<(), LevelError> {
        let (positions, moves) = (children.positions(), children.moves());
        let paths_of = |parent: u32| parents.paths(range.start + parent as usize);
        if !level.kind().merge {
            let position = |index: usize| positions[moves[index].1 as usize];
            self.add(level, moves.len(), position, |index| paths_of(moves[index].0).iter().copied(), memory)?;
        } else if level.kind().trees == 1 {
            let mut counts = std::mem::take(&mut self.counts);
            counts.clear();
            counts.resize(positions.len(), 0);
            for &(parent, child) in moves {
                let Some(sum) = counts[child as usize].checked_add(paths_of(parent)[0].count) else {
                    return Err(LevelError::Overflow);
                };
                counts[child as usize] = sum;
            }
            let paths = |child: usize| [Paths { tree: 0, count: counts[child] }];
            self.add(level, positions.len(), |child| positions[child], paths, memory)?;
            self.counts = counts;
        } else {
            let mut sums = std::mem::take(&mut self.sums);
            sums.begin(children, parents, range, level.kind().trees);
            let put = |child, bytes: &mut Vec<u8>| sums.put(child, parents, bytes);
            self.add_stored(level, positions.len(), |child| positions[child], put, memory)?;
            self.sums = sums;
        }
        Ok(())
    }

    /// Hands its positions to `level` as a run, and is empty again.
    #[inline(never)]
    pub fn store(&mut self, level: &LevelBuilder) {
        if self.entries.is_empty() {
            return;
        }
        let (waiting, moving) = level.number(self.waiting.keys(), self.moving.keys());
        let buffer = &mut encode::u32_buffer();
        let mut sizes = vec![FragmentSize::default(); waiting.len()];
        for entry in &mut self.entries {
            let (size, number) = (&mut sizes[entry.waiting as usize], moving[entry.moving as usize]);
            entry.moving = run::step(std::mem::replace(&mut size.last_moving, number), number);
            size.count += 1;
            size.len += encode::u32(entry.moving, buffer).len() as u32 + entry.paths_len;
        }
        let fragment = |side: usize| (waiting[side] as usize, sizes[side].count as usize, sizes[side].len as usize);

        // Each fragment's place is laid out first, and then every entry goes straight to its own.
        let mut run = Vec::with_capacity(sizes.iter().map(|size| size.len as usize + 15).sum());
        let mut places = vec![0; waiting.len()];
        for side in level.kind().order.sort(self.waiting.keys()) {
            let (waiting, count, len) = fragment(side as usize);
            Fragment::put_heading(&mut run, waiting, count, len);
            places[side as usize] = run.len() as u32;
            run.resize(run.len() + len, 0);
        }
        run.shrink_to_fit();
        let mut paths = &self.paths[..];
        for entries in self.entries.chunks(STEP) {
            // The places lie far apart. Fetched in a loop of their own, their cache misses overlap.
            black_box(entries.iter().fold(0, |all, entry| all | run[places[entry.waiting as usize] as usize]));
            for entry in entries {
                let (own, mut place) = (paths.split_off(..entry.paths_len as usize), places[entry.waiting as usize]);
                // These are a byte or two, for which a call to copy them would take most of the time.
                encode::u32(entry.moving, buffer).iter().chain(own.unwrap_or_default()).for_each(|&byte| {
                    run[place as usize] = byte;
                    place += 1;
                });
                places[entry.waiting as usize] = place;
            }
        }
        level.add(run, (0..waiting.len()).map(fragment));

        self.waiting.reset(waiting.len());
        self.moving.reset(moving.len());
        self.entries.clear();
        self.paths.clear();
    }
}
