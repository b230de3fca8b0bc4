//! The buffers through which one submission reports to the host.

use plyforge_core::backend::Stop;

use super::device::Device;

pub const MOST_DISPATCHES: usize = 128;

/// A tick count for the start and the end of a dispatch.
pub type Stamps = [u64; 2];

const STAMP_BYTES: usize = MOST_DISPATCHES * size_of::<Stamps>();

/// Its staging buffer holds the timestamps, and then the report.
pub struct Readback {
    pub staging: wgpu::Buffer,
    clock: Option<(wgpu::QuerySet, wgpu::Buffer)>,
}

impl Readback {
    pub fn new(device: &Device, bytes: u64) -> Result<Readback, Stop> {
        let mut clock = None;
        if device.handle.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let (ty, count) = (wgpu::QueryType::Timestamp, 2 * MOST_DISPATCHES as u32);
            let queries = device.handle.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            clock = Some((queries, device.allocate(STAMP_BYTES as u64, usage)?));
        }
        Ok(Readback { staging: device.staging(STAMP_BYTES as u64 + bytes)?, clock })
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
    pub fn fetch(&self, encoder: &mut wgpu::CommandEncoder, dispatches: usize, report: &wgpu::Buffer) {
        encoder.copy_buffer_to_buffer(report, 0, &self.staging, STAMP_BYTES as u64, report.size());
        if let Some((queries, resolved)) = self.clock.as_ref().filter(|_| dispatches > 0) {
            encoder.resolve_query_set(queries, 0..2 * dispatches as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &self.staging, 0, (dispatches * size_of::<Stamps>()) as u64);
        }
    }

    /// The timestamps, which are none on a device that has no clock, and the report.
    pub fn split(&self, staged: &[u8], dispatches: usize) -> (Vec<Stamps>, Vec<u8>) {
        let timed = if self.clock.is_some() { dispatches } else { 0 };
        (bytemuck::pod_collect_to_vec(&staged[..timed * size_of::<Stamps>()]), staged[STAMP_BYTES..].to_vec())
    }
}

/// Whether `stamps` can be those of a submission that began after the one at tick `previous`, and took at most
/// `longest` ticks. Metal may hand back those of an earlier submission, or zeros.
pub fn are_fresh(stamps: &[Stamps], previous: u64, longest: f64) -> bool {
    stamps.iter().all(|&[start, end]| start > previous && start <= end && (end - start) as f64 <= longest)
}

#[test]
fn stale_timestamps_are_noticed() {
    assert!(are_fresh(&[[110, 150], [150, 160]], 100, 60.0));
    for stale in
        [[[110, 150], [0, 0]], [[100, 150], [150, 160]], [[110, 150], [150, 90]], [[110, u64::MAX], [150, 160]]]
    {
        assert!(!are_fresh(&stale, 100, 60.0), "{stale:?}");
    }
}
