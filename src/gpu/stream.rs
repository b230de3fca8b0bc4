//! Dispatches, gathered into submissions of a safe length. One is recorded while the one before it
//! runs, and each must prove that it finished.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::{Duration, Instant};

use plyforge_core::backend::Stop;

use super::device::Device;
use super::pacer::Pacer;
use super::readback::{MOST_DISPATCHES, Readback, Stamps, are_fresh};
use super::transfer::Pending;

/// The strictest alignment that a device may ask of a uniform's offset.
const PARAMS_STRIDE: usize = 256;

pub struct Dispatch<'a> {
    pub name: &'static str,
    pub kernel: &'a wgpu::ComputePipeline,
    /// The first holds [`Stream::params`] at a dynamic offset, where the kernel finds `params`.
    pub bind_groups: &'a [&'a wgpu::BindGroup],
    pub params: &'a [u8],
    pub workgroups: u32,
    /// The kernel adds each to the first word of the report as it finishes it.
    pub items: u32,
    pub cost_each: f64,
}

/// A submission that has proved itself.
pub struct Finished<T> {
    pub note: T,
    pub report: Vec<u8>,
}

#[derive(Default)]
struct Submission {
    kernels: Vec<&'static str>,
    params: Vec<u8>,
    cost: f64,
    /// What the report's first word must be after it. The count never restarts, so stale results fail.
    finished: u32,
}

struct InFlight<T> {
    submission: Submission,
    note: T,
    readback: Readback,
    pending: Pending,
    submitted: Instant,
}

/// Each submission carries a note of type `T` for the caller.
pub struct Stream<T> {
    device: Device,
    pacer: Pacer,
    pub params: wgpu::Buffer,
    pub report: wgpu::Buffer,
    recording: Option<(wgpu::CommandEncoder, Readback)>,
    submission: Submission,
    idle_readbacks: Vec<Readback>,
    in_flight: VecDeque<InFlight<T>>,
    last_completion: Instant,
    last_stamp: u64,
    pub waiting: Duration,
    /// Seconds on the device, where it has timestamps. Submissions whose timestamps were stale are `untimed`.
    pub seconds_by_kernel: BTreeMap<&'static str, f64>,
}

