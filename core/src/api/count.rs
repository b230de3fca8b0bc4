//! A count, with no options.

use super::{Error, Position};
use crate::backend::cpu::CpuBackend;
use crate::backend::{Audit, Backend, HostConfig, Tree, Watch};
use crate::chess::MAX_DEPTH;

/// The number of move sequences of `depth` plies, which may be 64 at most.
///
/// It uses every core and at most 1 GiB, and an independent move generator recounts samples of the work.
pub fn perft(position: &Position, depth: u8) -> Result<u128, Error> {
    let trees = [Tree::of(&position.0, checked_depth(depth)?)];
    let mut backend = CpuBackend::open(&HostConfig::default()).map_err(Error::stopped)?;
    let counts = backend.count(&trees, &Watch::default(), &Audit::new(true)).map_err(Error::stopped)?;
    Ok(counts[0][usize::from(depth)])
}

#[doc(hidden)]
pub fn checked_depth(depth: u8) -> Result<u8, Error> {
    (depth <= MAX_DEPTH)
        .then_some(depth)
        .ok_or_else(|| Error::input(format!("depth {depth} is beyond the limit of {MAX_DEPTH}")))
}
