//! The stages of a count as dispatches on a stream, and what their reports tell.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

use plyforge_core::backend::Stop;

use super::grid::Grid;
use super::kernels::{Kernels, Stage};
use super::layout::{MAX_SHARDS, Params, Report, SAMPLES, Sample};
use super::method::Method;
use super::pool::Shard;
use crate::backend::clock::{Elapsed, Stopwatch};
use crate::chess::random::Rng;
use crate::frontier::Packed;
use crate::gpu::{Device, Dispatch, Finished, Stream, WORKGROUP_SIZE};

/// A stage over some items, which may take several dispatches.
#[derive(Clone)]
pub struct StageTask<'a> {
    pub stage: Stage,
    pub source: &'a Shard,
    pub target: Option<&'a Shard>,
    pub items: Range<u32>,
    pub params: Params,
}

/// What one submission does for the count.
#[derive(Default)]
pub struct Contents {
    /// How many of `Report::blocks` it fills.
    blocks: usize,
    /// The nodes whose merging it completes.
    merged: u64,
}

pub struct Recorder {
    device: Device,
    kernels: Arc<Kernels>,
    pub stream: Stream<Contents>,
    /// Group 0.
    common: Option<wgpu::BindGroup>,
    contents: Contents,
    rng: Rng,
    /// `Report::written`, once all that has been recorded has run.
    pub written: u32,
    /// `Report::kept`, as last seen.
    pub kept: [u32; MAX_SHARDS],
    /// The children of each block that has been measured.
    pub blocks: Vec<u32>,
    /// What finished submissions have offered the cross-check.
    pub samples: Vec<Sample>,
    pub compiling: Elapsed,
}

impl Recorder {
    pub fn new(device: &Device, kernels: &Arc<Kernels>) -> Result<Recorder, Stop> {
        Ok(Recorder {
            device: device.clone(),
            kernels: kernels.clone(),
            stream: Stream::new(device, size_of::<Report>())?,
            common: None,
            contents: Contents::default(),
            rng: Rng::new(0),
            written: 0,
            kept: [0; MAX_SHARDS],
            blocks: Vec::new(),
            samples: Vec::new(),
            compiling: Elapsed::default(),
        })
    }

    /// Makes later dispatches add to `totals`. The stream must be idle.
    pub fn begin(&mut self, totals: &wgpu::Buffer) {
        let Stream { params, report, .. } = &self.stream;
        let size = wgpu::BufferSize::new(size_of::<Params>() as u64);
        let params = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: params, offset: 0, size });
        let resources = [params, report.as_entire_binding(), totals.as_entire_binding()];
        self.common = Some(self.device.bind(&self.kernels.common, resources));
    }

    /// Records as much of `task` as fits a submission, and takes that off its items.
    pub fn dispatch(&mut self, task: &mut StageTask, method: Method) -> Result<(), Stop> {
        let (kernels, stage) = (self.kernels.clone(), task.stage);
        if !kernels.is_ready(stage, method) {
            self.flush();
            let stopwatch = Stopwatch::start();
            kernels.get(stage, method)?;
            self.compiling += stopwatch.read();
        }
        let third_group = match stage {
            Stage::LeafByTables => Some(kernels.tables()?),
            _ => task.target.map(|target| &target.bound),
        };

        self.open()?;
        let is_software = self.device.identity.is_software();
        let runs = match stage {
            Stage::Route | Stage::Gather | Stage::Kinds => 1..=1,
            Stage::Claim | Stage::Commit => Grid::merging_runs(task.params.shards, self.device.backoff),
            _ => Grid::runs(is_software, self.device.backoff),
        };
        let wanted = self.stream.affordable(stage.cost()).min(task.items.len() as u32);
        let Grid { items, run, groups, shuffle } =
            Grid::new(wanted, stage.shape(method).workgroup_size, runs, is_software);
        let params = Params {
            first: task.items.start,
            end: task.items.start + items,
            run,
            shuffle,
            two: 2,
            sample_stride: groups.div_ceil(SAMPLES as u32),
            sample_lane: self.rng.below(items.min(WORKGROUP_SIZE) as usize) as u32,
            ..task.params
        };
        let common = self.common.as_ref();
        self.stream.dispatch(&Dispatch {
            name: stage.name(),
            kernel: kernels.get(stage, method)?,
            bind_groups: &[common, Some(&task.source.bound), third_group].into_iter().flatten().collect::<Vec<_>>(),
            params: bytemuck::bytes_of(&params),
            workgroups: groups,
            items,
            cost_each: stage.cost(),
        });
        task.items.start += items;
        if self.stream.is_full() {
            self.flush();
        }
        Ok(())
    }

    /// Records copies or clears.
    pub fn encode(&mut self, commands: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(), Stop> {
        self.open().map(|()| self.stream.encode(commands))
    }

    /// Asks for the first `count` blocks of the report, which are then cleared for further use.
    pub fn collect_blocks(&mut self, count: usize) -> Result<(), Stop> {
        self.open()?;
        self.contents.blocks = count;
        self.flush();
        Ok(())
    }

    /// Notes that the merging of `nodes` more has been recorded.
    pub fn note_merged(&mut self, nodes: u32) -> Result<(), Stop> {
        self.open().map(|()| self.contents.merged += u64::from(nodes))
    }

    /// The nodes that have been sent to be merged, and that `kept` may not count yet.
    pub fn being_merged(&self) -> u64 {
        self.stream.notes().chain([&self.contents]).map(|contents| contents.merged).sum()
    }

    /// Submits what has been recorded, without waiting.
    pub fn flush(&mut self) {
        let reused = offset_of!(Report, samples) as u64..(offset_of!(Report, blocks) + self.contents.blocks * 4) as u64;
        self.stream.submit(|| std::mem::take(&mut self.contents), reused);
    }

    /// Waits for the oldest submission, or for what is being recorded; false if all has finished.
    pub fn wait_for_oldest(&mut self) -> Result<bool, Stop> {
        self.flush();
        let Some(Finished { note, report }) = self.stream.wait()? else { return Ok(false) };
        let report: Report = bytemuck::pod_read_unaligned(&report);
        self.kept = report.kept;
        self.blocks.extend(&report.blocks[..note.blocks]);
        self.samples.extend(report.samples.iter().filter(|sample| sample.position != Packed::default()));
        Ok(true)
    }

    fn open(&mut self) -> Result<(), Stop> {
        while !self.stream.open() {
            if !self.wait_for_oldest()? {
                return Err(self.device.failure("the device failed earlier"));
            }
        }
        Ok(())
    }
}
