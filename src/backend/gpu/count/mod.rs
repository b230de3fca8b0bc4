//! Counting a piece of work on one device.
//!
//! The host uploads roots and reads back totals; all positions between stay on the device. A
//! *level* holds the nodes of one ply. It is measured, and expanded chunk by chunk into the next
//! level, which is counted and emptied whenever it is full.

mod blocks;
mod clock;
mod kernels;
mod layout;
mod level;
mod pacer;
mod pool;
mod samples;
mod sizes;
mod stream;
mod tables;
mod totals;
mod traversal;

use std::sync::Arc;

pub use kernels::Stage;
#[cfg(test)]
pub use stream::Sabotage;
pub use totals::most_trees;

use self::clock::{Elapsed, Stopwatch};
use self::kernels::Kernels;
use self::pool::Pool;
use self::stream::Stream;
use super::Device;
use super::pieces::{Assignment, Metric};
use crate::backend::{Audit, Config, Kernel, Profile, Stop, Watch};

/// Tables were the faster way on hardware with 10 pieces, and fills with 32.
const MOST_PIECES_FOR_TABLES: usize = 14;

/// Where progress and samples go.
#[derive(Clone, Copy)]
pub struct Observers<'a> {
    pub watch: &'a Watch,
    pub audit: &'a Audit,
}

/// A device with its kernels and buffers. After any error it must not be used again.
pub struct DeviceCounter {
    device: Device,
    kernels: Arc<Kernels>,
    stream: Stream,
    pool: Pool,
    merge: bool,
    kernel: Kernel,
    /// How many times this device has failed at the piece in hand.
    backoff: u32,
    /// The share of the piece in hand that has been reported as done.
    pub reported: f64,
    auditing: Elapsed,
    #[cfg(test)]
    largest_shard: u32,
}

impl DeviceCounter {
    /// Each step of `backoff` makes submissions, and the work of each invocation, smaller.
    pub fn new(device: Device, config: &Config, memory: u64, backoff: u32) -> Result<DeviceCounter, Stop> {
        let kernels = Arc::new(Kernels::new(&device));
        let stream = Stream::new(&device, &kernels, backoff)?;
        let pool = Pool::new(&device, &kernels, memory);
        let (merge, kernel) = (config.merge, config.kernel);
        Ok(DeviceCounter {
            device,
            kernels,
            stream,
            pool,
            merge,
            kernel,
            backoff,
            reported: 0.0,
            auditing: Elapsed::default(),
            #[cfg(test)]
            largest_shard: u32::MAX,
        })
    }

    /// For each tree of `piece`: its nodes from ply 1 on, or its columns of statistics.
    pub fn count(
        &mut self,
        piece: &Assignment,
        observers: Observers,
        profile: &mut Profile,
    ) -> Result<Vec<Vec<u128>>, Stop> {
        let stopwatch = Stopwatch::start();
        let last_stage = self.last_stage(piece);
        let kernels = self.kernels.clone();
        self.reported = 0.0;
        let outcome = std::thread::scope(|scope| {
            // Later stages compile while the earlier ones run.
            for stage in self.later_stages(piece, last_stage).filter(|&stage| !kernels.is_ready(stage)) {
                let kernels = &kernels;
                // Without a thread, the stage is compiled when it is reached.
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || kernels.get(stage).map(drop));
            }
            traversal::count(self, piece, last_stage, observers)
        });
        self.account(stopwatch.read(), profile);
        outcome
    }

    fn account(&mut self, whole: Elapsed, profile: &mut Profile) {
        let times = std::mem::take(&mut self.stream.times);
        let mut aside = std::mem::take(&mut self.auditing);
        aside += times.compiling;
        // Both overstate the work: one by blocking in the driver, the other by spinning in it.
        let not_waiting = whole.wall.saturating_sub(aside.wall + times.waiting);
        profile.host_seconds += not_waiting.min(whole.running.saturating_sub(aside.running)).as_secs_f64();
        profile.compile_seconds += times.compiling.wall.as_secs_f64();
        for (stage, seconds) in times.by_stage {
            *profile.stages.entry(stage.to_owned()).or_default() += seconds;
        }
    }

    #[cfg(test)]
    pub fn sabotage(&mut self, sabotage: Sabotage) {
        match sabotage {
            Sabotage::SmallBindings(nodes) => self.largest_shard = nodes,
            Sabotage::ScarceMemory(bytes) => self.pool.real_memory = bytes,
            _ => self.stream.sabotage(sabotage),
        }
    }

    fn last_stage(&self, piece: &Assignment) -> Stage {
        match (piece.metric, self.kernel) {
            (Metric::Kinds, _) => Stage::Kinds,
            (Metric::Nodes, Kernel::Tables) => Stage::LeafByTables,
            (Metric::Nodes, Kernel::Auto)
                if !self.device.identity().is_software() && piece.mean_piece_count() <= MOST_PIECES_FOR_TABLES =>
            {
                Stage::LeafByTables
            }
            (Metric::Nodes, _) => Stage::LeafByFills,
        }
    }

    fn later_stages(&self, piece: &Assignment, last_stage: Stage) -> impl Iterator<Item = Stage> + use<> {
        let expands = piece.last_ply() > 0;
        let merges = expands && self.merge && piece.transposes_at(piece.last_ply());
        let needed = [(last_stage, expands), (Stage::Expand, expands), (Stage::Claim, merges), (Stage::Commit, merges)];
        needed.into_iter().filter_map(|(stage, is_needed)| is_needed.then_some(stage))
    }
}
