//! A device with the count's kernels and buffers.

use std::sync::Arc;

use plyforge_core::backend::{Profile, Stop};

use super::executor::{Assignment, Executor};
use super::kernels::{Kernels, Stage};
use super::plies::Plies;
use super::pool::Pool;
use super::recorder::Recorder;
use super::sizes::Sizes;
use super::totals::DeviceTotals;
use super::traversal;
use crate::backend::clock::{Elapsed, Stopwatch};
use crate::gpu::{Device, Staging};

/// After any error but an overflow, it must not be used again.
pub struct DeviceCounter {
    pub device: Device,
    kernels: Arc<Kernels>,
    recorder: Recorder,
    pool: Pool,
}

impl DeviceCounter {
    pub fn new(device: Device, memory: u64) -> Result<DeviceCounter, Stop> {
        let kernels = Arc::new(Kernels::new(&device));
        let (recorder, pool) = (Recorder::new(&device, &kernels)?, Pool::new(&device, &kernels, memory));
        Ok(DeviceCounter { device, kernels, recorder, pool })
    }

    /// For each of the `trees`, its columns from ply 0 on. It leaves `roots` empty.
    pub fn count(
        &mut self,
        assignment: Assignment,
        roots: &mut Staging<2>,
        trees: usize,
        profile: &mut Profile,
    ) -> Result<Vec<u128>, Stop> {
        let stopwatch = Stopwatch::start();
        let DeviceCounter { device, kernels, recorder, pool } = self;
        let (plies, method) = (Plies::of(assignment.order, trees, roots.rows()), assignment.method);
        pool.recover();
        let sizes = Sizes::on(device, pool.budget, plies.last + 1)?;
        let totals = DeviceTotals::new(device, assignment.order, plies, trees, pool.budget)?;
        let auditing = Elapsed::default();
        let mut executor = Executor { assignment, plies, device, recorder, pool, sizes, totals, auditing };
        roots.seal();
        let counted = std::thread::scope(|scope| {
            // Later stages compile while the earlier ones run.
            let kernels = &*kernels;
            for stage in later_stages(&assignment, plies).filter(|&stage| !kernels.is_ready(stage, method)) {
                // Without a thread, the stage is compiled when it is reached.
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || kernels.get(stage, method).map(drop));
            }
            traversal::count(&mut executor, roots)
        });
        let auditing = executor.auditing;
        let counts = counted.and_then(|totals| {
            roots.reopen()?;
            executor.totals.results(&totals, device)
        });
        self.account(stopwatch.read(), auditing, profile);
        counts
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

fn later_stages(assignment: &Assignment, plies: Plies) -> impl Iterator<Item = Stage> + use<> {
    let expands = plies.last > 0;
    let merges = expands && plies.is_merged(plies.last);
    let needed = [
        (assignment.last_stage(), expands),
        (Stage::Expand, expands),
        (Stage::Claim, merges),
        (Stage::Commit, merges),
        (Stage::Gather, plies.is_common(plies.last)),
    ];
    needed.into_iter().filter_map(|(stage, is_needed)| is_needed.then_some(stage))
}
