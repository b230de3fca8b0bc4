//! Where the walks start: the first plies in full, with transpositions merged.

use std::collections::HashMap;
use std::time::Instant;

use plyforge_core::backend::{Stop, Watch};
use rayon::prelude::*;

use super::rare_lines::Prospects;
use super::walks::{Walk, Walker};
use crate::frontier::Packed;

/// A ply with so few children is made whatever the number of samples.
const FEW_CHILDREN: usize = 20_000;
/// Levels stay small while they grow no more than this in two plies, and hold no more than this in all.
const SLOW_GROWTH: usize = 6;
const MOST_FOLLOWED: usize = 16_000_000;

/// How far down a level may be.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// For a ply that is not small: the most children, and the plies that must stay below it.
    pub children: usize,
    pub keep: u8,
    /// For any ply.
    pub positions: usize,
    pub deadline: Option<Instant>,
}

/// The positions of one ply, laid end to end on a line. Each is as long as the number of
/// sequences that go two plies beyond it, which is a good guess at its share of the count.
pub struct StartLevel {
    starts: Vec<Start>,
    /// The plies that are left below it.
    pub remaining: u8,
    pub prospects: Prospects,
}

struct Start {
    position: Packed,
    replies: f64,
    /// Where its stretch of the line ends.
    end: f64,
}

impl StartLevel {
    /// The memory that each position takes while the next level is built.
    pub const BYTES_PER_POSITION: usize = 4 * size_of::<Start>();

    /// Goes down as far as `bounds` allow, and at most to two plies from the end.
    pub fn build(
        root: Packed,
        depth: u8,
        bounds: Bounds,
        walker: &mut Walker,
        watch: &Watch,
    ) -> Result<StartLevel, Stop> {
        let (mut positions, mut paths, mut sizes) = (vec![root], vec![1.0], Vec::new());
        for remaining in (2..=depth).rev() {
            watch.check()?;
            let (mut children, mut branches, mut end, mut starts) = (0, 0.0, 0.0, Vec::with_capacity(positions.len()));
            walker.two_plies(&positions, |index, moves, replies| {
                children += moves as usize;
                branches += paths[index] * moves as f64;
                end += paths[index] * replies as f64;
                if replies > 0 {
                    starts.push(Start { position: positions[index], replies: replies as f64, end });
                }
            })?;
            let grows_slowly = sizes.iter().nth_back(1).is_some_and(|before| positions.len() <= SLOW_GROWTH * before);
            sizes.push(positions.len());
            let stays_small =
                grows_slowly && positions.len() <= bounds.positions && sizes.iter().sum::<usize>() <= MOST_FOLLOWED;
            let is_small = children <= FEW_CHILDREN.min(bounds.positions) || stays_small;
            let is_wanted = is_small || remaining > bounds.keep && children <= bounds.children;
            if remaining == 2 || !is_wanted || bounds.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                let prospects = Prospects::of(&positions, [branches / paths.iter().sum::<f64>(), end / branches]);
                return Ok(StartLevel { starts, remaining, prospects });
            }
            drop(starts);
            let mut next: HashMap<Packed, f64, foldhash::fast::FixedState> = HashMap::default();
            walker.for_each_child(&positions, |child, parent| *next.entry(child).or_default() += paths[parent]);
            // The order puts similar positions side by side, and so in one stratum.
            let mut next = Vec::from_iter(next);
            next.par_sort_unstable_by_key(|&(child, _)| child);
            (positions, paths) = next.into_iter().unzip();
        }
        Err(Stop::Usage("a start level needs two plies below it".to_owned()))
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
