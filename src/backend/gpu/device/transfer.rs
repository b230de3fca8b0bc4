//! Buffers, and moving data into and out of them.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::time::Duration;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::Device;
use crate::backend::Stop;

/// Submissions are sized to take a tenth of a second, so one that takes this long has hung.
const TIMEOUT: Duration = Duration::from_secs(300);

/// A submission, whose results are on their way to the host.
pub struct Pending {
    /// None if the submission was refused, which is also a fault of the device.
    submission: Option<wgpu::SubmissionIndex>,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Device {
    /// A storage buffer of `items` zeroed values.
    pub fn buffer<T: Pod>(&self, items: usize) -> Result<wgpu::Buffer, Stop> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.allocate((items.max(1) * size_of::<T>()) as u64, usage)
    }

    /// A storage buffer that holds `values`.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<wgpu::Buffer, Stop> {
        let buffer = self.buffer::<T>(values.len())?;
        self.write(&buffer, 0, values);
        self.check().map(|()| buffer)
    }

    /// Overwrites the items from `first` on, before the next submission runs.
    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, first: usize, values: &[T]) {
        self.queue.write_buffer(buffer, (first * size_of::<T>()) as u64, bytemuck::cast_slice(values));
    }

    /// The first `items` values of `buffer`, after all work so far.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer, items: usize) -> Result<Vec<T>, Stop> {
        if items == 0 {
            return Ok(Vec::new());
        }
        let bytes = (items * size_of::<T>()) as u64;
        let staging = self.staging(bytes)?;
        let mut encoder = self.handle.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, bytes);
        let pending = self.submit(encoder, &staging);
        self.receive(pending, &staging, bytemuck::pod_collect_to_vec)
    }

    /// A failed allocation leaves the device usable, so that the caller can ask for less.
    pub fn allocate(&self, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer, Stop> {
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let scopes = scopes.map(|filter| self.handle.push_error_scope(filter));
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffer = self.handle.create_buffer(&descriptor);
        match scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).last() {
            Some(error) => Err(self.failure(format_args!("cannot allocate {size} bytes ({error}); lower --memory"))),
            None => self.check().map(|()| buffer),
        }
    }

    /// A buffer through which the host reads.
    pub fn staging(&self, size: u64) -> Result<wgpu::Buffer, Stop> {
        self.allocate(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    /// Starts the commands of `encoder`, which leave their results in `staging`.
    pub fn submit(&self, encoder: wgpu::CommandEncoder, staging: &wgpu::Buffer) -> Pending {
        let submission = self.queue.submit([encoder.finish()]);
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        Pending { submission, mapped }
    }

    /// Waits for a submission and reads its results. On a lost device only the map fails.
    pub fn receive<T>(
        &self,
        pending: Pending,
        staging: &wgpu::Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Stop> {
        self.check()?;
        let wait = wgpu::PollType::Wait { submission_index: pending.submission, timeout: Some(TIMEOUT) };
        // wgpu panics if the driver reports the loss of the device during this very call.
        let polled = panic::catch_unwind(AssertUnwindSafe(|| self.handle.poll(wait)));
        self.check()?;
        polled.map_err(|_| self.failure("the device was lost"))?.map_err(|error| self.failure(error))?;
        let unread = |why: &dyn std::fmt::Display| self.failure(format_args!("cannot read results back: {why}"));
        pending.mapped.recv_timeout(TIMEOUT).map_err(|error| unread(&error))?.map_err(|error| unread(&error))?;
        let results = read(&staging.get_mapped_range(..).map_err(|error| unread(&error))?);
        staging.unmap();
        Ok(results)
    }
}
