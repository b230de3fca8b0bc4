//! The prover on the shaders. The tree stays on the device; the host only sizes the passes.
//!
//! An attacker's moves are all made at once. A defender's are made in waves, the most promising
//! first, and each wave leaves out the nodes that an earlier one has settled.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytemuck::{Pod, Zeroable};
use plyforge_core::backend::{Description, Stop};

use super::question::{Answer, Limit, Question};
use crate::backend::Config;
use crate::backend::gpu::{best_adapter, describe, session};
use crate::frontier::Packed;
use crate::gpu::{Access, Adapter, Device, Pipeline, Session, shader_source};

/// The most nodes in one pass. More would gain nothing, and put off the end of a search that is out of time.
const HARDWARE_PASS: u32 = 1 << 20;
const SOFTWARE_PASS: u32 = 1 << 16;
/// More than the moves of any position.
const LEAST_ROOM: u32 = 720;

const KERNELS: [&str; 6] = ["find_unmated", "find_mates", "try_defences", "rank_defences", "expand", "back_up"];

/// The ranks of the defences in each wave.
const WAVES: [Range<u32>; 4] = [0..1, 1..2, 2..4, UNRANKED];
const UNRANKED: Range<u32> = 0..0;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct ProofNode {
    position: Packed,
    ranked: [u32; 4],
    parent: u32,
    succeeds: u32,
    padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Pass {
    first: u32,
    lowest_rank: u32,
    rank_limit: u32,
    children: u32,
    room: u32,
    wanted: u32,
}

fn source() -> String {
    shader_source(&[], "#import analysis/mate_frontier")
}

pub struct Prover {
    session: Mutex<Session<Frontiers>>,
    description: Description,
}

impl Prover {
    pub fn open(config: &Config) -> Result<Prover, Stop> {
        Prover::on(best_adapter(config)?, config)
    }

    pub fn on(adapter: Adapter, config: &Config) -> Result<Prover, Stop> {
        let description = describe(&adapter.identity);
        Ok(Prover { session: Mutex::new(session(adapter, config, Frontiers::new)?), description })
    }

    pub fn description(&self) -> Description {
        self.description.clone()
    }

    /// Answers questions that all have the same number of plies.
    pub fn answer(&self, questions: &[Question], limit: Limit) -> Result<Vec<Answer>, Stop> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner).run(|frontiers| frontiers.answer(questions, limit))
    }
}

struct Frontiers {
    device: Device,
    kernels: HashMap<&'static str, Pipeline>,
    /// A stack of frontiers: the children of a range of nodes lie right above the whole frontier.
    nodes: wgpu::Buffer,
    pass: wgpu::Buffer,
    /// The nodes that the stack has room for, and the most that it may grow to.
    capacity: u32,
    most_nodes: u32,
    largest_pass: u32,
}

impl Frontiers {
    fn new(device: Device, memory: u64) -> Result<Frontiers, Stop> {
        let largest_pass = if device.identity.is_software() { SOFTWARE_PASS } else { HARDWARE_PASS };
        let source = source();
        let compile = |entry| Ok((entry, device.compile(&source, entry, &[Access::Write; 2])?));
        Ok(Frontiers {
            kernels: KERNELS.into_iter().map(compile).collect::<Result<_, Stop>>()?,
            nodes: device.buffer::<ProofNode>(0)?,
            pass: device.buffer::<Pass>(1)?,
            capacity: 0,
            most_nodes: (memory / size_of::<ProofNode>() as u64).min(8 * u64::from(largest_pass)) as u32,
            largest_pass,
            device,
        })
    }

    /// Grows the stack to what so many questions can fill. Only the attacker's plies multiply a frontier by much.
    fn reserve(&mut self, questions: usize, plies: u8) -> Result<(), Stop> {
        let widest = questions as f64 * 64f64.powi((plies / 2).into());
        let each = widest.clamp((4 * LEAST_ROOM).into(), self.largest_pass.into()) as u32;
        let wanted = (each * u32::from(plies.max(1))).next_power_of_two().min(self.most_nodes);
        if wanted > self.capacity {
            self.nodes.destroy();
            (self.nodes, self.capacity) = (self.device.buffer::<ProofNode>(wanted as usize)?, wanted);
        }
        Ok(())
    }

