//! Dispatches, gathered into submissions of a safe length. One is recorded while the one before it
//! runs, and each must prove that it finished.

mod readback;
#[cfg(test)]
mod sabotage;

use std::collections::{BTreeMap, VecDeque};
use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::readback::{MOST_DISPATCHES, Readback, Results};
#[cfg(test)]
pub use self::sabotage::Sabotage;
use super::Stage;
use super::clock::{Elapsed, Stopwatch};
use super::kernels::Kernels;
use super::layout::{MAX_SHARDS, Params, Report, SAMPLES, Sample};
use super::pacer::Pacer;
use super::pool::Shard;
use super::totals::Totals;
use crate::backend::Stop;
use crate::backend::gpu::device::Pending;
use crate::backend::gpu::{Device, WORKGROUP_SIZE};
use crate::chess::random::Rng;
use crate::frontier::Packed;

/// The strictest alignment that a device may ask of a uniform's offset.
const PARAMS_STRIDE: usize = 256;

/// A stage over some items, which may take several dispatches.
#[derive(Clone)]
pub struct Task<'a> {
    pub stage: Stage,
    pub source: &'a Shard,
    pub target: Option<&'a Shard>,
    pub items: Range<u32>,
    pub params: Params,
    /// The share of the job that each item stands for.
    pub share_each: f64,
}

/// What finished submissions have brought back, for the caller to take.
#[derive(Default)]
pub struct Completed {
    pub share: f64,
    pub nodes: f64,
    pub samples: Vec<Sample>,
}

#[derive(Default)]
pub struct Times {
    pub waiting: Duration,
    pub compiling: Elapsed,
    /// Seconds on the device, where it has timestamps.
    pub by_stage: BTreeMap<&'static str, f64>,
}

/// What one submission holds.
#[derive(Default)]
struct Submission {
    stages: Vec<Stage>,
    params: Vec<u8>,
    cost: f64,
    share: f64,
    /// How many of `Report::blocks` it fills.
    blocks: usize,
    /// The nodes whose merging it completes.
    merged: u64,
    /// What `Report::finished` must be after it. The count never restarts, so stale results fail.
    finished: u32,
}

struct InFlight {
    submission: Submission,
    readback: Readback,
    pending: Pending,
    submitted: Instant,
}

pub struct Stream {
    device: Device,
    kernels: Arc<Kernels>,
    pacer: Pacer,
    params: wgpu::Buffer,
    report: wgpu::Buffer,
    /// Group 0, and the totals with the place of their nodes.
    piece: Option<(wgpu::BindGroup, wgpu::Buffer, Range<u64>)>,
    recording: Option<(wgpu::CommandEncoder, Readback)>,
    submission: Submission,
    idle_readbacks: Vec<Readback>,
    in_flight: VecDeque<InFlight>,
    last_completion: Instant,
    nodes: f64,
    rng: Rng,
    /// `Report::written`, once all that has been recorded has run.
    pub written: u32,
    /// `Report::kept`, as last seen.
    pub kept: [u32; MAX_SHARDS],
    /// The children of each block that has been measured.
    pub blocks: Vec<u32>,
    pub completed: Completed,
    pub times: Times,
    #[cfg(test)]
    sabotage: Option<Sabotage>,
}

