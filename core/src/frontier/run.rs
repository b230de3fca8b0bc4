//! Sorted runs of a level, in memory or on disk, and reading several as one.
//!
//! A run is a list of *fragments*, in the order of their waiting sides. A fragment is some of the
//! positions of one group: the number of its waiting side, how many entries it has, their length in
//! bytes, and the entries. An entry is the number of a side to move, as a step from the entry
//! before it, and then its paths. All of these are varints.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::disk::{Extent, ScratchFile};
use super::error::LevelError;
use super::varint;

pub enum Run {
    InMemory(Vec<u8>),
    /// Each extent holds whole fragments.
    OnDisk(Vec<Extent>),
}

pub struct Fragment<'a> {
    pub count: usize,
    pub entries: &'a [u8],
}

impl<'a> Fragment<'a> {
    pub fn put_heading(bytes: &mut Vec<u8>, waiting: usize, count: usize, len: usize) {
        [waiting, count, len].into_iter().for_each(|number| varint::put(bytes, number as u128));
    }

    #[inline]
    pub fn take(bytes: &mut &'a [u8]) -> Option<Fragment<'a>> {
        let (_waiting, count, len) =
            (varint::take_index(bytes)?, varint::take_index(bytes)?, varint::take_index(bytes)?);
        Some(Fragment { count, entries: bytes.split_off(..len)? })
    }
}

/// The step between two numbers, small when they are close in either direction.
#[inline(always)]
pub fn step(from: u32, to: u32) -> u32 {
    let step = to.wrapping_sub(from) as i32;
    (step << 1 ^ step >> 31) as u32
}

#[inline(always)]
pub fn after_step(from: u32, step: u32) -> u32 {
    from.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg())
}

/// Runs, and what reading them takes.
#[derive(Clone, Copy)]
pub struct Runs<'a> {
    pub runs: &'a [Run],
    /// The place of each waiting side in their order.
    pub ranks: &'a [u32],
    pub file: Option<&'a ScratchFile>,
}

#[derive(Default)]
struct Cursor {
    /// The extent in hand, of a run on disk.
    buffer: Vec<u8>,
    extents_read: usize,
    offset: usize,
}

impl Cursor {
    fn rest<'a>(&'a self, run: &'a Run) -> &'a [u8] {
        match run {
            Run::InMemory(bytes) => &bytes[self.offset..],
            Run::OnDisk(_) => &self.buffer[self.offset..],
        }
    }

    /// The rank of the next fragment's waiting side, if there is a next one.
    fn next_rank(&mut self, run: &Run, of: Runs) -> Result<Option<u32>, LevelError> {
        if let (Run::OnDisk(extents), Some(file)) = (run, of.file)
            && self.offset == self.buffer.len()
            && let Some(extent) = extents.get(self.extents_read)
        {
            file.read(extent, &mut self.buffer)?;
            (self.extents_read, self.offset) = (self.extents_read + 1, 0);
        }
        let mut rest = self.rest(run);
        if rest.is_empty() {
            return Ok(None);
        }
        let rank = varint::take_index(&mut rest).and_then(|waiting| of.ranks.get(waiting));
        rank.map(|&rank| Some(rank)).ok_or_else(LevelError::damaged)
    }
}

/// A place in all the runs at once. Each is read once, from its start to its end.
#[derive(Default)]
pub struct RunMerge {
    cursors: Vec<Cursor>,
    /// The next rank of each run that has one.
    next: BinaryHeap<Reverse<(u32, usize)>>,
}

impl RunMerge {
    pub fn new(of: Runs) -> Result<RunMerge, LevelError> {
        let mut merge = RunMerge::default();
        for (index, run) in of.runs.iter().enumerate() {
            let mut cursor = Cursor::default();
            merge.next.extend(cursor.next_rank(run, of)?.map(|rank| Reverse((rank, index))));
            merge.cursors.push(cursor);
        }
        Ok(merge)
    }

    /// The rank of the next fragment's waiting side.
    pub fn rank(&self) -> Option<u32> {
        self.next.peek().map(|&Reverse((rank, _))| rank)
    }

    /// Appends the next fragment, if there is one, to `bytes`. Says how many entries it has.
    pub fn copy_next(&mut self, of: Runs, bytes: &mut Vec<u8>) -> Result<usize, LevelError> {
        let Some(mut first) = self.next.peek_mut() else { return Ok(0) };
        let Reverse((_, index)) = *first;
        let (cursor, run) = (&mut self.cursors[index], &of.runs[index]);
        let whole = cursor.rest(run);
        let mut rest = whole;
        let count = Fragment::take(&mut rest).ok_or_else(LevelError::damaged)?.count;
        let len = whole.len() - rest.len();
        bytes.extend_from_slice(&whole[..len]);
        cursor.offset += len;
        match cursor.next_rank(run, of)? {
            Some(rank) => *first = Reverse((rank, index)),
            None => drop(PeekMut::pop(first)),
        }
        Ok(count)
    }
}
