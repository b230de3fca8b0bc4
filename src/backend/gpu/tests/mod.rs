//! Tests of the shaders, and of the host code that drives them.

mod counts;
mod faults;
mod leaf;
mod rules;

use std::time::Instant;

use super::backend::GpuBackend;
use super::count::Sabotage;
use super::device::choose;
use crate::backend::{Audit, Backend, Config, Counts, Stop, Tree, Watch};
use crate::chess::CastlingMode;
use crate::notation::fen;

fn tree(text: &str, depth: u8) -> Tree {
    Tree::of(&fen::parse(text, CastlingMode::Chess960).unwrap().0, depth)
}

/// A backend on `devices` openings of the best adapter.
fn backend_on(devices: usize, config: &Config) -> GpuBackend {
    GpuBackend::open(&choose(None).unwrap().repeat(devices), config, Instant::now()).unwrap()
}

/// A backend whose first attempts each meet one of `sabotage`.
fn sabotaged(config: &Config, sabotage: &[Sabotage]) -> GpuBackend {
    let mut backend = backend_on(1, config);
    backend.workers[0].sabotage = sabotage.to_vec();
    backend
}

/// Counts under the cross-check, and asserts that the progress added up to the whole.
fn count(backend: &mut GpuBackend, trees: &[Tree]) -> Result<Vec<Counts>, Stop> {
    let watch = Watch::default();
    let counts = backend.count(trees, &watch, &Audit::new(true))?;
    assert!((watch.progress().0 - 1.0).abs() < 1e-6, "{:?}", watch.progress());
    Ok(counts)
}
