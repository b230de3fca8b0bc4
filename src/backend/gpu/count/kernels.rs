//! The stages of a count: their source, and their pipelines, compiled on first use.

use std::sync::OnceLock;

use plyforge_core::backend::Stop;

use super::layout::CONSTANTS;
use super::method::Method;
use super::tables::Tables;
use crate::gpu::{Access, Device, shader_source, storage};

/// One kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Measure,
    Expand,
    Route,
    Claim,
    Commit,
    Gather,
    LeafByFills,
    LeafByTables,
    Kinds,
}

impl Stage {
    pub const ALL: [Stage; 9] = {
        use Stage::*;
        [Measure, Expand, Route, Claim, Commit, Gather, LeafByFills, LeafByTables, Kinds]
    };

    /// The name of its entry point.
    pub fn name(self) -> &'static str {
        match self {
            Stage::Measure => "measure",
            Stage::Expand => "expand",
            Stage::Route => "route",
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
        self.source_for(for_hardware, Method::PLAIN)
    }

    pub fn source_for(self, for_hardware: bool, method: Method) -> String {
        let file = match self {
            Stage::Measure => "frontier/measure",
            Stage::Expand => "frontier/expand",
            Stage::Route | Stage::Claim | Stage::Commit => "frontier/merge",
            Stage::Gather => "frontier/gather",
            Stage::LeafByFills => "leaf/fills",
            Stage::LeafByTables => "leaf/tables",
            Stage::Kinds => "leaf/kinds",
        };
        let Method { workgroup_size, list_in_workgroup, .. } = self.shape(method);
        let (space, lanes) = if list_in_workgroup { ("workgroup", workgroup_size) } else { ("private", 1) };
        let own = [("HARDWARE", u32::from(for_hardware)), ("WORKGROUP_SIZE", workgroup_size), ("LIST_LANES", lanes)];
        let list =
            if self.is_leaf() { format!("var<{space}> list_words: array<u32, LIST_WORDS>;") } else { String::new() };
        shader_source(&[&CONSTANTS[..], &own].concat(), &format!("#import {file}\n{list}"))
    }

    /// Only the leaf follows the method.
    pub(super) fn shape(self, method: Method) -> Method {
        if self.is_leaf() { method } else { Method::PLAIN }
    }

    fn is_leaf(self) -> bool {
        matches!(self, Stage::LeafByFills | Stage::LeafByTables)
    }

    /// About what an item costs at worst, where a node of the last level costs 1.
    pub(super) fn cost(self) -> f64 {
        match self {
            Stage::Measure => 0.2,
            Stage::Route | Stage::LeafByFills | Stage::LeafByTables => 1.0,
            Stage::Expand | Stage::Gather | Stage::Kinds => 4.0,
            Stage::Claim | Stage::Commit => 10.0,
        }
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
    pipelines: [[Compiled; Method::SHAPES.len()]; Stage::ALL.len()],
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

    pub fn is_ready(&self, stage: Stage, method: Method) -> bool {
        self.slot(stage, method).get().is_some()
    }

    /// Compiles the stage, or waits for the thread that is doing so.
    pub fn get(&self, stage: Stage, method: Method) -> Result<&wgpu::ComputePipeline, Stop> {
        self.slot(stage, method).get_or_init(|| self.compile(stage, method)).as_ref().map_err(Stop::clone)
    }

    /// Group 2 of the leaf that counts by tables.
    pub fn tables(&self) -> Result<&wgpu::BindGroup, Stop> {
        let upload = || {
            let buffer = self.device.upload(&[Tables::build()])?;
            Ok(self.device.bind(&self.tables_layout, [buffer.as_entire_binding()]))
        };
        self.tables.get_or_init(upload).as_ref().map_err(Stop::clone)
    }

    fn slot(&self, stage: Stage, method: Method) -> &Compiled {
        &self.pipelines[stage as usize][stage.shape(method).shape().unwrap_or(0)]
    }

    fn compile(&self, stage: Stage, method: Method) -> Result<wgpu::ComputePipeline, Stop> {
        let layouts: &[_] = match stage {
            Stage::Expand | Stage::Claim | Stage::Commit | Stage::Gather => &[&self.common, &self.shard, &self.shard],
            Stage::LeafByTables => &[&self.common, &self.shard, &self.tables_layout],
            Stage::Measure | Stage::Route | Stage::LeafByFills | Stage::Kinds => &[&self.common, &self.shard],
        };
        let source = stage.source_for(!self.device.identity.is_software(), method);
        self.device.compile_with(&source, stage.name(), layouts)
    }
}
