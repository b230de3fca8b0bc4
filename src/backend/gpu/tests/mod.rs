//! Tests of the shaders, and of the host code that drives them.

mod counts;
mod faults;
mod gather;
mod leaf;
mod rules;
mod tuning;

use plyforge_core::backend::{Audit, Backend, Counts, Metric, Stop, Tree, Watch};

use super::{Card, describe};
use crate::backend::direct::Direct;
use crate::backend::{BackendChoice, Config, Counter};
use crate::chess::CastlingMode;
use crate::gpu::faults::{Fault, Faults};
use crate::gpu::testing::adapter_with;
use crate::gpu::{Attempts, Device};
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

/// A card on the best adapter, which counts whole trees with no help from the host, and is opened again when it fails.
struct Fixture {
    config: Config,
    faults: Faults,
    card: Option<Direct<Card>>,
    attempts: Attempts,
    retries: usize,
}

impl Fixture {
    fn new(config: &Config, faults: Faults) -> Fixture {
        Fixture { config: config.clone(), faults, card: None, attempts: Attempts::default(), retries: 0 }
    }

    fn sound(config: &Config) -> Fixture {
        Fixture::new(config, Faults::default())
    }

    /// The first device has `fault` from its start.
    fn with(config: &Config, fault: Fault) -> Fixture {
        Fixture::new(config, Faults::new(fault, 0, 1))
    }

    fn card(&mut self) -> &mut Direct<Card> {
        self.card.get_or_insert_with(|| {
            let (adapter, config) = (adapter_with(&self.faults), &self.config);
            let memory = adapter.working_memory(config.memory, config.host_memory());
            let device = Card::open(&adapter, config.kernel, memory, self.attempts.backoff).unwrap();
            Direct { device, description: describe(&adapter.identity), merge: config.merge }
        })
    }

    fn count(&mut self, trees: &[Tree]) -> Result<Vec<Counts>, Stop> {
        self.count_trees(trees, Metric::Nodes)
    }

    /// Counts under the cross-check, and asserts that the fault struck.
    fn count_trees(&mut self, trees: &[Tree], metric: Metric) -> Result<Vec<Counts>, Stop> {
        loop {
            let counts = self.card().count_trees(trees, metric, &Watch::default(), &Audit::new(true));
            self.faults.assert_struck();
            let Err(stop) = counts else { return counts };
            self.attempts.after(stop)?;
            (self.card, self.retries) = (None, self.retries + 1);
        }
    }
}
