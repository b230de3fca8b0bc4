//! Running the stages of one assignment, and passing on progress and samples as they come.

use super::assignment::{Assignment, Metric};
use super::clock::{Elapsed, Stopwatch};
use super::kernels::Stage;
use super::method::Method;
use super::pool::Pool;
use super::recorder::{Recorder, Task};
use super::samples;
use super::sizes::Sizes;
use super::totals::Totals;
use crate::backend::{Audit, Stop, Watch};
use crate::gpu::{Device, WORKGROUP_SIZE};

/// What to count, how, and where progress and samples go.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub piece: &'a Assignment<'a>,
    pub merge: bool,
    pub method: Method,
    pub watch: &'a Watch,
    pub audit: &'a Audit,
}

impl Request<'_> {
    pub fn last_stage(&self) -> Stage {
        match (self.piece.metric, self.method.by_tables) {
            (Metric::Kinds, _) => Stage::Kinds,
            (Metric::Nodes, true) => Stage::LeafByTables,
            (Metric::Nodes, false) => Stage::LeafByFills,
        }
    }

    pub fn workgroup_size(&self, stage: Stage) -> u32 {
        if matches!(stage, Stage::LeafByFills | Stage::LeafByTables) {
            self.method.workgroup_size
        } else {
            WORKGROUP_SIZE
        }
    }
}

pub struct Executor<'a> {
    pub request: Request<'a>,
    pub device: &'a Device,
    pub recorder: &'a mut Recorder,
    pub pool: &'a mut Pool,
    pub sizes: Sizes,
    pub totals: Totals,
    /// The share that the watch has been told of, and the submissions that have finished.
    pub reported: f64,
    pub submissions: u32,
    pub auditing: Elapsed,
}

impl Executor<'_> {
    /// Records all of `task`.
    pub fn run(&mut self, mut task: Task) -> Result<(), Stop> {
        let workgroup_size = self.request.workgroup_size(task.stage);
        while !task.items.is_empty() {
            self.recorder.dispatch(&mut task, workgroup_size)?;
            self.report_progress()?;
        }
        Ok(())
    }

    /// Waits for one submission; false if there was none.
    pub fn wait_for_oldest(&mut self) -> Result<bool, Stop> {
        let has_waited = self.recorder.wait_for_oldest()?;
        self.report_progress().map(|()| has_waited)
    }

    /// Waits for all the work so far.
    pub fn wait_for_all(&mut self) -> Result<(), Stop> {
        while self.wait_for_oldest()? {}
        Ok(())
    }

    /// It also notices an interrupt.
    fn report_progress(&mut self) -> Result<(), Stop> {
        let Request { piece, watch, audit, .. } = self.request;
        let completed = std::mem::take(&mut self.recorder.completed);
        self.submissions += completed.submissions;
        if completed.share > 0.0 || completed.nodes > 0.0 {
            watch.advance(completed.share, completed.nodes);
            self.reported += completed.share;
        }
        if !completed.samples.is_empty() && audit.is_due() {
            let stopwatch = Stopwatch::start();
            samples::audit(&completed.samples, piece.metric, audit, self.device)?;
            self.auditing += stopwatch.read();
        }
        watch.check()
    }
}