    fn answer(&mut self, questions: &[Question], limit: Limit) -> Result<Vec<Answer>, Stop> {
        let mut answers = Vec::with_capacity(questions.len());
        let Some(&Question { plies, .. }) = questions.first() else { return Ok(answers) };
        self.reserve(questions.len(), plies)?;
        for roots in questions.chunks(self.room_above(0, plies)? as usize) {
            let node = |root: &Question| ProofNode { position: Packed::from(&root.position), ..ProofNode::default() };
            self.device.write(&self.nodes, 0, &roots.iter().map(node).collect::<Vec<_>>());
            match self.solve(0..roots.len() as u32, plies, limit) {
                Err(Stop::Interrupted) => break,
                solved => solved?,
            }
            let nodes: Vec<ProofNode> = self.device.read(&self.nodes, 0..roots.len())?;
            answers.extend(nodes.iter().map(|node| Some((node.succeeds != 0) == (plies % 2 == 1))));
        }
        answers.resize(questions.len(), None);
        Ok(answers)
    }

    /// Marks the nodes of the top frontier whose mover succeeds within `plies`.
    fn solve(&mut self, frontier: Range<u32>, plies: u8, limit: Limit) -> Result<(), Stop> {
        if limit.is_reached() {
            return Err(Stop::Interrupted);
        }
        let (preparation, waves) = match plies {
            0 => ("find_unmated", &[][..]),
            1 => ("find_mates", &[][..]),
            2 => ("try_defences", &[UNRANKED][..]),
            _ if plies.is_multiple_of(2) => ("rank_defences", &WAVES[..]),
            _ => {
                // Most defences lose at once, and a short proof costs a fraction of a long one.
                self.solve(frontier.clone(), plies - 2, limit)?;
                return self.search_wave(&frontier, UNRANKED, plies, limit);
            }
        };
        self.run(preparation, &frontier, Pass::default())?;
        waves.iter().try_for_each(|ranks| self.search_wave(&frontier, ranks.clone(), plies, limit))
    }

    /// Makes one wave of children, as many at a time as fit, and backs their results up.
    fn search_wave(&mut self, frontier: &Range<u32>, ranks: Range<u32>, plies: u8, limit: Limit) -> Result<(), Stop> {
        let room = self.room_above(frontier.end, plies - 1)?;
        let pass =
            Pass { lowest_rank: ranks.start, rank_limit: ranks.end, children: frontier.end, room, ..Pass::default() };
        let (mut next, mut stride) = (frontier.start, if plies % 2 == 1 { room / 32 } else { room });
        while next < frontier.end {
            let parents = next..frontier.end.min(next + stride);
            self.run("expand", &parents, pass)?;
            let wanted = self.device.read::<Pass>(&self.pass, 0..1)?.first().map_or(0, |pass| pass.wanted);
            if wanted <= room {
                next = parents.end;
            } else if parents.len() == 1 {
                return Err(Stop::Device(format!("the shaders found {wanted} moves in one position")));
            }
            if (1..=room).contains(&wanted) {
                let children = frontier.end..frontier.end + wanted;
                self.solve(children.clone(), plies - 1, limit)?;
                self.run("back_up", &children, Pass::default())?;
            }
            // Aim to fill seven eighths of the room.
            let fitting = parents.len() as u64 * u64::from(room / 8 * 7) / u64::from(wanted.max(1));
            stride = fitting.clamp(1, u64::from(self.largest_pass)) as u32;
        }
        Ok(())
    }

    /// The most nodes for a frontier that starts at `top`, leaving as many for each ply below it.
    fn room_above(&self, top: u32, plies: u8) -> Result<u32, Stop> {
        let room = ((self.capacity - top) / u32::from(plies.max(1))).min(self.largest_pass);
        let too_small = || Stop::Usage("the device's memory is too small for this depth; raise --memory".to_owned());
        (room >= LEAST_ROOM).then_some(room).ok_or_else(too_small)
    }

    fn run(&mut self, kernel: &str, nodes: &Range<u32>, pass: Pass) -> Result<(), Stop> {
        self.device.write(&self.pass, 0, &[Pass { first: nodes.start, ..pass }]);
        let kernel = self.kernels.get_mut(kernel).ok_or_else(|| self.device.failure("a kernel is missing"))?;
        kernel.run(&[&self.nodes, &self.pass], nodes.end - nodes.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::{assert_layout, assert_portable};

    #[test]
    fn the_shaders_are_portable_and_laid_out_as_on_the_host() {
        assert_portable(&source());
        assert_layout!(&source(), ProofNode { position, ranked, parent, succeeds });
        assert_layout!(&source(), Pass { first, lowest_rank, rank_limit, children, room, wanted });
    }
}
