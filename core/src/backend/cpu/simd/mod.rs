//! Move generation with a position in each lane of a vector, chosen at run time.

mod block;
mod boards;
mod count;
mod generate;
mod kernels;
mod kinds;
mod lanes;
mod leaf;
mod legality;
mod make;
mod masks;
mod pick;
mod rays;
mod sliced;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::backend::Stop;
pub use block::{Block, FILL};
use kernels::LaneKernels;
pub use kernels::{Kernels, TwoPlies};
pub use kinds::{KindCounts, Open, OpenChild, TwoPlyKinds};
pub use sliced::SlicedLeaf;

/// Names an instruction set to use in place of the fastest.
pub const SIMD_VARIABLE: &str = "PLYFORGE_SIMD";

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

        let portable = InstructionSet { name: "portable", kernels: Arc::new(LaneKernels::<lanes::Scalar>(())) };
        vectors.into_iter().flatten().chain([portable]).collect()
    }

    /// The fastest, unless the environment names another.
    pub fn chosen() -> Result<InstructionSet, Stop> {
        let sets = InstructionSet::available();
        let wanted = std::env::var(SIMD_VARIABLE).unwrap_or_default();
        let Some(set) = sets.iter().find(|set| wanted.is_empty() || set.name.eq_ignore_ascii_case(&wanted)) else {
            let names: Vec<&str> = sets.iter().map(|set| set.name).collect();
            return Err(Stop::Usage(format!("{SIMD_VARIABLE} must be one of {}", names.join(", "))));
        };
        Ok(set.clone())
    }

    fn vector<S: masks::Masks>(name: &'static str, token: Option<S>) -> Option<InstructionSet> {
        Some(InstructionSet { name, kernels: Arc::new(LaneKernels::<lanes::Vector<S>>(token?)) })
    }
}
