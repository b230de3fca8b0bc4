//! Tests of the shaders, and of the host code that drives them.

mod counts;
mod faults;
mod gather;
mod leaf;
mod rules;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::backend::GpuBackend;
use crate::backend::{Audit, Backend, BackendChoice, Config, Counter, Counts, Stop, Tree, Watch};
use crate::chess::CastlingMode;
use crate::gpu::faults::{Fault, Faults};
use crate::gpu::testing::adapter_with;
use crate::gpu::{Device, Retries};
use crate::notation::fen;

fn tree(text: &str, depth: u8) -> Tree {
    Tree::of(&fen::parse(text, CastlingMode::Chess960).unwrap().0, depth)
}

/// A tree for each move.
fn divide(text: &str, depth: u8) -> Vec<Tree> {
    let root = fen::parse(text, CastlingMode::Chess960).unwrap().0;
    root.legal_moves().iter().map(|&played| Tree::of(&root.after(played), depth - 1)).collect()
}

fn host(backend: BackendChoice) -> Counter {
    Counter::open(&Config { backend, ..Config::default() }).unwrap()
}

fn on_the_cpu(trees: &[Tree]) -> Vec<Counts> {
    host(BackendChoice::Cpu).count(trees, &Watch::default()).unwrap()
}

fn device() -> Device {
    Device::open(&crate::gpu::adapters()[0], 0).unwrap()
}

/// A backend on the best adapter, and the retries that it has announced.
struct Fixture {
    backend: GpuBackend,
    faults: Faults,
    retries: Arc<Mutex<Vec<String>>>,
}

impl Fixture {
    fn new(config: &Config, faults: Faults) -> Fixture {
        let (adapter, retries) = (adapter_with(&faults), Arc::<Mutex<Vec<String>>>::default());
        let (memory, heard) = (adapter.working_memory(config.memory, config.host_memory()), retries.clone());
        let announce = Retries::Announced(Arc::new(move |text| heard.lock().unwrap().push(text.to_owned())));
        Fixture {
            backend: GpuBackend::open(adapter, config, memory, announce, Instant::now()).unwrap(),
            faults,
            retries,
        }
    }

    fn sound(config: &Config) -> Fixture {
        Fixture::new(config, Faults::default())
    }

    /// The first device has `fault` from its start.
    fn with(config: &Config, fault: Fault) -> Fixture {
        Fixture::new(config, Faults::new(fault, 0, 1))
    }

    /// Counts under the cross-check, and asserts that the fault struck and that the progress added up to the whole.
    fn count(&mut self, trees: &[Tree]) -> Result<Vec<Counts>, Stop> {
        let watch = Watch::default();
        let counts = self.backend.count(trees, &watch, &Audit::new(true));
        self.faults.assert_struck();
        assert!(counts.is_err() || (watch.progress().0 - 1.0).abs() < 1e-6, "{:?}", watch.progress());
        counts
    }

    fn retries(&self) -> usize {
        self.retries.lock().unwrap().len()
    }
}
