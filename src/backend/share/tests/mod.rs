//! Sharing a count: the plan, simulated devices, and a software adapter that stands in for a card.

mod cards;
mod plans;
mod simulated;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use plyforge_core::backend::cpu::CpuBackend;
use plyforge_core::backend::{Audit, Backend, Counts, Metric, Stop, Tree, Watch};

use super::Crew;
use super::plan::HOST;
use super::roster::Presence;
use crate::backend::{BackendChoice, Config, Kernel, Warn};
use crate::notation::fen;

const BACKENDS: [BackendChoice; 3] = [BackendChoice::Auto, BackendChoice::Hybrid, BackendChoice::Gpu];

type Warnings = Arc<Mutex<Vec<String>>>;

fn config(backend: BackendChoice, merge: bool) -> (Config, Warnings) {
    let warnings = Warnings::default();
    let heard = warnings.clone();
    let warn = Warn::to(move |text| heard.lock().push(text.to_owned()));
    let threads = 1.try_into().ok();
    (Config { backend, merge, warn, threads, kernel: Kernel::Fills, ..Config::default() }, warnings)
}

/// Trees, and what the CPU alone makes of them.
struct Job {
    trees: Vec<Tree>,
    metric: Metric,
    expected: Vec<Counts>,
}

impl Job {
    fn new(trees: Vec<Tree>, metric: Metric) -> Job {
        let mut cpu = CpuBackend::open(&Default::default()).unwrap();
        let expected = cpu.count_trees(&trees, metric, &Watch::default(), &Audit::new(false)).unwrap();
        Job { trees, metric, expected }
    }

    fn of(position: &str, depth: u8) -> Job {
        Job::new(vec![Tree::of(&fen::position(position), depth)], Metric::Nodes)
    }

    fn divide(position: &str, depth: u8, metric: Metric) -> Job {
        let root = fen::position(position);
        Job::new(root.legal_moves().iter().map(|&played| Tree::of(&root.after(played), depth - 1)).collect(), metric)
    }

    /// Asserts the counts and the progress, unless the count stops.
    fn run(&self, crew: &mut Crew) -> Result<(), Stop> {
        let watch = Watch::default();
        assert_eq!(crew.count_trees(&self.trees, self.metric, &watch, &Audit::new(false))?, self.expected);
        assert!((watch.progress().0 - 1.0).abs() < 1e-6, "{:?}", watch.progress());
        assert!((crew.shares().iter().map(|(_, share)| share).sum::<f64>() - 1.0).abs() < 1e-9);
        Ok(())
    }

    /// The same with a host that passes for very slow, so that no device is left out or hurried.
    fn on_devices_until(&self, crew: &mut Crew, is_done: impl Fn(&Crew) -> bool) -> Result<(), Stop> {
        self.repeat_until(crew, |crew| {
            if let Presence::Ready(host) = &mut crew.roster.lock().members[HOST].presence {
                (host.rate, host.leaf_rate) = (100.0, 100.0);
            }
            is_done(crew)
        })
    }

    /// The host never waits for a device, so one run may be over before the device has had a part in it.
    fn repeat_until(&self, crew: &mut Crew, is_done: impl Fn(&Crew) -> bool) -> Result<(), Stop> {
        let started = Instant::now();
        loop {
            self.run(crew)?;
            if is_done(crew) {
                return Ok(());
            }
            assert!(started.elapsed() < Duration::from_secs(300), "no device came");
        }
    }
}

/// What the devices have added to totals.
fn device_nodes(crew: &Crew) -> f64 {
    crew.roster.lock().devices().iter().map(|device| device.nodes).sum()
}
