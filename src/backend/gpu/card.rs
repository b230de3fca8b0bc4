//! The shaders on one adapter, as a device that takes part in counts.

use std::path::PathBuf;
use std::time::Instant;

use plyforge_core::backend::cpu::LAST_PLIES;
use plyforge_core::backend::{Audit, Metric, Profile, Stop, Watch};

use super::count::{Assignment, DeviceCounter, Method};
use super::tuning::{Measured, Tuning};
use crate::backend::config::Kernel;
use crate::backend::device::{Hold, Label, Order, PerftDevice};
use crate::backend::direct;
use crate::backend::trial::Trial;
use crate::frontier::Packed;
use crate::gpu::{self, Adapter, Staging, cache};

/// Trials take a few seconds, mostly to compile, so only work that looks this long gets them.
const SECONDS_WORTH_TRIALS: f64 = 30.0;
/// A trial grows until it takes this long, so that the latency of its submissions matters little.
const TRIAL_SECONDS: f64 = 0.03;
/// With its part of the table that merges it.
const BYTES_PER_NODE: u64 = 48;
/// Of a staging buffer: a thousandth of the memory, within these bounds.
const BLOCK_ROWS: (u64, u64) = (1 << 10, 1 << 15);

pub struct Card {
    counter: DeviceCounter,
    kernel: Kernel,
    memory: u64,
    pub(super) method: Method,
    /// The method for each kind of position so far, if trials chose it, in this run or an earlier one.
    methods: Vec<(Tuning, Option<Measured>)>,
    /// Since the last trials.
    counting_seconds: f64,
    profile: Profile,
}

impl Card {
    /// `backoff` is how often the adapter has failed.
    pub fn open(adapter: &Adapter, kernel: Kernel, memory: u64, backoff: u32) -> Result<Card, Stop> {
        let (started, device) = (Instant::now(), gpu::Device::open(adapter, backoff)?);
        let memory = device.affordable(memory);
        Ok(Card {
            counter: DeviceCounter::new(device, memory)?,
            kernel,
            memory,
            method: Method { by_tables: kernel == Kernel::Tables, ..Method::PLAIN },
            methods: Vec::new(),
            counting_seconds: 0.0,
            profile: Profile { startup_seconds: started.elapsed().as_secs_f64(), ..Profile::default() },
        })
    }

    /// Chooses the method for positions like those of `trial` afresh, and remembers it.
    pub fn tune(&mut self, trial: &Trial, watch: &Watch) -> Result<Measured, Stop> {
        let (device, roots) = (self.counter.device.clone(), trial.roots());
        let (tuning, before, started) =
            (Tuning::new(&device.identity, self.kernel, trial), self.profile(), Instant::now());
        let fits = |method: &Method| {
            method.workgroup_size <= device.largest_workgroup() && method.workgroup_bytes() <= device.workgroup_memory()
        };
        let measured = tuning.measure(fits, |method| {
            self.method = method;
            let order = Order { depth: LAST_PLIES, metric: Metric::Nodes, merge: false, trees_overlap: false };
            let nodes = direct::time(self, &roots, order, TRIAL_SECONDS, watch)?.nodes;
            log::info!("{}: {nodes:.2e} raw nodes/s with {method}", device.identity);
            Ok(nodes)
        })?;
        self.profile = Profile { compile_seconds: before.compile_seconds + started.elapsed().as_secs_f64(), ..before };
        if let Some(folder) = cache_folder() {
            tuning.remember(&folder, &measured);
        }
        self.methods.insert(0, (tuning, Some(measured)));
        (self.method, self.counting_seconds) = (measured.method, 0.0);
        Ok(measured)
    }

    fn recall(&mut self, tuning: &Tuning) -> Option<Measured> {
        if !self.methods.iter().any(|(known, _)| known == tuning) {
            self.methods.push((tuning.clone(), cache_folder().and_then(|folder| tuning.recall(&folder))));
        }
        self.methods.iter().find(|(known, _)| known == tuning)?.1
    }
}

/// Tests neither depend on what earlier runs have left, nor leave anything.
fn cache_folder() -> Option<PathBuf> {
    cache::folder().filter(|_| !cfg!(test))
}

impl Hold for Staging<2> {
    fn append(&self, positions: &[Packed], labels: &[Label]) -> Result<(), Stop> {
        Staging::append(self, [bytemuck::cast_slice(positions), bytemuck::cast_slice(labels)])
    }
}

impl PerftDevice for Card {
    type Hold = Staging<2>;

    fn hold(&self) -> Staging<2> {
        let rows = (self.room() / 1024).clamp(BLOCK_ROWS.0, BLOCK_ROWS.1);
        Staging::new(&self.counter.device, [size_of::<Packed>(), size_of::<Label>()], rows as usize)
    }

    fn room(&self) -> u64 {
        self.memory / BYTES_PER_NODE
    }

    fn prepare(&mut self, trial: &Trial, seconds: f64, watch: &Watch) -> Result<(), Stop> {
        let identity = self.counter.device.identity.clone();
        let (tuning, before) = (Tuning::new(&identity, self.kernel, trial), (self.method, self.methods.len()));
        let is_worth_trials = trial.metric == Metric::Nodes && self.counting_seconds + seconds >= SECONDS_WORTH_TRIALS;
        let (method, reason) = match self.recall(&tuning) {
            Some(measured) => (measured.method, "as earlier trials chose"),
            None if is_worth_trials => (self.tune(trial, watch)?.method, "as the trials chose"),
            None => (tuning.untried(), "untried"),
        };
        if before != (method, self.methods.len()) {
            log::info!("{identity}: {method} for about {} pieces, {reason}", trial.mean_piece_count());
        }
        self.method = method;
        Ok(())
    }

    fn count(
        &mut self,
        hold: &mut Staging<2>,
        trees: usize,
        order: Order,
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Vec<u128>, Stop> {
        let (assignment, started) = (Assignment { order, method: self.method, watch, audit }, Instant::now());
        let counts = self.counter.count(assignment, hold, trees, &mut self.profile);
        self.counting_seconds += started.elapsed().as_secs_f64();
        counts
    }

    fn profile(&self) -> Profile {
        self.profile.clone()
    }
}
