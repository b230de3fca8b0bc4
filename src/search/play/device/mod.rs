//! The search to a fixed depth on the shaders: every node of the tree, for many positions at once.

mod source;
#[cfg(test)]
mod tests;

use std::ops::Range;

use plyforge_core::backend::{Description, Stop, Watch};

use super::thought::{INFINITE, Thought};
use super::tree::CAPTURE_PLIES;
use crate::backend::Config;
use crate::backend::gpu::{best_adapter, describe, session};
use crate::chess::{Position, Square};
use crate::gpu::{Access, Adapter, Device, Pipeline, Session};
use source::{SearchNode, Step};

const DEFAULT_MEMORY: u64 = 128 << 20;
/// Room for the moves of any position at each ply of a shallow search.
const LEAST_NODES: u64 = 1 << 14;
/// The exchanges at the end of the tree take about as much room as this many plies before them.
const EXCHANGE_SHARES: i32 = 4;
/// This keeps the children of one expansion within a `u32`.
const MOST_PARENTS: u32 = 1 << 21;

pub struct FullWidth(Session<NodeStack>);

impl FullWidth {
    pub fn open(config: &Config) -> Result<FullWidth, Stop> {
        FullWidth::on(best_adapter(config)?, config)
    }

    pub fn on(adapter: Adapter, config: &Config) -> Result<FullWidth, Stop> {
        let wanted = config.memory.unwrap_or(DEFAULT_MEMORY);
        session(adapter, config, move |device, memory| NodeStack::new(device, memory.min(wanted))).map(FullWidth)
    }

    pub fn description(&self) -> Description {
        describe(&self.0.adapter.identity)
    }

    /// For each root, what [`super::exact::search`] gives, without the line after the first move.
    pub fn search(&mut self, roots: &[Position], depth: u8, watch: &Watch) -> Result<Vec<Option<Thought>>, Stop> {
        self.0.run(|stack| stack.search(roots, depth, watch))
    }
}

struct NodeStack {
    device: Device,
    expand: Pipeline,
    back_up: Pipeline,
    nodes: wgpu::Buffer,
    step: wgpu::Buffer,
    capacity: u32,
    /// By ply, the children that a node had on average in the last dispatch.
    branching: Vec<f64>,
}

impl NodeStack {
    fn new(device: Device, bytes: u64) -> Result<NodeStack, Stop> {
        let capacity = (bytes / size_of::<SearchNode>() as u64).max(LEAST_NODES) as u32;
        let source = source::module();
        Ok(NodeStack {
            expand: device.compile(&source, "expand", &[Access::Write; 2])?,
            back_up: device.compile(&source, "back_up", &[Access::Write; 2])?,
            nodes: device.buffer::<SearchNode>(capacity as usize)?,
            step: device.buffer::<Step>(1)?,
            device,
            capacity,
            branching: Vec::new(),
        })
    }

    fn search(&mut self, roots: &[Position], depth: u8, watch: &Watch) -> Result<Vec<Option<Thought>>, Stop> {
        let moves: Vec<_> = roots.iter().map(|root| root.legal_moves().to_vec()).collect();
        let uploaded = roots.len() + moves.iter().map(Vec::len).sum::<usize>();
        if uploaded > self.capacity as usize / 8 && roots.len() > 1 {
            let (some, others) = roots.split_at(roots.len() / 2);
            return Ok([self.search(some, depth, watch)?, self.search(others, depth, watch)?].concat());
        }
        let mut nodes: Vec<SearchNode> = roots.iter().map(|root| upload_node(root, 0, Square::new(0))).collect();
        for (parent, (root, moves)) in (0..).zip(roots.iter().zip(&moves)) {
            nodes.extend(moves.iter().map(|&played| upload_node(&root.after(played), parent, played.to)));
        }
        self.device.write(&self.nodes, 0, &nodes);
        self.evaluate_level(roots.len() as u32..uploaded as u32, 1, i32::from(depth) - 1, watch)?;

        let nodes: Vec<SearchNode> = self.device.read(&self.nodes, 0..uploaded)?;
        let mut children = nodes[roots.len()..].iter();
        let answer = |(root, moves): (&SearchNode, &Vec<_>)| {
            let best =
                moves.iter().zip(children.by_ref()).filter(|(_, child)| child.value == root.value.wrapping_neg());
            best.collect::<Vec<_>>().first().map(|&(&played, _)| Thought::of_search(played, &[], root.value, depth))
        };
        Ok(nodes.iter().zip(&moves).map(answer).collect())
    }

    /// Gives `level`, the top of the stack, its values and passes them to its parents.
    fn evaluate_level(&mut self, level: Range<u32>, ply: u32, depth: i32, watch: &Watch) -> Result<(), Stop> {
        let shares = (depth + CAPTURE_PLIES).max(0) + EXCHANGE_SHARES;
        let room = (self.capacity - level.end) / shares as u32;
        let mut step = Step { top: level.end, limit: level.end + room, first: level.start, ply, depth };
        while step.first < level.end {
            watch.check()?;
            let (parents, top) = self.expand_some(&step, level.end - step.first)?;
            if top > level.end {
                self.evaluate_level(level.end..top, ply + 1, depth - 1, watch)?;
            }
            step.first += parents;
        }
        self.device.write(&self.step, 0, &[Step { first: level.start, ..step }]);
        self.back_up.run(&[&self.nodes, &self.step], level.end - level.start)
    }

    /// Expands as many of `waiting` nodes as have room for their children. Returns how many that
    /// was, and the new top of the stack.
    fn expand_some(&mut self, step: &Step, waiting: u32) -> Result<(u32, u32), Stop> {
        let (ply, room) = (step.ply as usize, f64::from(step.limit - step.top));
        if self.branching.len() <= ply {
            self.branching.resize(ply + 1, if step.depth > 0 { 40.0 } else { 2.0 });
        }
        loop {
            let parents = ((0.8 * room / self.branching[ply]) as u32).min(MOST_PARENTS).clamp(1, waiting);
            self.device.write(&self.step, 0, &[*step]);
            self.expand.run(&[&self.nodes, &self.step], parents)?;
            let top = self.device.read::<Step>(&self.step, 0..1)?[0].top;
            self.branching[ply] = (f64::from(top.saturating_sub(step.top)) / f64::from(parents)).max(0.5);
            if top <= step.limit {
                return Ok((parents, top));
            }
            if parents == 1 {
                return Err(Stop::Usage("the search does not fit on the device; raise --memory".to_owned()));
            }
        }
    }
}

fn upload_node(position: &Position, parent: u32, last_target: Square) -> SearchNode {
    SearchNode {
        position: position.into(),
        parent,
        value: -INFINITE,
        halfmove_clock: position.halfmove_clock().min(100),
        last_target: Square::at(last_target.file(), position.turn().rank(last_target.rank())).index() as u32,
    }
}
