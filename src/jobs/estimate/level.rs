//! Where the walks start: the first plies in full, with transpositions merged.

use rayon::prelude::*;

use super::walks::{Walk, Walker};
use crate::backend::{Stop, Watch};
use crate::frontier::Packed;

/// The positions of one ply, laid end to end on a line. Each is as long as the number of
/// sequences that go two plies beyond it, which is a good guess at its share of the count.
pub struct StartLevel {
    starts: Vec<Start>,
    /// The plies that are left below it.
    pub remaining: u8,
}

struct Start {
    position: Packed,
    replies: f64,
    /// Where its stretch of the line ends.
    end: f64,
}

impl StartLevel {
    /// The memory that each child takes while a level is built.
    pub const BYTES_PER_CHILD: usize = 2 * size_of::<Start>();

    /// Goes down while a ply has `limit` children at most, and `keep` plies, two or more, stay below it.
    pub fn build(
        root: Packed,
        depth: u8,
        keep: u8,
        limit: usize,
        walker: &mut Walker,
        watch: &Watch,
    ) -> Result<StartLevel, Stop> {
        let (mut positions, mut paths, mut remaining) = (vec![root], vec![1.0], depth);
        loop {
            watch.check()?;
            let (mut children, mut end, mut starts) = (0, 0.0, Vec::with_capacity(positions.len()));
            walker.two_plies(&positions, |index, moves, replies| {
                children += moves as usize;
                end += paths[index] * replies as f64;
                if replies > 0 {
                    starts.push(Start { position: positions[index], replies: replies as f64, end });
                }
            })?;
            if remaining <= keep || children > limit {
                return Ok(StartLevel { starts, remaining });
            }
            drop(starts);
            let mut next = Vec::with_capacity(children);
            walker.for_each_child(&positions, |child, parent| next.push((child, paths[parent])));
            // The order also puts similar positions side by side, and so in one stratum.
            next.par_sort_unstable_by_key(|&(child, paths)| (child, paths.to_bits()));
            let equal = next.chunk_by(|one, other| one.0 == other.0);
            (positions, paths) =
                equal.map(|equal| (equal[0].0, equal.iter().map(|child| child.1).sum::<f64>())).unzip();
            remaining -= 1;
        }
    }

    /// The exact count two plies below the level.
    pub fn length(&self) -> f64 {
        self.starts.last().map_or(0.0, |start| start.end)
    }

    /// `count` walks, evenly spaced over one of `strata` equal parts of the line. `offset` is the
    /// random share of a space that comes before the first.
    pub fn walks(&self, stratum: usize, strata: usize, count: usize, offset: f64) -> impl Iterator<Item = Walk> {
        let width = self.length() / strata as f64;
        let (from, spacing) = (stratum as f64 * width, width / count as f64);
        let mut index = self.starts.partition_point(|start| start.end <= from).min(self.starts.len() - 1);
        (0..count).map(move |walk| {
            let point = from + (walk as f64 + offset) * spacing;
            while self.starts[index].end <= point && index + 1 < self.starts.len() {
                index += 1;
            }
            let Start { position, replies, .. } = self.starts[index];
            Walk { position, weight: spacing / replies, growth: 1.0 }
        })
    }
}
