//! Running the stages of one assignment, and passing on samples as they come.

use plyforge_core::backend::{Audit, Metric, Stop, Watch};

use super::kernels::Stage;
use super::method::Method;
use super::plies::Plies;
use super::pool::{Pool, Shard, ShardSize};
use super::recorder::{Recorder, StageTask};
use super::samples;
use super::sizes::Sizes;
use super::totals::DeviceTotals;
use crate::backend::clock::{Elapsed, Stopwatch};
use crate::backend::device::Order;
use crate::gpu::Device;

/// Old buffers up to this size may outlive the making of new ones, so that the device need not run dry.
const MOST_OVERLAP_BYTES: u64 = 16 << 20;

/// What to count, how, what interrupts it, and where samples go.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    pub order: Order,
    pub method: Method,
    pub watch: &'a Watch,
    pub audit: &'a Audit,
}

impl Assignment<'_> {
    pub fn last_stage(&self) -> Stage {
        match (self.order.metric, self.method.by_tables) {
            (Metric::Kinds, _) => Stage::Kinds,
            (Metric::Nodes, true) => Stage::LeafByTables,
            (Metric::Nodes, false) => Stage::LeafByFills,
        }
    }
}

pub struct Executor<'a> {
    pub assignment: Assignment<'a>,
    pub plies: Plies,
    pub device: &'a Device,
    pub recorder: &'a mut Recorder,
    pub pool: &'a mut Pool,
    pub sizes: Sizes,
    pub totals: DeviceTotals,
    pub auditing: Elapsed,
}

impl Executor<'_> {
    /// Records all of `task`.
    pub fn run(&mut self, mut task: StageTask) -> Result<(), Stop> {
        while !task.items.is_empty() {
            self.recorder.dispatch(&mut task, self.assignment.method)?;
            self.audit()?;
        }
        Ok(())
    }

    /// Waits for one submission; false if there was none.
    pub fn wait_for_oldest(&mut self) -> Result<bool, Stop> {
        let has_waited = self.recorder.wait_for_oldest()?;
        self.audit().map(|()| has_waited)
    }

    /// Waits for all the work so far.
    pub fn wait_for_all(&mut self) -> Result<(), Stop> {
        while self.wait_for_oldest()? {}
        Ok(())
    }

    /// An empty shard of each size.
    pub fn take(&mut self, sizes: &[ShardSize]) -> Result<Vec<Shard>, Stop> {
        self.try_take(sizes)?.ok_or_else(|| self.device.failure("cannot allocate a level; lower --memory"))
    }

    /// None if the device has no memory for them. The pool then offers less.
    pub fn try_take(&mut self, sizes: &[ShardSize]) -> Result<Option<Vec<Shard>>, Stop> {
        // A buffer is only freed when no submission has it any more.
        let old = self.pool.in_the_way_of(sizes);
        if old.iter().map(|shard| shard.size.bytes()).sum::<u64>() > MOST_OVERLAP_BYTES {
            self.wait_for_all()?;
        }
        drop(old);
        if let Some(shards) = self.pool.take(sizes) {
            return Ok(Some(shards));
        }
        self.wait_for_all()?;
        self.pool.free_idle();
        let shards = self.pool.take(sizes);
        if shards.is_none() {
            self.pool.shrink(sizes);
        }
        self.device.check().map(|()| shards)
    }

    /// It also notices an interrupt.
    fn audit(&mut self) -> Result<(), Stop> {
        let Assignment { order, watch, audit, .. } = self.assignment;
        let samples = std::mem::take(&mut self.recorder.samples);
        if !samples.is_empty() && audit.is_due() {
            let stopwatch = Stopwatch::start();
            samples::audit(&samples, order.metric, audit, self.device)?;
            self.auditing += stopwatch.read();
        }
        watch.check()
    }
}
