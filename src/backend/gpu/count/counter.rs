//! A device with the count's kernels and buffers.

use std::sync::Arc;

use super::checkpoint::Checkpoint;
use super::clock::{Elapsed, Stopwatch};
use super::executor::{Executor, Request};
use super::kernels::{Kernels, Stage};
use super::pool::Pool;
use super::recorder::Recorder;
use super::sizes::Sizes;
use super::totals::Totals;
use super::{each, traversal};
use crate::backend::{Profile, Stop};
use crate::frontier::Packed;
use crate::gpu::Device;

/// After any error it must not be used again.
pub struct DeviceCounter {
    pub device: Device,
    kernels: Arc<Kernels>,
    recorder: Recorder,
    pool: Pool,
}

impl DeviceCounter {
    pub fn new(device: Device, memory: u64) -> Result<DeviceCounter, Stop> {
        let kernels = Arc::new(Kernels::new(&device));
        let (recorder, pool) =
            (Recorder::new(&device, &kernels)?, Pool::new(&device, &kernels, device.affordable(memory)));
        Ok(DeviceCounter { device, kernels, recorder, pool })
    }

    /// For each tree: its nodes from ply 1 on, or its columns of statistics. After a failure, the watch's progress is
    /// that of `checkpoint`.
    pub fn count(
        &mut self,
        request: Request,
        checkpoint: &mut Checkpoint,
        profile: &mut Profile,
    ) -> Result<Vec<Vec<u128>>, Stop> {
        self.execute(request, profile, |executor| {
            executor.reported = checkpoint.done;
            let outcome = traversal::count(executor, checkpoint);
            if let Err(Stop::Device(_)) = outcome {
                request.watch.advance(checkpoint.done - executor.reported, 0.0);
            }
            outcome
        })
    }

    /// The moves and the replies of each position.
    pub fn count_each(
        &mut self,
        request: Request,
        positions: &[Packed],
        profile: &mut Profile,
    ) -> Result<Vec<[u32; 2]>, Stop> {
        self.execute(request, profile, |executor| each::count(executor, positions))
    }

    fn execute<T>(
        &mut self,
        request: Request,
        profile: &mut Profile,
        work: impl FnOnce(&mut Executor) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let stopwatch = Stopwatch::start();
        let DeviceCounter { device, kernels, recorder, pool } = self;
        let mut executor = Executor {
            request,
            sizes: Sizes::on(device, pool.budget, request.piece.last_ply() + 1)?,
            totals: Totals::new(device, request.piece)?,
            device,
            recorder,
            pool,
            reported: 0.0,
            submissions: 0,
            auditing: Elapsed::default(),
        };
        let outcome = std::thread::scope(|scope| {
            // Later stages compile while the earlier ones run.
            let (stages, kernels) =
                (later_stages(&request).map(|stage| (stage, request.workgroup_size(stage))), &*kernels);
            for (stage, size) in stages.filter(|&(stage, size)| !kernels.is_ready(stage, size)) {
                // Without a thread, the stage is compiled when it is reached.
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || kernels.get(stage, size).map(drop));
            }
            work(&mut executor)
        });
        let auditing = executor.auditing;
        self.account(stopwatch.read(), auditing, profile);
        outcome
    }

    fn account(&mut self, whole: Elapsed, mut aside: Elapsed, profile: &mut Profile) {
        let (compiling, stream) = (std::mem::take(&mut self.recorder.compiling), &mut self.recorder.stream);
        aside += compiling;
        // Both overstate the work: one by blocking in the driver, the other by spinning in it.
        let not_waiting = whole.wall.saturating_sub(aside.wall + std::mem::take(&mut stream.waiting));
        profile.host_seconds += not_waiting.min(whole.running.saturating_sub(aside.running)).as_secs_f64();
        profile.compile_seconds += compiling.wall.as_secs_f64();
        for (stage, seconds) in std::mem::take(&mut stream.seconds_by_kernel) {
            *profile.stages.entry(stage.to_owned()).or_default() += seconds;
            *profile.device_seconds.get_or_insert(0.0) += seconds;
        }
    }
}

fn later_stages(request: &Request) -> impl Iterator<Item = Stage> + use<> {
    let expands = request.piece.last_ply() > 0;
    let merges = expands && request.merge && request.piece.transposes_at(request.piece.last_ply());
    let needed = [
        (request.last_stage(), expands),
        (Stage::Expand, expands),
        (Stage::Claim, merges),
        (Stage::Commit, merges),
        (Stage::Gather, request.piece.merges_trees),
    ];
    needed.into_iter().filter_map(|(stage, is_needed)| is_needed.then_some(stage))
}