impl Stream {
    pub fn new(device: &Device, kernels: &Arc<Kernels>, backoff: u32) -> Result<Stream, Stop> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Ok(Stream {
            device: device.clone(),
            kernels: kernels.clone(),
            pacer: Pacer::new(device.identity().is_software(), backoff),
            params: device.allocate((MOST_DISPATCHES * PARAMS_STRIDE) as u64, usage)?,
            report: device.buffer::<Report>(1)?,
            piece: None,
            recording: None,
            submission: Submission::default(),
            idle_readbacks: vec![Readback::new(device)?, Readback::new(device)?],
            in_flight: VecDeque::new(),
            last_completion: Instant::now(),
            nodes: 0.0,
            rng: Rng::new(0),
            written: 0,
            kept: [0; MAX_SHARDS],
            blocks: Vec::new(),
            completed: Completed::default(),
            times: Times::default(),
            #[cfg(test)]
            sabotage: None,
        })
    }

    /// Makes later dispatches add to `totals`. The stream must be idle.
    pub fn begin(&mut self, totals: &Totals) {
        let size = wgpu::BufferSize::new(size_of::<Params>() as u64);
        let params = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.params, offset: 0, size });
        let resources = [params, self.report.as_entire_binding(), totals.buffer.as_entire_binding()];
        let common = self.device.bind(&self.kernels.common, resources);
        self.piece = Some((common, totals.buffer.clone(), totals.node_bytes()));
        self.nodes = 0.0;
    }

    /// Records as much of `task` as fits a submission, and takes that off its items.
    pub fn dispatch(&mut self, task: &mut Task) -> Result<(), Stop> {
        let kernels = self.kernels.clone();
        if !kernels.is_ready(task.stage) {
            self.flush();
            let stopwatch = Stopwatch::start();
            kernels.get(task.stage)?;
            self.times.compiling += stopwatch.read();
        }
        let pipeline = kernels.get(task.stage)?;
        let third_group = match task.stage {
            Stage::LeafByTables => Some(kernels.tables()?),
            _ => task.target.map(|target| &target.bound),
        };

        self.open()?;
        let grid = self.pacer.grid(task.stage, task.items.len() as u32, self.submission.cost);
        let params = Params {
            first: task.items.start,
            end: task.items.start + grid.items,
            run: grid.run,
            shuffle: grid.shuffle,
            two: 2,
            sample_stride: grid.groups.div_ceil(SAMPLES as u32),
            sample_lane: self.rng.below(grid.items.min(WORKGROUP_SIZE) as usize) as u32,
            ..task.params
        };
        #[cfg(test)]
        let (params, grid) = self.tamper(task, params, grid);
        if let (Some((encoder, readback)), Some((common, ..))) = (&mut self.recording, &self.piece) {
            let mut pass = readback.begin_pass(encoder, self.submission.stages.len());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, common, &[self.submission.params.len() as u32]);
            pass.set_bind_group(1, &task.source.bound, &[]);
            third_group.inspect(|&group| pass.set_bind_group(2, group, &[]));
            pass.dispatch_workgroups(grid.groups, 1, 1);
        }
        task.items.start += grid.items;
        self.submission.add(task, &params, grid.items);
        if self.pacer.is_spent(self.submission.cost) || self.submission.stages.len() == MOST_DISPATCHES {
            self.flush();
        }
        Ok(())
    }

    pub fn clear(&mut self, buffer: &wgpu::Buffer) -> Result<(), Stop> {
        self.open()?;
        self.recording.iter_mut().for_each(|(encoder, _)| encoder.clear_buffer(buffer, 0, None));
        Ok(())
    }

    /// Asks for the first `count` blocks of the report, which are then cleared for further use.
    pub fn collect_blocks(&mut self, count: usize) -> Result<(), Stop> {
        self.open()?;
        self.submission.blocks = count;
        self.flush();
        Ok(())
    }

    /// Notes that the merging of `nodes` more has been recorded.
    pub fn note_merged(&mut self, nodes: u32) -> Result<(), Stop> {
        self.open()?;
        self.submission.merged += u64::from(nodes);
        Ok(())
    }

    /// The nodes that have been sent to be merged, and that `kept` may not count yet.
    pub fn being_merged(&self) -> u64 {
        self.submission.merged + self.in_flight.iter().map(|flight| flight.submission.merged).sum::<u64>()
    }

    /// Submits what has been recorded, without waiting.
    pub fn flush(&mut self) {
        let (Some((mut encoder, readback)), Some((_, totals, nodes))) = (self.recording.take(), &self.piece) else {
            return;
        };
        let next = Submission { finished: self.submission.finished, ..Submission::default() };
        let submission = std::mem::replace(&mut self.submission, next);
        self.device.write(&self.params, 0, &submission.params);
        readback.fetch(&mut encoder, submission.stages.len(), &self.report, totals, nodes);
        let reused = offset_of!(Report, samples)..offset_of!(Report, blocks) + submission.blocks * 4;
        encoder.clear_buffer(&self.report, reused.start as u64, Some(reused.len() as u64));
        #[cfg(test)]
        let encoder = self.intercept(encoder, &submission.stages);
        let submitted = Instant::now();
        let pending = readback.submit(&self.device, encoder);
        self.in_flight.push_back(InFlight { submission, readback, pending, submitted });
    }

    /// Waits for the oldest submission, or for what is being recorded; false if all has finished.
    pub fn wait_for_oldest(&mut self) -> Result<bool, Stop> {
        if self.in_flight.len() < 2 {
            self.flush();
        }
        let Some(InFlight { submission, readback, pending, submitted }) = self.in_flight.pop_front() else {
            return Ok(false);
        };
        let started = Instant::now();
        let node_bytes = self.piece.as_ref().map_or(0, |(.., nodes)| nodes.end - nodes.start);
        let (arrived, results) =
            readback.receive(&self.device, pending, submission.stages.len(), node_bytes as usize)?;
        self.times.waiting += arrived - started;
        self.pacer.observe(submission.cost, arrived - submitted.max(self.last_completion));
        self.last_completion = arrived;
        self.idle_readbacks.push(readback);
        self.record_results(&submission, &results).map(|()| true)
    }

    fn record_results(
        &mut self,
        submission: &Submission,
        Results { report, nodes, seconds }: &Results,
    ) -> Result<(), Stop> {
        if report.finished != submission.finished {
            let missing = submission.finished.wrapping_sub(report.finished).cast_signed();
            return Err(self.device.failure(format_args!("a batch did not finish ({missing} items are missing)")));
        }
        self.kept = report.kept;
        self.blocks.extend(&report.blocks[..submission.blocks]);
        self.completed.share += submission.share;
        self.completed.nodes += nodes - std::mem::replace(&mut self.nodes, *nodes);
        self.completed.samples.extend(report.samples.iter().filter(|sample| sample.position != Packed::default()));
        for (stage, seconds) in submission.stages.iter().zip(seconds) {
            *self.times.by_stage.entry(stage.name()).or_default() += seconds;
        }
        Ok(())
    }

    /// Starts a submission, unless one is being recorded.
    fn open(&mut self) -> Result<(), Stop> {
        while self.recording.is_none() {
            match self.idle_readbacks.pop() {
                Some(readback) => {
                    self.recording = Some((self.device.handle.create_command_encoder(&Default::default()), readback))
                }
                None if self.wait_for_oldest()? => {}
                None => return Err(self.device.failure("the device failed earlier")),
            }
        }
        Ok(())
    }
}

impl Submission {
    fn add(&mut self, task: &Task, params: &Params, items: u32) {
        self.stages.push(task.stage);
        self.params.extend(bytemuck::bytes_of(params));
        self.params.resize(self.stages.len() * PARAMS_STRIDE, 0);
        self.cost += f64::from(items) * task.stage.cost();
        self.share += f64::from(items) * task.share_each;
        self.finished = self.finished.wrapping_add(items);
    }
}
