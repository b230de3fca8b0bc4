//! A measured level, handed out in chunks whose numbers of children are known.

use std::collections::VecDeque;
use std::ops::Range;

/// Consecutive parents in one shard.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chunk {
    pub shard: usize,
    pub parents: Range<u32>,
    pub children: u32,
}

/// The parents that have not been expanded yet.
pub struct Blocks {
    measured: VecDeque<Chunk>,
    /// Those that follow, whose children the device has not reported yet.
    awaited: VecDeque<Chunk>,
    /// The blocks that have been reported so far, and their children.
    reported: (usize, u64),
}

impl Blocks {
    /// One for each 2^`shift` parents, of one shard after another.
    pub fn new(shard_lens: impl Iterator<Item = u32>, shift: u32) -> Blocks {
        let blocks = shard_lens.enumerate().flat_map(|(shard, len)| {
            let block = move |first| Chunk { shard, parents: first..len.min(first + (1 << shift)), children: 0 };
            (0..len).step_by(1 << shift).map(block)
        });
        Blocks { measured: VecDeque::new(), awaited: blocks.collect(), reported: (0, 0) }
    }

    /// Takes the children of the next blocks that are awaited.
    pub fn receive(&mut self, reports: impl Iterator<Item = u32>) {
        for (children, block) in reports.zip(std::iter::from_fn(|| self.awaited.pop_front())) {
            self.reported = (self.reported.0 + 1, self.reported.1 + u64::from(children));
            if children > 0 {
                self.measured.push_back(Chunk { children, ..block });
            }
        }
    }

    pub fn is_measured(&self) -> bool {
        self.awaited.is_empty()
    }

    /// Whether enough has been reported to begin expanding, and to guess at the rest.
    pub fn can_begin(&self) -> bool {
        self.is_measured() || self.reported.0 >= self.awaited.len() && !self.measured.is_empty()
    }

    /// Of all blocks, taken or not. It is a guess until the level is measured.
    pub fn all_children(&self) -> u64 {
        let (blocks, children) = self.reported;
        children + children * self.awaited.len() as u64 / blocks.max(1) as u64
    }

    /// Whether all that were reported have been taken.
    pub fn is_empty(&self) -> bool {
        self.measured.is_empty()
    }

    /// Of the blocks that are left.
    pub fn children(&self) -> u64 {
        self.measured.iter().map(|block| u64::from(block.children)).sum()
    }

    /// Whether [`Blocks::take`] would give a chunk.
    pub fn fits(&self, room: u32) -> bool {
        self.measured.front().is_some_and(|block| block.children <= room)
    }

    /// The next blocks, as many as have at most `room` children together.
    pub fn take(&mut self, room: u32) -> Option<Chunk> {
        let mut chunk = self.measured.pop_front_if(|block| block.children <= room)?;
        while let Some(block) =
            self.measured.pop_front_if(|block| block.shard == chunk.shard && block.children <= room - chunk.children)
        {
            chunk.parents.end = block.parents.end;
            chunk.children += block.children;
        }
        Some(chunk)
    }
}
