//! The stages of a count: their source, and their pipelines, compiled on first use.

use std::sync::OnceLock;

use super::layout::CONSTANTS;
use super::method::WORKGROUP_SIZES;
use super::tables::Tables;
use crate::backend::Stop;
use crate::gpu::{Access, Device, shader_source, storage};

/// One kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Measure,
    Expand,
    Claim,
    Commit,
    Gather,
    LeafByFills,
    LeafByTables,
    Kinds,
}

impl Stage {
    pub const ALL: [Stage; 8] = {
        use Stage::*;
        [Measure, Expand, Claim, Commit, Gather, LeafByFills, LeafByTables, Kinds]
    };

    /// The name of its entry point.
    pub fn name(self) -> &'static str {
        match self {
            Stage::Measure => "measure",
            Stage::Expand => "expand",
            Stage::Claim => "claim",
            Stage::Commit => "commit",
            Stage::Gather => "gather",
            Stage::LeafByFills | Stage::LeafByTables => "leaf",
            Stage::Kinds => "kinds",
        }
    }

    /// The whole module, specialised for hardware or for a software driver.
    #[cfg(any(test, feature = "internals"))]
    pub fn source(self, for_hardware: bool) -> String {
        self.sized_source(for_hardware, WORKGROUP_SIZES[0])
    }

    fn sized_source(self, for_hardware: bool, workgroup_size: u32) -> String {
        let file = match self {
            Stage::Measure => "frontier/measure",
            Stage::Expand => "frontier/expand",
            Stage::Claim | Stage::Commit => "frontier/merge",
            Stage::Gather => "frontier/gather",
            Stage::LeafByFills => "leaf/fills",
            Stage::LeafByTables => "leaf/tables",
            Stage::Kinds => "leaf/kinds",
        };
        let constants =
            [&CONSTANTS[..], &[("HARDWARE", u32::from(for_hardware)), ("WORKGROUP_SIZE", workgroup_size)]].concat();
        shader_source(&constants, &format!("#import {file}"))
    }

    /// About what an item costs at worst, where a node of the last level costs 1.
    pub(super) fn cost(self) -> f64 {
        match self {
            Stage::Measure => 0.2,
            Stage::LeafByFills | Stage::LeafByTables => 1.0,
            Stage::Expand | Stage::Gather | Stage::Kinds => 4.0,
            Stage::Claim | Stage::Commit => 10.0,
        }
    }

    /// Whether an invocation can take a run of items, and not just one.
    pub(super) fn takes_runs(self) -> bool {
        !matches!(self, Stage::Claim | Stage::Commit | Stage::Gather | Stage::Kinds)
    }
}

type Compiled = OnceLock<Result<wgpu::ComputePipeline, Stop>>;

pub struct Kernels {
    device: Device,
    /// Group 0: the parameters, the report and the totals.
    pub common: wgpu::BindGroupLayout,
    /// Groups 1 and 2: the shard that is read, and the one that is written.
    pub shard: wgpu::BindGroupLayout,
    tables_layout: wgpu::BindGroupLayout,
    tables: OnceLock<Result<wgpu::BindGroup, Stop>>,
    pipelines: [[Compiled; WORKGROUP_SIZES.len()]; Stage::ALL.len()],
}

impl Kernels {
    pub fn new(device: &Device) -> Kernels {
        let ty = wgpu::BufferBindingType::Uniform;
        let params = wgpu::BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: None };
        Kernels {
            device: device.clone(),
            common: device.layout([params, storage(Access::Write), storage(Access::Write)]),
            shard: device.layout([storage(Access::Write); 3]),
            tables_layout: device.layout([storage(Access::Read)]),
            tables: OnceLock::new(),
            pipelines: Default::default(),
        }
    }

    pub fn is_ready(&self, stage: Stage, workgroup_size: u32) -> bool {
        self.slot(stage, workgroup_size).get().is_some()
    }

    /// Compiles the stage, or waits for the thread that is doing so.
    pub fn get(&self, stage: Stage, workgroup_size: u32) -> Result<&wgpu::ComputePipeline, Stop> {
        self.slot(stage, workgroup_size)
            .get_or_init(|| self.compile(stage, workgroup_size))
            .as_ref()
            .map_err(Stop::clone)
    }

    /// Group 2 of the leaf that counts by tables.
    pub fn tables(&self) -> Result<&wgpu::BindGroup, Stop> {
        let upload = || {
            let buffer = self.device.upload(&[Tables::build()])?;
            Ok(self.device.bind(&self.tables_layout, [buffer.as_entire_binding()]))
        };
        self.tables.get_or_init(upload).as_ref().map_err(Stop::clone)
    }

    fn slot(&self, stage: Stage, workgroup_size: u32) -> &Compiled {
        &self.pipelines[stage as usize][WORKGROUP_SIZES.iter().position(|&size| size == workgroup_size).unwrap_or(0)]
    }

    fn compile(&self, stage: Stage, workgroup_size: u32) -> Result<wgpu::ComputePipeline, Stop> {
        let layouts: &[_] = match stage {
            Stage::Expand | Stage::Claim | Stage::Commit | Stage::Gather => &[&self.common, &self.shard, &self.shard],
            Stage::LeafByTables => &[&self.common, &self.shard, &self.tables_layout],
            Stage::Measure | Stage::LeafByFills | Stage::Kinds => &[&self.common, &self.shard],
        };
        let source = stage.sized_source(!self.device.identity.is_software(), workgroup_size);
        self.device.compile_with(&source, stage.name(), layouts)
    }
}
