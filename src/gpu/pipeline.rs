//! Compiling a kernel, and running it in paced submissions with proof that it finished.

use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use plyforge_core::backend::Stop;

use super::device::Device;
#[cfg(test)]
use super::faults::Fault;
use super::pacer::Pacer;
use super::source::WORKGROUP_SIZE;

/// The most workgroups that every device takes in one dimension.
pub const MOST_WORKGROUPS: u32 = 65_535;

/// How a kernel declares a storage buffer: `read` or `read_write`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// A compiled kernel, for [`Pipeline::run`].
pub struct Pipeline {
    device: Device,
    name: &'static str,
    handle: wgpu::ComputePipeline,
    /// Group 0 is the kernel's own buffers, and group 1 the proof.
    layouts: [wgpu::BindGroupLayout; 2],
    pacer: Pacer,
}

/// As in `shaders/shared/proof.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Proof {
    pub first: u32,
    pub end: u32,
    pub two: u32,
    pub finished: u32,
}

impl Pipeline {
    /// Runs one invocation for each of `items`, and waits. It fails unless each called `finish_item`.
    pub fn run(&mut self, buffers: &[&wgpu::Buffer], items: u32) -> Result<(), Stop> {
        let device = &self.device;
        let proof = device.buffer::<Proof>(1)?;
        let own = device.bind(&self.layouts[0], buffers.iter().map(|buffer| buffer.as_entire_binding()));
        let shared = device.bind(&self.layouts[1], [proof.as_entire_binding()]);
        let staging = device.staging(proof.size())?;
        let mut first = 0;
        while first < items {
            let taken = self.pacer.affordable(1.0, 0.0).min(MOST_WORKGROUPS * WORKGROUP_SIZE).min(items - first);
            let end = first + taken;
            device.write(&proof, 0, &[Proof { first, end, two: 2, finished: first }]);
            let mut encoder = device.handle.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_bind_group(0, &own, &[]);
            pass.set_bind_group(1, &shared, &[]);
            device.dispatch(pass, &self.handle, self.name, taken.div_ceil(WORKGROUP_SIZE));
            encoder.copy_buffer_to_buffer(&proof, 0, &staging, 0, proof.size());

            let submitted = Instant::now();
            let pending = device.submit(encoder, &staging);
            let Proof { finished, .. } = device.receive(pending, &staging, bytemuck::pod_read_unaligned)?;
            if finished != end {
                return Err(device.failure(format_args!("`{}` finished {finished} of {end} items", self.name)));
            }
            self.pacer.observe(taken.into(), submitted.elapsed());
            first = end;
        }
        Ok(())
    }
}

impl Device {
    /// Compiles the function `name` of `source`, whose group 0 is storage buffers bound from 0 on.
    pub fn compile(&self, source: &str, name: &'static str, buffers: &[Access]) -> Result<Pipeline, Stop> {
        let layouts =
            [buffers, &[Access::Write]].map(|buffers| self.layout(buffers.iter().map(|&access| storage(access))));
        let handle = self.compile_with(source, name, &layouts.each_ref())?;
        let pacer = Pacer::new(self.identity.is_software(), self.backoff);
        Ok(Pipeline { device: self.clone(), name, handle, layouts, pacer })
    }

    pub(super) fn dispatch(
        &self,
        mut pass: wgpu::ComputePass,
        kernel: &wgpu::ComputePipeline,
        name: &str,
        groups: u32,
    ) {
        #[cfg(test)]
        let groups =
            if self.faults.strikes(|it| matches!(it, Fault::DropsDispatch(of) if of == name)) { 0 } else { groups };
        pass.insert_debug_marker(name);
        pass.set_pipeline(kernel);
        pass.dispatch_workgroups(groups, 1, 1);
    }

    /// Compiles a kernel whose bind groups are `layouts`.
    pub fn compile_with(
        &self,
        source: &str,
        entry: &str,
        layouts: &[&wgpu::BindGroupLayout],
    ) -> Result<wgpu::ComputePipeline, Stop> {
        #[cfg(test)]
        let patched = self.faults.strike(|fault| match fault {
            Fault::DoesNotCompile => Some("not WGSL".to_owned()),
            Fault::Miscompiles(from, to) => source.contains(from).then(|| source.replace(from, to)),
            _ => None,
        });
        #[cfg(test)]
        let source = patched.as_deref().unwrap_or(source);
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
            // No kernel reads a word there that it has not written.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: self.cache.as_ref().map(|cache| &cache.handle),
        });
        self.check()?;
        if let Some(cache) = &self.cache {
            cache.save();
        }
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
