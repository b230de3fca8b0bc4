//! Compiling a kernel, and running it once with proof that it finished.

use bytemuck::{Pod, Zeroable};

use super::Device;
use crate::backend::Stop;
use crate::backend::gpu::WORKGROUP_SIZE;

/// The most workgroups that every device takes in one dimension.
pub const GRID_WIDTH: u32 = 65_535;

/// How a kernel declares a storage buffer: `read` or `read_write`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// A compiled kernel, for [`Device::run`].
pub struct Pipeline {
    name: String,
    handle: wgpu::ComputePipeline,
    /// Group 0 is the kernel's own buffers, and group 1 the proof.
    layouts: [wgpu::BindGroupLayout; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Proof {
    pub items: u32,
    pub two: u32,
    pub finished: u32,
}

impl Device {
    /// Compiles the function `entry` of `source`, whose group 0 is storage buffers bound from 0 on.
    pub fn compile(&self, source: &str, entry: &str, buffers: &[Access]) -> Result<Pipeline, Stop> {
        let layouts =
            [buffers, &[Access::Write]].map(|buffers| self.layout(buffers.iter().map(|&access| storage(access))));
        let handle = self.compile_with(source, entry, &layouts.each_ref())?;
        Ok(Pipeline { name: entry.to_owned(), handle, layouts })
    }

    /// Runs one invocation for each of `items`, and waits. It fails unless each called `finish_item`.
    pub fn run(&self, pipeline: &Pipeline, buffers: &[&wgpu::Buffer], items: u32) -> Result<(), Stop> {
        let proof = self.upload(&[Proof { items, two: 2, finished: 0 }])?;
        let own = self.bind(&pipeline.layouts[0], buffers.iter().map(|buffer| buffer.as_entire_binding()));
        let shared = self.bind(&pipeline.layouts[1], [proof.as_entire_binding()]);
        let groups = items.div_ceil(WORKGROUP_SIZE);
        let rows = groups.div_ceil(GRID_WIDTH).max(1);
        let staging = self.staging(proof.size())?;

        let mut encoder = self.handle.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline.handle);
        pass.set_bind_group(0, &own, &[]);
        pass.set_bind_group(1, &shared, &[]);
        pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&proof, 0, &staging, 0, proof.size());

        let pending = self.submit(encoder, &staging);
        let Proof { finished, .. } = self.receive(pending, &staging, bytemuck::pod_read_unaligned)?;
        if finished != items {
            return Err(self.failure(format_args!("`{}` finished {finished} of {items} items", pipeline.name)));
        }
        Ok(())
    }

    /// Compiles a kernel whose bind groups are `layouts`.
    pub fn compile_with(
        &self,
        source: &str,
        entry: &str,
        layouts: &[&wgpu::BindGroupLayout],
    ) -> Result<wgpu::ComputePipeline, Stop> {
        let label = Some(entry);
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = self.handle.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let layouts: Vec<_> = layouts.iter().copied().map(Some).collect();
        let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &layouts, immediate_size: 0 };
        let pipeline = self.handle.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&self.handle.create_pipeline_layout(&layout)),
            module: &module,
            entry_point: label,
            compilation_options: Default::default(),
            cache: self.cache.as_ref().map(|cache| &cache.handle),
        });
        self.check()?;
        self.cache.iter().for_each(|cache| cache.save());
        Ok(pipeline)
    }

    pub fn layout(&self, bindings: impl IntoIterator<Item = wgpu::BindingType>) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::COMPUTE;
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
        self.handle.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.handle.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

pub fn storage(access: Access) -> wgpu::BindingType {
    let ty = wgpu::BufferBindingType::Storage { read_only: access == Access::Read };
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}
