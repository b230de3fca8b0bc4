//! Failures that a device can have without reporting them, for tests to inject.

use super::super::layout::{Label, Params};
use super::super::pacer::Grid;
use super::{Stage, Stream, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    /// The stage's dispatch runs no workgroup, as an oversized indirect one does.
    DropDispatch(Stage),
    /// The stage's loops run once, as lavapipe's do when its budget is spent.
    CutLoops(Stage),
    /// The stage goes past the end of its input.
    Overrun(Stage),
    /// A node that the stage reads has the weight of another, as after a torn write.
    TearNode(Stage),
    /// The stage's submission is killed and nobody is told, as by Metal's watchdog.
    KillSubmission(Stage),
    /// The device is lost as the stage is recorded.
    LoseDevice(Stage),
    /// A binding holds only this many nodes.
    SmallBindings(u32),
    /// Allocations fail beyond this many bytes.
    ScarceMemory(u64),
    /// Every shader has the first text replaced by the second.
    Patch(&'static str, &'static str),
}

impl Stream {
    pub fn sabotage(&mut self, sabotage: Sabotage) {
        if let Sabotage::Patch(from, to) = sabotage {
            assert!(Stage::ALL.iter().any(|stage| stage.source(false).contains(from)), "no shader has `{from}`");
            self.kernels.patch.set((from, to)).unwrap();
        }
        self.sabotage = Some(sabotage);
    }

    pub(super) fn tamper(&mut self, task: &Task, mut params: Params, mut grid: Grid) -> (Params, Grid) {
        match self.sabotage {
            Some(Sabotage::DropDispatch(stage)) if stage == task.stage => grid.groups = 0,
            Some(Sabotage::CutLoops(stage)) if stage == task.stage => params.two = 1,
            Some(Sabotage::Overrun(stage)) if stage == task.stage => {
                params.first += task.source.size.capacity;
                params.end += task.source.size.capacity;
            }
            Some(Sabotage::TearNode(stage)) if stage == task.stage => {
                let torn = self.device.upload(&[Label { tag: 0, weight: 77 }]).unwrap();
                let (encoder, _) = self.recording.as_mut().unwrap();
                encoder.copy_buffer_to_buffer(&torn, 0, &task.source.labels, 0, torn.size());
            }
            Some(Sabotage::LoseDevice(stage)) if stage == task.stage => self.device.handle.destroy(),
            _ => {}
        }
        (params, grid)
    }

    pub(super) fn intercept(&self, encoder: wgpu::CommandEncoder, stages: &[Stage]) -> wgpu::CommandEncoder {
        match self.sabotage {
            Some(Sabotage::KillSubmission(stage)) if stages.contains(&stage) => {
                self.device.handle.create_command_encoder(&Default::default())
            }
            _ => encoder,
        }
    }
}