impl<T> Stream<T> {
    /// Each submission brings back the report.
    pub fn new(device: &Device, report_bytes: usize) -> Result<Stream<T>, Stop> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let readback = || Readback::new(device, report_bytes as u64);
        Ok(Stream {
            device: device.clone(),
            pacer: Pacer::new(device.identity.is_software(), device.backoff),
            params: device.allocate((MOST_DISPATCHES * PARAMS_STRIDE) as u64, usage)?,
            report: device.buffer::<u8>(report_bytes)?,
            recording: None,
            submission: Submission::default(),
            idle_readbacks: vec![readback()?, readback()?],
            in_flight: VecDeque::new(),
            last_completion: Instant::now(),
            last_stamp: 0,
            waiting: Duration::ZERO,
            seconds_by_kernel: BTreeMap::new(),
        })
    }

    /// Starts a submission, unless one is being recorded. False if the oldest must be waited for first.
    pub fn open(&mut self) -> bool {
        if self.recording.is_none() {
            let encoder = || self.device.handle.create_command_encoder(&Default::default());
            self.recording = self.idle_readbacks.pop().map(|readback| (encoder(), readback));
        }
        self.recording.is_some()
    }

    /// How many more items that cost so much each fit the open submission.
    pub fn affordable(&self, cost_each: f64) -> u32 {
        self.pacer.affordable(cost_each, self.submission.cost)
    }

    pub fn is_full(&self) -> bool {
        self.pacer.is_spent(self.submission.cost) || self.submission.kernels.len() == MOST_DISPATCHES
    }

    /// The stream must be open; if it is not, the next submission fails its proof.
    pub fn dispatch(&mut self, dispatch: &Dispatch) {
        let submission = &mut self.submission;
        if let Some((encoder, readback)) = &mut self.recording {
            let mut pass = readback.begin_pass(encoder, submission.kernels.len());
            let offset = [submission.params.len() as u32];
            for (index, &group) in (0..).zip(dispatch.bind_groups) {
                pass.set_bind_group(index, group, if index == 0 { &offset } else { &[] });
            }
            self.device.dispatch(pass, dispatch.kernel, dispatch.name, dispatch.workgroups);
        }
        submission.kernels.push(dispatch.name);
        submission.params.extend(dispatch.params);
        submission.params.resize(submission.kernels.len() * PARAMS_STRIDE, 0);
        submission.cost += f64::from(dispatch.items) * dispatch.cost_each;
        submission.finished = submission.finished.wrapping_add(dispatch.items);
    }

    /// Records copies or clears. The stream must be open.
    pub fn encode(&mut self, commands: impl FnOnce(&mut wgpu::CommandEncoder)) {
        if let Some((encoder, _)) = &mut self.recording {
            commands(encoder);
        }
    }

    /// Submits what has been recorded, if anything, without waiting. The bytes `reused` of the report are cleared
    /// once they have been read.
    pub fn submit(&mut self, note: impl FnOnce() -> T, reused: Range<u64>) {
        let Some((mut encoder, readback)) = self.recording.take() else { return };
        let next = Submission { finished: self.submission.finished, ..Submission::default() };
        let submission = std::mem::replace(&mut self.submission, next);
        self.device.write(&self.params, 0, &submission.params);
        readback.fetch(&mut encoder, submission.kernels.len(), &self.report);
        encoder.clear_buffer(&self.report, reused.start, Some(reused.end - reused.start));
        #[cfg(test)]
        self.device.faults.note_queueing(!self.in_flight.is_empty());
        let submitted = Instant::now();
        let pending = self.device.submit(encoder, &readback.staging);
        self.in_flight.push_back(InFlight { submission, note: note(), readback, pending, submitted });
    }

    /// The notes of the submissions that have not been waited for, the oldest first.
    pub fn notes(&self) -> impl ExactSizeIterator<Item = &T> {
        self.in_flight.iter().map(|it| &it.note)
    }

    /// Waits for the oldest submission, if there is one.
    pub fn wait(&mut self) -> Result<Option<Finished<T>>, Stop> {
        let Some(InFlight { submission, note, readback, pending, submitted }) = self.in_flight.pop_front() else {
            return Ok(None);
        };
        let started = Instant::now();
        let read = |staged: &[u8]| (Instant::now(), readback.split(staged, submission.kernels.len()));
        let (arrived, (stamps, report)) = self.device.receive(pending, &readback.staging, read)?;
        let busy = arrived - submitted.max(self.last_completion);
        self.waiting += arrived - started;
        self.pacer.observe(submission.cost, busy);
        self.last_completion = arrived;
        self.idle_readbacks.push(readback);

        let missing = submission.finished.wrapping_sub(bytemuck::pod_read_unaligned(&report[..4])).cast_signed();
        if missing != 0 {
            return Err(self.device.failure(format_args!("a batch did not finish ({missing} items are missing)")));
        }
        self.add_times(&submission.kernels, &stamps, arrived - submitted, busy);
        Ok(Some(Finished { note, report }))
    }

    fn add_times(&mut self, kernels: &[&'static str], stamps: &[Stamps], longest: Duration, busy: Duration) {
        let tick = f64::from(self.device.queue.get_timestamp_period()) / 1e9;
        if !are_fresh(stamps, self.last_stamp, 1.1 * longest.as_secs_f64() / tick) {
            *self.seconds_by_kernel.entry("untimed").or_default() += busy.as_secs_f64();
            // A device's clock may also have wrapped.
            self.last_stamp = 0;
            return;
        }
        for (kernel, &[start, end]) in kernels.iter().zip(stamps) {
            *self.seconds_by_kernel.entry(kernel).or_default() += (end - start) as f64 * tick;
            self.last_stamp = start;
        }
    }
}
