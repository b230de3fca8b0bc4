//! A measured level, handed out in chunks whose numbers of children are known.

use std::collections::VecDeque;
use std::ops::Range;

/// Consecutive parents in one shard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub shard: usize,
    pub parents: Range<u32>,
    pub children: u32,
}

/// The parents that have not been expanded yet.
pub struct Blocks(VecDeque<Chunk>);

impl Blocks {
    /// `children` has an entry for each 2^`shift` parents, of one shard after another.
    pub fn new(shard_lens: impl Iterator<Item = u32>, shift: u32, children: &[u32]) -> Blocks {
        let ranges = shard_lens.enumerate().flat_map(|(shard, len)| {
            (0..len).step_by(1 << shift).map(move |first| (shard, first..len.min(first + (1 << shift))))
        });
        let blocks = ranges.zip(children).map(|((shard, parents), &children)| Chunk { shard, parents, children });
        Blocks(blocks.filter(|block| block.children > 0).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The shard and the index of the first parent that is left.
    pub fn next_parent(&self) -> Option<(usize, u32)> {
        self.0.front().map(|block| (block.shard, block.parents.start))
    }

    pub fn children(&self) -> u64 {
        self.0.iter().map(|block| u64::from(block.children)).sum()
    }

    /// The next blocks, as many as have at most `room` children together.
    pub fn take(&mut self, room: u32) -> Option<Chunk> {
        let mut chunk = self.0.pop_front_if(|block| block.children <= room)?;
        while let Some(block) =
            self.0.pop_front_if(|block| block.shard == chunk.shard && block.children <= room - chunk.children)
        {
            chunk.parents.end = block.parents.end;
            chunk.children += block.children;
        }
        Some(chunk)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_fit_their_room_and_stay_in_one_shard() {
        let mut blocks = Blocks::new([9, 0, 2].into_iter(), 1, &[10, 0, 20, 30, 5, 7]);
        assert_eq!(blocks.children(), 72);
        assert_eq!(blocks.take(9), None);
        assert_eq!(blocks.take(59), Some(Chunk { shard: 0, parents: 0..6, children: 30 }));
        assert_eq!(blocks.take(99), Some(Chunk { shard: 0, parents: 6..9, children: 35 }));
        assert_eq!(blocks.take(99), Some(Chunk { shard: 2, parents: 0..2, children: 7 }));
        assert!(blocks.is_empty());
    }
}
