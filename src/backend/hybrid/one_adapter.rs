//! `--backend gpu` on one adapter, with the merging done by whichever is the faster at it.
//!
//! Where the host merges, it makes a position once however many trees have it, and the device gives a
//! result for each position. So a divide or a suite costs no more than its distinct positions do.

use std::time::Instant;

use crate::backend::config::Config;
use crate::backend::cpu::{CpuBackend, LAST_PLIES, Litter, SharedLevel};
use crate::backend::gpu::GpuBackend;
use crate::backend::gpu::count::Method;
use crate::backend::trial::Trial;
use crate::backend::{Audit, Backend, Counts, Description, Profile, Stats, Stop, Tree, Watch};

/// Less than this is over before a trial would be.
const NODES_WORTH_A_TRIAL: f64 = 1e10;
/// A device that counts more than so many times as fast as the host would mostly wait for the host's levels.
const SPEED_TO_MERGE_ALONE: f64 = 1.5;
/// The host would count a shallower tree itself, and not store it.
const SHALLOWEST: u8 = 4;

pub struct OneAdapter {
    gpu: GpuBackend,
    config: Config,
    /// The device's over the host's, once a trial has been made.
    speed: Option<f64>,
    /// The time that the host has taken to make levels and to read them.
    merging_seconds: f64,
}

impl OneAdapter {
    pub fn new(gpu: GpuBackend, config: &Config) -> OneAdapter {
        OneAdapter { gpu, config: config.clone(), speed: None, merging_seconds: 0.0 }
    }

    fn host_merges(&mut self, trees: &[Tree], watch: &Watch) -> Result<bool, Stop> {
        if !self.config.merge || trees.iter().map(Tree::estimated_nodes).sum::<f64>() < NODES_WORTH_A_TRIAL {
            return Ok(false);
        }
        if self.speed.is_none() {
            let trial = Trial::of(trees);
            self.speed = Some(self.gpu.warm_up(&trial, watch)? / trial.host_rate(&self.config, watch)?);
        }
        Ok(self.speed < Some(SPEED_TO_MERGE_ALONE))
    }

    pub(super) fn count_merged_on_host(
        &mut self,
        trees: &[Tree],
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Vec<Counts>, Stop> {
        let (deep, shallow): (Vec<Tree>, Vec<Tree>) = trees.iter().cloned().partition(|tree| tree.depth >= SHALLOWEST);
        let mut of_shallow = self.gpu.count(&shallow, &watch.muted(), audit)?.into_iter();
        let method = self.gpu.method_for(&deep, watch)?;

        let (started, mut on_device) = (Instant::now(), 0.0);
        let mut share_out = |level: &SharedLevel| {
            on_device += count_level(&mut self.gpu, level, method, watch, audit)?;
            Ok(())
        };
        let of_deep = super::level::count_shared(
            &CpuBackend::open(&self.config.host())?,
            &deep,
            LAST_PLIES,
            watch,
            audit,
            &mut share_out,
        )?;
        self.merging_seconds += started.elapsed().as_secs_f64() - on_device;
        let mut of_deep = of_deep.into_iter();
        Ok(trees
            .iter()
            .filter_map(|tree| if tree.depth >= SHALLOWEST { of_deep.next() } else { of_shallow.next() })
            .collect())
    }
}

/// Says how many seconds went to the device.
fn count_level(
    gpu: &mut GpuBackend,
    level: &SharedLevel,
    method: Method,
    watch: &Watch,
    audit: &Audit,
) -> Result<f64, Stop> {
    let (mut on_device, mut on_host, mut seconds) = (Litter::default(), Litter::default(), 0.0);
    level.turn_over(&mut on_device)?;
    while !on_device.is_empty() {
        // While the device counts one parcel, the host adds up the one before and makes the one after.
        std::thread::scope(|scope| {
            let host = std::thread::Builder::new().spawn_scoped(scope, || level.turn_over(&mut on_host));
            let host = host.map_err(|error| Stop::Usage(format!("cannot start a thread: {error}")))?;
            let started = Instant::now();
            on_device.counts = gpu.count_each(on_device.children(), method, watch, audit)?;
            seconds += started.elapsed().as_secs_f64();
            host.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        std::mem::swap(&mut on_device, &mut on_host);
    }
    level.turn_over(&mut on_host).map(|()| seconds)
}

impl OneAdapter {
    pub fn count_listed(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        if self.host_merges(trees, watch)? {
            self.count_merged_on_host(trees, watch, audit)
        } else {
            self.gpu.count(trees, watch, audit)
        }
    }

    pub fn last_stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        self.gpu.stats(tree, watch, audit)
    }
}

impl Backend for OneAdapter {
    fn description(&self) -> Description {
        self.gpu.description()
    }

    fn answer(&mut self, query: crate::backend::Query, watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        let trees = Vec::from_iter(query.roots.unpacked()?.into_iter().map(|roots| Tree { roots, depth: query.depth }));
        if query.metric == crate::backend::Metric::Nodes {
            return self.count_listed(&trees, watch, audit);
        }
        let mut counts = vec![Counts::new(); trees.len()];
        for (tree, counts) in trees.iter().zip(&mut counts) {
            for depth in 0..=query.depth {
                let watch = watch.part(f64::from(depth == query.depth) / trees.len() as f64);
                counts.extend(self.last_stats(&Tree { depth, ..tree.clone() }, &watch, audit)?.columns());
            }
        }
        Ok(counts)
    }

    fn profile(&self) -> Profile {
        let mut profile = self.gpu.profile();
        profile.host_seconds += self.merging_seconds;
        profile
    }
}
