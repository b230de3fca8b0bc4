//! The shaders as a backend: one or more devices that take pieces of a batch on demand.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::count::Observers;
use super::device::Adapter;
use super::pieces::{Assignment, Metric, Splitter};
use super::worker::GpuWorker;
use crate::backend::{Audit, Backend, Config, Counts, Description, Profile, Stats, Stop, Tree, Watch, add_weighted};

/// The number of a piece, and the results for each of its trees.
type Counted = (usize, Vec<Vec<u128>>);

pub struct GpuBackend {
    pub(super) workers: Vec<GpuWorker>,
    splitter: Splitter,
    startup_seconds: f64,
}

impl GpuBackend {
    /// `started` is when the search for adapters began.
    pub fn open(adapters: &[&'static Adapter], config: &Config, started: Instant) -> Result<GpuBackend, Stop> {
        let sharing_host = adapters.iter().filter(|adapter| adapter.identity.uses_host_memory()).count() as u64;
        let open = |&adapter: &&'static Adapter| {
            let sharers = if adapter.identity.uses_host_memory() { sharing_host } else { 1 };
            GpuWorker::open(adapter, config, adapter.working_memory(config) / sharers)
        };
        let workers: Vec<GpuWorker> = adapters.iter().map(open).collect::<Result<_, _>>()?;
        let memory = workers.iter().map(|worker| worker.memory).min().unwrap_or(0);
        let splitter = Splitter { devices: workers.len(), merge: config.merge, memory };
        Ok(GpuBackend { workers, splitter, startup_seconds: started.elapsed().as_secs_f64() })
    }

    /// Adds what the devices count for each tree to its entry in `sums`.
    fn add_up(&mut self, pieces: &[Assignment], observers: Observers, sums: &mut [&mut [u128]]) -> Result<(), Stop> {
        for (index, results) in self.share_out(pieces, observers)? {
            for (part, columns) in pieces[index].trees.iter().zip(results) {
                sums[part.tree].iter_mut().zip(columns).try_for_each(|(sum, count)| add_weighted(sum, 1, count))?;
            }
        }
        Ok(())
    }

    fn share_out(&mut self, pieces: &[Assignment], observers: Observers) -> Result<Vec<Counted>, Stop> {
        observers.watch.check()?;
        let next = AtomicUsize::new(0);
        let work = |worker: &mut GpuWorker| {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < pieces.len());
            let counted: Result<Vec<Counted>, Stop> =
                taken.map(|index| Ok((index, worker.count(&pieces[index], observers)?))).collect();
            // After an error, the others take no more.
            counted.inspect_err(|_| next.store(pieces.len(), Relaxed))
        };
        if let [worker] = &mut self.workers[..] {
            return work(worker);
        }
        std::thread::scope(|scope| {
            let spawn = |worker| std::thread::Builder::new().spawn_scoped(scope, || work(worker));
            let threads: Vec<_> = self.workers.iter_mut().map(spawn).collect();
            let mut counted = Vec::new();
            for thread in threads {
                let thread =
                    thread.map_err(|error| Stop::Device(format!("cannot start a thread for a GPU: {error}")))?;
                counted.extend(thread.join().map_err(|_| Stop::Device("a GPU's thread failed".to_owned()))??);
            }
            Ok(counted)
        })
    }
}

impl Backend for GpuBackend {
    fn description(&self) -> Description {
        let identities = || self.workers.iter().map(|worker| &worker.adapter.identity);
        Description {
            backend: "gpu".to_owned(),
            device: identities().map(ToString::to_string).collect::<Vec<_>>().join(" + "),
            software: identities().any(|identity| identity.is_software()),
        }
    }

    fn count(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        let split_trees = self.splitter.split_trees(trees)?;
        let mut counts: Vec<Counts> = split_trees.iter().map(|split_tree| split_tree.counts.clone()).collect();
        let mut sums = Vec::new();
        for (counts, tree) in counts.iter_mut().zip(trees) {
            let known = counts.len();
            counts.resize(usize::from(tree.depth) + 1, 0);
            sums.push(&mut counts[known..]);
        }
        self.add_up(&self.splitter.cut(&split_trees, Metric::Nodes), Observers { watch, audit }, &mut sums)?;
        Ok(counts)
    }

    fn stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        let split_trees = self.splitter.split_trees(std::slice::from_ref(tree))?;
        if tree.depth == 0 {
            return Ok(Stats { nodes: split_trees[0].counts[0], ..Stats::default() });
        }
        let mut columns = Stats::default().columns();
        self.add_up(&self.splitter.cut(&split_trees, Metric::Kinds), Observers { watch, audit }, &mut [&mut columns])?;
        Ok(Stats::from_columns(columns))
    }

    /// With several devices, each figure is the mean over them.
    fn profile(&self) -> Profile {
        let mut mean = Profile { startup_seconds: self.startup_seconds, ..Profile::default() };
        let devices = self.workers.len() as f64;
        for GpuWorker { profile, .. } in &self.workers {
            mean.compile_seconds += profile.compile_seconds / devices;
            mean.host_seconds += profile.host_seconds / devices;
            for (stage, seconds) in &profile.stages {
                *mean.stages.entry(stage.clone()).or_default() += seconds / devices;
                *mean.device_seconds.get_or_insert(0.0) += seconds / devices;
            }
        }
        mean
    }
}
