//! Move generation with a position in each lane of a vector, chosen at run time.

mod block;
mod boards;
mod calm;
mod count;
mod expand;
mod kernels;
mod lanes;
mod legality;
mod rays;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use block::{Block, FILL};
use kernels::Compiled;

/// The moves and the replies of each position of a block.
#[derive(Default)]
pub struct TwoPlies {
    pub moves: Vec<u64>,
    pub replies: Vec<u64>,
}

pub trait Kernels: Send + Sync {
    /// Fills `children` with those of the parents from `next` on, and returns where to go on.
    fn expand(&self, parents: &Block, next: usize, children: &mut Block) -> usize;

    /// Counts the last two plies below each parent. `children` is scratch space.
    fn two_plies(&self, parents: &Block, children: &mut [Block; 2], counts: &mut TwoPlies);
}

/// The kernels for one set of instructions.
#[derive(Clone)]
pub struct InstructionSet {
    pub name: &'static str,
    pub kernels: Arc<dyn Kernels>,
}

impl InstructionSet {
    /// Those that this processor can run, fastest first. The last is portable.
    pub fn available() -> Vec<InstructionSet> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let vectors = {
            let level = fearless_simd::Level::new();
            [InstructionSet::vector("AVX-512", level.as_avx512()), InstructionSet::vector("AVX2", level.as_avx2())]
        };
        #[cfg(target_arch = "aarch64")]
        let vectors = [InstructionSet::vector("NEON", fearless_simd::Level::new().as_neon())];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let vectors: [Option<InstructionSet>; 0] = [];

        let portable = InstructionSet { name: "portable", kernels: Arc::new(Compiled::<lanes::Scalar>(())) };
        vectors.into_iter().flatten().chain([portable]).collect()
    }

    fn vector<S: fearless_simd::Simd>(name: &'static str, token: Option<S>) -> Option<InstructionSet> {
        Some(InstructionSet { name, kernels: Arc::new(Compiled::<lanes::Vector<S>>(token?)) })
    }
}
