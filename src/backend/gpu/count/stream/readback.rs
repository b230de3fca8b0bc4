//! The buffers through which one submission reports to the host.

use std::ops::Range;
use std::time::Instant;

use bytemuck::{pod_collect_to_vec, pod_read_unaligned};

use super::super::layout::{Report, Total};
use super::super::totals::MOST_ROWS;
use crate::backend::Stop;
use crate::backend::gpu::Device;
use crate::backend::gpu::device::Pending;

pub const MOST_DISPATCHES: usize = 128;

/// A tick count for the start and the end of a dispatch.
type Stamps = [u64; 2];

const STAMPS_AT: usize = size_of::<Report>();
const NODES_AT: usize = STAMPS_AT + MOST_DISPATCHES * size_of::<Stamps>();

pub struct Readback {
    staging: wgpu::Buffer,
    clock: Option<(wgpu::QuerySet, wgpu::Buffer)>,
}

pub struct Results {
    pub report: Report,
    /// Of the last ply, so far.
    pub nodes: f64,
    /// For each dispatch; empty on a device with no timestamps.
    pub seconds: Vec<f64>,
}

impl Readback {
    pub fn new(device: &Device) -> Result<Readback, Stop> {
        let mut clock = None;
        if device.handle.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let (ty, count) = (wgpu::QueryType::Timestamp, 2 * MOST_DISPATCHES as u32);
            let queries = device.handle.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            clock = Some((queries, device.allocate((NODES_AT - STAMPS_AT) as u64, usage)?));
        }
        Ok(Readback { staging: device.staging((NODES_AT + MOST_ROWS * size_of::<Total>()) as u64)?, clock })
    }

    /// A timed pass for the submission's dispatch number `index`.
    pub fn begin_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, index: usize) -> wgpu::ComputePass<'a> {
        let timestamp_writes = self.clock.as_ref().map(|(query_set, _)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(2 * index as u32),
            end_of_pass_write_index: Some(2 * index as u32 + 1),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
    }

    /// Records the copies that end a submission.
    pub fn fetch(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        dispatches: usize,
        report: &wgpu::Buffer,
        totals: &wgpu::Buffer,
        nodes: &Range<u64>,
    ) {
        encoder.copy_buffer_to_buffer(report, 0, &self.staging, 0, report.size());
        encoder.copy_buffer_to_buffer(totals, nodes.start, &self.staging, NODES_AT as u64, nodes.end - nodes.start);
        if let Some((queries, resolved)) = self.clock.as_ref().filter(|_| dispatches > 0) {
            encoder.resolve_query_set(queries, 0..2 * dispatches as u32, resolved, 0);
            let bytes = (dispatches * size_of::<Stamps>()) as u64;
            encoder.copy_buffer_to_buffer(resolved, 0, &self.staging, STAMPS_AT as u64, bytes);
        }
    }

    pub fn submit(&self, device: &Device, encoder: wgpu::CommandEncoder) -> Pending {
        device.submit(encoder, &self.staging)
    }

    /// Waits for the submission, and says when it arrived.
    pub fn receive(
        &self,
        device: &Device,
        pending: Pending,
        dispatches: usize,
        node_bytes: usize,
    ) -> Result<(Instant, Results), Stop> {
        let tick = f64::from(device.queue.get_timestamp_period()) / 1e9;
        let timed = if self.clock.is_some() { dispatches } else { 0 };
        device.receive(pending, &self.staging, |bytes| {
            let arrived = Instant::now();
            let stamps: Vec<Stamps> = pod_collect_to_vec(&bytes[STAMPS_AT..][..timed * size_of::<Stamps>()]);
            let totals: Vec<Total> = pod_collect_to_vec(&bytes[NODES_AT..][..node_bytes]);
            let results = Results {
                report: pod_read_unaligned(&bytes[..STAMPS_AT]),
                nodes: Total::sum(&totals).unwrap_or(u128::MAX) as f64,
                seconds: stamps.iter().map(|[start, end]| end.saturating_sub(*start) as f64 * tick).collect(),
            };
            (arrived, results)
        })
    }
}
