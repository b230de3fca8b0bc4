//! Collecting the runs of a level from all threads, within a room in memory and on disk.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::disk::{Disk, Extent, ScratchFile};
use super::distinct::Distinct;
use super::level::{Level, LevelKind, SideTable};
use super::run::{Run, RunMerge, Runs};
use super::side::{Side, ranks};

/// A side, its slots in the index, its rank, and what sorting takes for a moment.
const BYTES_PER_SIDE: usize = 80;
/// What reading takes for each entry, beside the entry's own bytes.
pub(super) const SORT_BYTES: usize = size_of::<u64>();
/// Each run on disk is read through a buffer of one extent, so hundreds of those must fit.
const EXTENTS_IN_MEMORY: usize = 1024;
const EXTENT_BYTES: Range<usize> = 1 << 12..1 << 20;
/// A table makes room for all that it is given, though most will be known.
const SIDES_AT_ONCE: usize = 256;
/// Sides are numbered in 32 bits.
const MOST_SIDES: usize = 1 << 30;

/// The bytes that levels may take.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub memory: usize,
    pub disk: u64,
}

impl Room {
    pub fn beside(self, level: &Level) -> Room {
        Room { memory: self.memory.saturating_sub(level.memory()), disk: self.disk.saturating_sub(level.disk()) }
    }

    /// One of so many equal parts.
    pub fn part(self, parts: usize) -> Room {
        Room { memory: self.memory / parts, disk: self.disk / parts as u64 }
    }
}

/// It takes whatever it is given, and says when it is full: its callers then stop soon.
pub struct LevelBuilder {
    kind: LevelKind,
    room: Room,
    disk: Option<Arc<dyn Disk>>,
    group_bytes: usize,
    is_full: AtomicBool,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    waiting: Distinct<Side>,
    moving: Distinct<Side>,
    /// What reading takes, by waiting side.
    group_bytes: Vec<usize>,
    size: u64,
    in_memory: Vec<Run>,
    run_bytes: usize,
    on_disk: Vec<Run>,
    /// The memory that the runs on disk still take: their lists of extents, and their buffers.
    extent_bytes: usize,
    file: Option<ScratchFile>,
}

impl LevelBuilder {
    pub fn new(kind: LevelKind, room: Room, disk: Option<Arc<dyn Disk>>) -> LevelBuilder {
        let (is_full, contents) = Default::default();
        LevelBuilder { kind, room, disk, group_bytes: usize::MAX, is_full, contents }
    }

    /// Makes it full too when one group would take more than `bytes` to read whole.
    pub fn with_groups_within(self, bytes: usize) -> LevelBuilder {
        LevelBuilder { group_bytes: bytes, ..self }
    }

    pub fn room(&self) -> Room {
        self.room
    }

    pub fn is_full(&self) -> bool {
        self.is_full.load(Relaxed)
    }

    /// Makes it full as it is.
    pub fn close(&self) {
        self.is_full.store(true, Relaxed);
    }

    pub fn finish(self) -> Level {
        let contents = self.contents.into_inner().unwrap_or_else(PoisonError::into_inner);
        let memory = contents.fixed_bytes() + contents.run_bytes;
        let Contents { waiting, moving, size, in_memory, mut on_disk, file, .. } = contents;
        on_disk.extend(in_memory);
        let [waiting, moving] = [waiting, moving].map(|sides| SideTable::new(&sides.into_keys(), self.kind.order));
        Level { kind: self.kind, waiting, moving: moving.into(), runs: on_disk, file, size, memory }
    }

    pub(super) fn kind(&self) -> LevelKind {
        self.kind
    }

    /// The level's numbers for some waiting sides and some sides to move.
    pub(super) fn number(&self, waiting: &[Side], moving: &[Side]) -> (Vec<u32>, Vec<u32>) {
        let contents = &mut *self.contents();
        let number = |table: &mut Distinct<Side>, sides: &[Side]| -> Vec<u32> {
            let mut numbers = Vec::with_capacity(sides.len());
            for sides in sides.chunks(SIDES_AT_ONCE) {
                table.number_all(sides.len(), |index| sides[index], |_, number| numbers.push(number));
            }
            numbers
        };
        let numbers = (number(&mut contents.waiting, waiting), number(&mut contents.moving, moving));
        contents.group_bytes.resize(contents.waiting.keys().len(), 0);
        numbers
    }

    /// `fragments` are those of `run`: the waiting side, the number of entries, and their bytes.
    pub(super) fn add(&self, run: Vec<u8>, fragments: impl Iterator<Item = (usize, usize, usize)>) {
        // The lock is held while the disk is written, so that no thread adds to a memory that is full.
        let mut contents = self.contents();
        let mut is_full = self.is_full();
        for (waiting, count, len) in fragments {
            contents.size += count as u64;
            contents.group_bytes[waiting] += len + count * SORT_BYTES;
            is_full |= contents.group_bytes[waiting] > self.group_bytes;
        }
        contents.run_bytes += run.capacity();
        contents.in_memory.push(Run::InMemory(run));
        // Sides stay in memory. When they take nearly all of it, the disk cannot help.
        is_full |= contents.fixed_bytes() > self.room.memory / 8 * 7 || contents.sides() > MOST_SIDES;
        if is_full || contents.fixed_bytes() + contents.run_bytes > self.room.memory && !self.spill(&mut contents) {
            self.is_full.store(true, Relaxed);
        }
    }

    /// Moves the runs in memory to the disk, as one. Says whether it could.
    fn spill(&self, contents: &mut Contents) -> bool {
        let Some(disk) = &self.disk else { return false };
        let written = contents.file.as_ref().map_or(0, ScratchFile::len);
        if written + contents.run_bytes as u64 > self.room.disk {
            disk.fell_short(None);
            return false;
        }
        match self.write(contents, &**disk) {
            Ok(extents) => {
                let buffer = extents.iter().map(|extent| extent.len).max().unwrap_or(0);
                contents.extent_bytes += buffer + extents.capacity() * size_of::<Extent>();
                contents.on_disk.push(Run::OnDisk(extents));
                contents.in_memory.clear();
                contents.run_bytes = 0;
                true
            }
            Err(error) => {
                contents.file.iter_mut().for_each(|file| file.cut_back(written));
                disk.fell_short(Some(&error));
                false
            }
        }
    }

    fn write(&self, contents: &mut Contents, disk: &dyn Disk) -> io::Result<Vec<Extent>> {
        let file = match &mut contents.file {
            Some(file) => file,
            none => none.insert(ScratchFile::new(disk.open()?)),
        };
        let ranks = ranks(&self.kind.order.sort(contents.waiting.keys()));
        let runs = Runs { runs: &contents.in_memory, ranks: &ranks, file: None };
        let mut merge = RunMerge::new(runs).map_err(io::Error::other)?;
        let extent_bytes = (self.room.memory / EXTENTS_IN_MEMORY).clamp(EXTENT_BYTES.start, EXTENT_BYTES.end);
        let (mut extents, mut bytes) = (Vec::new(), Vec::new());
        while merge.rank().is_some() {
            merge.copy_next(runs, &mut bytes).map_err(io::Error::other)?;
            if bytes.len() >= extent_bytes || merge.rank().is_none() {
                extents.push(file.append(&bytes)?);
                bytes.clear();
            }
        }
        Ok(extents)
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Contents {
    fn sides(&self) -> usize {
        self.waiting.keys().len() + self.moving.keys().len()
    }

    /// The memory that the disk cannot take over.
    fn fixed_bytes(&self) -> usize {
        self.sides() * BYTES_PER_SIDE + self.extent_bytes
    }
}
