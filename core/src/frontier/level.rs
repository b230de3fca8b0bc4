//! The positions of one ply, stored so that threads can merge them without locks.
//!
//! Each thread writes runs of its own, sorted into buckets by [`Packed::group`]. One thread then
//! reads a bucket from all the runs. Equal positions meet there, and so do the positions that share
//! children, which lets the next ply be merged in a table that fits the cache.

use std::ops::Range;

use super::Packed;

/// A position, and the number of paths that lead to it within one tree.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub struct LevelEntry {
    pub position: Packed,
    pub weight: u128,
    pub tree: u32,
}

/// Nodes in the order of their buckets.
pub struct Run {
    nodes: Vec<LevelEntry>,
    /// Where each bucket starts, and then the end.
    starts: Vec<u32>,
}

impl Run {
    pub fn sorted(nodes: &[LevelEntry], buckets: usize) -> Run {
        let bucket_of = |node: &LevelEntry| ((({ node.position }.group() >> 32) * buckets as u64) >> 32) as u32;
        let homes: Vec<u32> = nodes.iter().map(bucket_of).collect();
        let mut starts = vec![0u32; buckets + 1];
        homes.iter().for_each(|&bucket| starts[bucket as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each entry is now its bucket's end, and filling backward takes it to the start.
        let mut order = vec![0u32; nodes.len()];
        for (index, &bucket) in homes.iter().enumerate().rev() {
            starts[bucket as usize] -= 1;
            order[starts[bucket as usize] as usize] = index as u32;
        }
        Run { nodes: order.iter().map(|&index| nodes[index as usize]).collect(), starts }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.starts[..])
    }

    fn bucket(&self, bucket: usize) -> &[LevelEntry] {
        &self.nodes[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}

/// A thread's share of a level: a bucket, or part of a large one.
pub struct LevelPiece {
    bucket: usize,
    range: Range<usize>,
}

impl LevelPiece {
    pub fn size(&self) -> usize {
        self.range.len()
    }
}

/// Runs with the same number of buckets.
pub struct Level(pub Vec<Run>);

impl Level {
    pub fn size(&self) -> usize {
        self.0.iter().map(|run| run.nodes.len()).sum()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(Run::bytes).sum()
    }

    /// The whole level, in pieces of at most `limit` nodes.
    pub fn pieces(&self, limit: usize) -> Vec<LevelPiece> {
        let mut sizes = vec![0; self.0.first().map_or(0, |run| run.starts.len() - 1)];
        for run in &self.0 {
            sizes.iter_mut().enumerate().for_each(|(bucket, size)| *size += run.bucket(bucket).len());
        }
        let cut = |(bucket, size): (usize, usize)| {
            let parts = size.div_ceil(limit);
            (0..parts).map(move |part| LevelPiece { bucket, range: size * part / parts..size * (part + 1) / parts })
        };
        sizes.into_iter().enumerate().flat_map(cut).collect()
    }

    /// Replaces the contents of `nodes` by those of `piece`.
    pub fn read(&self, piece: &LevelPiece, nodes: &mut Vec<LevelEntry>) {
        nodes.clear();
        let mut to_skip = piece.range.start;
        for run in &self.0 {
            let part = run.bucket(piece.bucket);
            let skipped = to_skip.min(part.len());
            to_skip -= skipped;
            let taken = (part.len() - skipped).min(piece.size() - nodes.len());
            nodes.extend_from_slice(&part[skipped..][..taken]);
        }
    }
}
