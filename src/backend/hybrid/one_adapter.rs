//! `--backend gpu` on one adapter, with the merging done by whichever is the faster at it.
//!
//! Where the host merges, its last level holds a position once however many trees have it, and the device gives a
//! result for each position. So a divide or a suite costs no more than its distinct positions do.

use std::time::Instant;

use crate::backend::config::Config;
use crate::backend::cpu::{CpuBackend, SharedLevel};
use crate::backend::gpu::GpuBackend;
use crate::backend::gpu::count::Method;
use crate::backend::trial::Trial;
use crate::backend::{Audit, Backend, Counts, Description, Profile, Stats, Stop, Tree, Watch, add_weighted};
use crate::frontier::Packed;

/// Less than this is over before a trial would be.
const NODES_WORTH_A_TRIAL: f64 = 1e10;
/// A device that counts more than so many times as fast as the host would mostly wait for the host's levels.
const SPEED_TO_MERGE_ALONE: f64 = 1.5;
/// What the leaf counts.
const LEAF_PLIES: u8 = 2;
/// The host would count a shallower tree itself, and not store it.
const SHALLOWEST: u8 = 4;
const POSITIONS_AT_ONCE: usize = 1 << 18;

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
        let mut last_plies = vec![[0; 3]; deep.len()];
        let mut share_out = |level: &SharedLevel| {
            on_device += count_level(&mut self.gpu, level, method, &mut last_plies, watch, audit)?;
            Ok(())
        };
        let mut of_deep =
            CpuBackend::open(&self.config.host())?.count_shared(&deep, LEAF_PLIES, watch, audit, &mut share_out)?;
        self.merging_seconds += started.elapsed().as_secs_f64() - on_device;
        for (counts, last) in of_deep.iter_mut().zip(last_plies) {
            counts
                .iter_mut()
                .rev()
                .zip(last.into_iter().rev())
                .try_for_each(|(total, nodes)| add_weighted(total, 1, nodes))?;
        }
        let mut of_deep = of_deep.into_iter();
        Ok(trees
            .iter()
            .filter_map(|tree| if tree.depth >= SHALLOWEST { of_deep.next() } else { of_shallow.next() })
            .collect())
    }
}

/// A piece of a level on its way through the device.
#[derive(Default)]
struct Parcel {
    positions: Vec<Packed>,
    /// The index of a position, a tree that has it, and its weight there.
    paths: Vec<(u32, u32, u128)>,
    /// Of the watch's step; none past the level's end.
    share: Option<f64>,
    /// The moves and the replies of each position.
    counts: Vec<[u32; 2]>,
}

impl Parcel {
    /// Becomes the next piece.
    fn read(&mut self, level: &SharedLevel) -> Result<(), Stop> {
        self.positions.clear();
        self.paths.clear();
        self.share = None;
        let Some(piece) = level.pieces.take(POSITIONS_AT_ONCE, 2 * POSITIONS_AT_ONCE)? else { return Ok(()) };
        self.share = Some(level.share(&piece));
        level.visit(&piece, |tree, root| {
            if self.positions.last() != Some(&root.position) {
                self.positions.push(root.position);
            }
            self.paths.push((self.positions.len() as u32 - 1, tree as u32, root.weight));
        })
    }

    fn add_to(&self, totals: &mut [[u128; 3]], watch: &Watch) -> Result<(), Stop> {
        let mut nodes = 0.0;
        for &(position, tree, weight) in &self.paths {
            let [moves, replies] = self.counts[position as usize];
            let mut plies = totals[tree as usize].iter_mut().zip([1, moves, replies]);
            plies.try_for_each(|(total, each)| add_weighted(total, weight, each.into()))?;
            nodes += weight as f64 * f64::from(replies);
        }
        watch.advance(self.share.unwrap_or(0.0), nodes);
        Ok(())
    }
}

/// Adds the level's own ply and the two below it to `totals`, by tree. Says how many seconds went to the device.
fn count_level(
    gpu: &mut GpuBackend,
    level: &SharedLevel,
    method: Method,
    totals: &mut [[u128; 3]],
    watch: &Watch,
    audit: &Audit,
) -> Result<f64, Stop> {
    let (mut on_device, mut on_host, mut seconds) = (Parcel::default(), Parcel::default(), 0.0);
    on_device.read(level)?;
    while on_device.share.is_some() {
        // While the device counts one piece, the host adds up the one before and reads the one after.
        std::thread::scope(|scope| {
            let turn_over = || on_host.add_to(totals, watch).and_then(|()| on_host.read(level));
            let host = std::thread::Builder::new().spawn_scoped(scope, turn_over);
            let host = host.map_err(|error| Stop::Usage(format!("cannot start a thread: {error}")))?;
            let started = Instant::now();
            on_device.counts = gpu.count_each(&on_device.positions, method, watch, audit)?;
            seconds += started.elapsed().as_secs_f64();
            host.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        std::mem::swap(&mut on_device, &mut on_host);
    }
    on_host.add_to(totals, watch).map(|()| seconds)
}

impl Backend for OneAdapter {
    fn description(&self) -> Description {
        self.gpu.description()
    }

    fn count(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        if self.host_merges(trees, watch)? {
            self.count_merged_on_host(trees, watch, audit)
        } else {
            self.gpu.count(trees, watch, audit)
        }
    }

    fn stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        self.gpu.stats(tree, watch, audit)
    }

    fn profile(&self) -> Profile {
        let mut profile = self.gpu.profile();
        profile.host_seconds += self.merging_seconds;
        profile
    }
}
