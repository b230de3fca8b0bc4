//! Buffers, and moving data into and out of them.

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use bytemuck::Pod;
use plyforge_core::backend::Stop;
use wgpu::BufferUsages;

use super::device::Device;
#[cfg(test)]
use super::faults::Fault;

/// Submissions are sized to take a fraction of a second, so one that takes this long has hung. Software shares its
/// cores with everything else.
const HARDWARE_TIMEOUT: Duration = Duration::from_secs(20);
const SOFTWARE_TIMEOUT: Duration = Duration::from_secs(300);
/// A large buffer is read in slices, so that no second one of its size is needed.
const LARGEST_READ: usize = 4 << 20;

/// Numbers the reads. It starts far from any count, so that no earlier read holds a later one's number.
static READS: AtomicU64 = AtomicU64::new(0x9e37_79b9_7f4a_7c15);

/// A submission, whose results are on their way to the host.
pub(super) struct Pending {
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

    /// Overwrites a few items from `first` on, before the next submission runs. Many go through a `Staging`.
    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, first: usize, values: &[T]) {
        self.queue.write_buffer(buffer, (first * size_of::<T>()) as u64, bytemuck::cast_slice(values));
    }

    /// These values of `buffer`, after all work so far.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer, items: Range<usize>) -> Result<Vec<T>, Stop> {
        let (mut values, at_once) = (Vec::with_capacity(items.len()), LARGEST_READ / size_of::<T>());
        for first in items.clone().step_by(at_once) {
            let bytes = (at_once.min(items.end - first) * size_of::<T>()) as u64;
            let kept = self.last_read.lock().take().filter(|staging| staging.size() >= bytes + 8);
            let staging = kept.map_or_else(|| self.staging(bytes.next_power_of_two() + 8), Ok)?;
            let mut encoder = self.handle.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(buffer, (first * size_of::<T>()) as u64, &staging, 0, bytes);
            // A copy that a watchdog killed would leave an earlier read, so a mark of its own follows it.
            let expected = READS.fetch_add(1, Ordering::Relaxed).to_ne_bytes();
            encoder.copy_buffer_to_buffer(&self.upload(&expected)?, 0, &staging, bytes, 8);
            let read = self.receive(self.submit(encoder, &staging), &staging, |read| {
                let (read, mark) = read.split_at(bytes as usize);
                values.extend(bytemuck::pod_collect_to_vec::<u8, T>(read));
                mark[..8] == expected
            });
            if !read? {
                return Err(self.failure("a copy to the host did not finish"));
            }
            *self.last_read.lock() = Some(staging);
        }
        Ok(values)
    }

    /// A buffer through which the host writes, ready for that.
    pub(super) fn mapped(&self, size: u64) -> Result<wgpu::Buffer, Stop> {
        self.allocate(size, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)
    }

    /// A failed allocation leaves the device usable, so that the caller can ask for less.
    pub(super) fn allocate(&self, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer, Stop> {
        let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
        #[cfg(test)]
        let (size, mapped_at_creation) =
            match self.faults.strikes(|it| matches!(it, Fault::ScarceMemory(most) if size > most)) {
                true => (1 << 60, false),
                false => (size, mapped_at_creation),
            };
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let scopes = scopes.map(|filter| self.handle.push_error_scope(filter));
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation };
        let buffer = self.handle.create_buffer(&descriptor);
        match scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).last() {
            Some(error) => Err(self.failure(format_args!("cannot allocate {size} bytes ({error}); lower --memory"))),
            None => self.check().map(|()| buffer),
        }
    }

    /// A buffer through which the host reads.
    pub(super) fn staging(&self, size: u64) -> Result<wgpu::Buffer, Stop> {
        self.allocate(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    /// Starts the commands of `encoder`, which leave their results in `staging`.
    pub(super) fn submit(&self, encoder: wgpu::CommandEncoder, staging: &wgpu::Buffer) -> Pending {
        #[cfg(test)]
        let encoder = {
            self.faults.strike(|it| (it == Fault::IsLost).then(|| self.handle.destroy()));
            let empty = || self.handle.create_command_encoder(&Default::default());
            let instead = self.faults.strike(|it| (it == Fault::KillsSubmission).then(empty));
            self.faults.note_submission();
            instead.unwrap_or(encoder)
        };
        let submission = self.queue.submit([encoder.finish()]);
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        Pending { submission, mapped }
    }

    /// Waits for a submission and reads its results. On a lost device only the map fails.
    pub(super) fn receive<T>(
        &self,
        pending: Pending,
        staging: &wgpu::Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Stop> {
        self.wait(pending.submission)?;
        let unread = |why: &dyn std::fmt::Display| self.failure(format_args!("cannot read results back: {why}"));
        let mapped = pending.mapped.recv_timeout(self.timeout());
        mapped.map_err(|error| unread(&error))?.map_err(|error| unread(&error))?;
        let results = read(&staging.get_mapped_range(..).map_err(|error| unread(&error))?);
        staging.unmap();
        Ok(results)
    }

    /// Waits for a submission, or else for the latest.
    pub(super) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), Stop> {
        self.check()?;
        let wait = wgpu::PollType::Wait { submission_index, timeout: Some(self.timeout()) };
        // wgpu panics if the driver reports the loss of the device during this very call.
        let polled = panic::catch_unwind(AssertUnwindSafe(|| self.handle.poll(wait)));
        #[cfg(test)]
        let polled =
            if self.faults.strikes(|it| it == Fault::Hangs) { Ok(Err(wgpu::PollError::Timeout)) } else { polled };
        self.check()?;
        match polled.map_err(|_| self.failure("the device was lost"))? {
            Err(wgpu::PollError::Timeout) => {
                // Dropping the last handle would wait for the device to fall idle.
                std::mem::forget(self.clone());
                Err(self.failure(format_args!("the device did not answer in {} s", self.timeout().as_secs())))
            }
            polled => polled.map(drop).map_err(|error| self.failure(error)),
        }
    }

    fn timeout(&self) -> Duration {
        if self.identity.is_software() { SOFTWARE_TIMEOUT } else { HARDWARE_TIMEOUT }
    }
}
