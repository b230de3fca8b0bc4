//! A batch of random walks, which go down the tree side by side.

use std::sync::LazyLock;

use plyforge_core::backend::cpu::simd::{Block, FILL, Kernels, TwoPlies};
use plyforge_core::backend::{Audit, Stop};

use crate::chess::MAX_DEPTH;
use crate::chess::random::Rng;
use crate::frontier::Packed;

/// For each ply, the square root of a prime as a fraction of 2^64. Neighbouring walks choose moves
/// that far apart in their lists, which spreads a batch more evenly than independent draws would.
static STRIDES: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let primes = (2u32..).filter(|&number| (2..number).all(|divisor| number % divisor != 0));
    primes.take(MAX_DEPTH.into()).map(|prime| (f64::from(prime).sqrt().fract() * 2f64.powi(64)) as u64).collect()
});

#[derive(Clone, Copy)]
pub struct Walk {
    pub position: Packed,
    /// How many sequences it stands for.
    pub weight: f64,
    /// The factor by which its weight has grown since the batch was last even.
    pub growth: f64,
}

/// One thread's kernels and scratch space.
pub struct Walker<'a> {
    kernels: &'a dyn Kernels,
    audit: &'a Audit,
    /// Only for the cross-check, whose timing must not touch the walks.
    audit_rng: Rng,
    parents: Block,
    children: Block,
    counts: TwoPlies,
}

/// A number from 0 up to, but not including, 1.
pub fn fraction(rng: &mut Rng) -> f64 {
    (rng.next_u64() >> 11) as f64 / 2f64.powi(53)
}

impl<'a> Walker<'a> {
    pub fn new(kernels: &'a dyn Kernels, audit: &'a Audit) -> Walker<'a> {
        let (parents, children, counts) = Default::default();
        Walker { kernels, audit, audit_rng: Rng::new(0), parents, children, counts }
    }

    /// An unbiased estimate of the weighted count `plies` below `walks`. The last two are counted.
    pub fn estimate(&mut self, mut walks: Vec<Walk>, plies: u8, rng: &mut Rng) -> Result<f64, Stop> {
        let size = walks.len();
        for &stride in &STRIDES[..usize::from(plies - 2)] {
            even_out(&mut walks, size, rng);
            self.step(&mut walks, rng.next_u64(), stride);
        }
        let positions: Vec<Packed> = walks.iter().map(|walk| walk.position).collect();
        let mut total = 0.0;
        self.two_plies(&positions, |index, _, replies| total += walks[index].weight * replies as f64)?;
        Ok(total)
    }

    /// Plays one move in each walk. `choice` is random, so every move of a walk is as likely.
    fn step(&mut self, walks: &mut Vec<Walk>, mut choice: u64, stride: u64) {
        let mut choices = [0; FILL];
        for walks in walks.chunks_mut(FILL) {
            self.parents.fill(walks.iter().map(|walk| walk.position));
            choices.fill_with(|| {
                choice = choice.wrapping_add(stride);
                choice
            });
            self.kernels.play_one(&self.parents, &mut choices, &mut self.children);
            self.children.iter().for_each(|(child, parent)| walks[parent].position = child);
            for (walk, &moves) in walks.iter_mut().zip(&choices) {
                walk.weight *= moves as f64;
                walk.growth *= moves as f64;
            }
        }
        walks.retain(|walk| walk.growth > 0.0);
    }

    /// Gives `take` the index, the moves and the replies of each of `positions`.
    pub fn two_plies(&mut self, positions: &[Packed], mut take: impl FnMut(usize, u64, u64)) -> Result<(), Stop> {
        for (first, positions) in (0..).step_by(FILL).zip(positions.chunks(FILL)) {
            self.parents.fill(positions.iter().copied());
            self.kernels.two_plies(&self.parents, &mut self.children, &mut self.counts);
            let TwoPlies { moves, replies } = &self.counts;
            if self.audit.is_due() {
                let index = self.audit_rng.below(positions.len());
                self.audit.check(&positions[index], 2, replies[index].into())?;
            }
            (0..positions.len()).for_each(|index| take(first + index, moves[index], replies[index]));
        }
        Ok(())
    }

    /// Gives `take` each child of `positions`, with its parent's index.
    pub fn for_each_child(&mut self, positions: &[Packed], mut take: impl FnMut(Packed, usize)) {
        for (first, positions) in (0..).step_by(FILL).zip(positions.chunks(FILL)) {
            self.parents.fill(positions.iter().copied());
            let mut next = 0;
            while next < positions.len() {
                next = self.kernels.expand(&self.parents, next, &mut self.children);
                self.children.iter().for_each(|(child, parent)| take(child, first + parent));
            }
        }
    }
}

/// Once a few heavy walks carry the batch, splits those and drops light ones, to `size` of equal
/// growth. Each keeps its expected weight. Without this, deep estimates would rest on rare walks
/// that most runs never see, and understate their error.
fn even_out(walks: &mut Vec<Walk>, size: usize, rng: &mut Rng) {
    let (sum, squares) =
        walks.iter().fold((0.0, 0.0), |(sum, squares), walk| (sum + walk.growth, squares + walk.growth * walk.growth));
    if sum * sum >= EVEN_ENOUGH * size as f64 * squares {
        return;
    }
    let (spacing, mut points) = (sum / size as f64, fraction(rng));
    let mut even = Vec::with_capacity(size + 1);
    for walk in &*walks {
        points += walk.growth / spacing;
        let copy = Walk { weight: walk.weight * spacing / walk.growth, growth: 1.0, ..*walk };
        even.resize(points as usize, copy);
    }
    *walks = even;
}

/// The least share of a batch that its uneven walks must be worth in even ones.
const EVEN_ENOUGH: f64 = 0.7;
