//! The walk down the levels of a piece.

use std::time::Instant;

use super::blocks::Blocks;
use super::clock::Stopwatch;
use super::layout::{BLOCKS, LIMB_BITS, LIMBS, Label, Params};
use super::level::DeviceLevel;
use super::pool::ShardSize;
use super::sizes::Sizes;
use super::stream::Task;
use super::totals::Totals;
use super::{DeviceCounter, Observers, Stage, samples};
use crate::backend::Stop;
use crate::backend::gpu::pieces::Assignment;
use crate::frontier::Packed;

pub struct Traversal<'a> {
    pub counter: &'a mut DeviceCounter,
    pub piece: &'a Assignment<'a>,
    pub sizes: Sizes,
    totals: Totals,
    last_stage: Stage,
    observers: Observers<'a>,
}

pub fn count(
    counter: &mut DeviceCounter,
    piece: &Assignment,
    last_stage: Stage,
    observers: Observers,
) -> Result<Vec<Vec<u128>>, Stop> {
    let sizes = Sizes::on(&counter.device, counter.pool.budget, piece.last_ply() + 1)?;
    #[cfg(test)]
    let sizes = sizes.with_largest_shard(counter.largest_shard);
    let totals = Totals::new(&counter.device, piece)?;
    counter.stream.begin(&totals);
    let mut traversal = Traversal { counter, piece, sizes, totals, last_stage, observers };

    let roots: Vec<(Packed, Label)> = root_nodes(piece).collect();
    for chunk in roots.chunks(sizes.chunk as usize) {
        let level = traversal.upload(chunk, piece.share * chunk.len() as f64 / roots.len() as f64)?;
        traversal.descend(level)?;
    }
    traversal.wait_for_all()?;
    let started = Instant::now();
    let results = traversal.totals.read(&traversal.counter.device, piece);
    traversal.counter.stream.times.waiting += started.elapsed();
    results
}

/// A node for each limb of each root's weight.
fn root_nodes(piece: &Assignment) -> impl Iterator<Item = (Packed, Label)> {
    let roots = (0u32..).zip(&piece.trees).flat_map(|(tree, part)| part.roots.iter().map(move |root| (tree, root)));
    let limbs = roots.flat_map(|(tree, root)| {
        let label = move |limb| Label { tag: tree << LIMB_BITS | limb, weight: (root.weight >> (32 * limb)) as u32 };
        (0..LIMBS as u32).map(move |limb| (root.position, label(limb)))
    });
    limbs.filter(|(_, label)| label.weight != 0)
}

impl Traversal<'_> {
    /// Records all of `task`, reporting results as they come.
    pub fn run(&mut self, mut task: Task) -> Result<(), Stop> {
        while !task.items.is_empty() {
            self.counter.stream.dispatch(&mut task)?;
            self.report_progress()?;
        }
        Ok(())
    }

    /// Waits for one submission; false if there was none.
    pub fn wait_for_oldest(&mut self) -> Result<bool, Stop> {
        let has_waited = self.counter.stream.wait_for_oldest()?;
        self.report_progress().map(|()| has_waited)
    }

    /// Waits for all the work so far.
    pub fn wait_for_all(&mut self) -> Result<(), Stop> {
        while self.wait_for_oldest()? {}
        Ok(())
    }

    fn upload(&mut self, nodes: &[(Packed, Label)], share: f64) -> Result<DeviceLevel, Stop> {
        // A write comes before all that has not been submitted, which may still need the buffer.
        self.counter.stream.flush();
        let mut shards = self.counter.pool.take(&[ShardSize::plain(self.sizes.fitting(nodes.len() as u64))])?;
        let (positions, labels): (Vec<Packed>, Vec<Label>) = nodes.iter().copied().unzip();
        self.counter.device.write(&shards[0].positions, 0, &positions);
        self.counter.device.write(&shards[0].labels, 0, &labels);
        shards[0].len = nodes.len() as u32;
        Ok(DeviceLevel { shards, ply: 0, share, unique_share: 1.0 })
    }

    /// Counts all that lies below `level`, and gives its buffers back.
    fn descend(&mut self, level: DeviceLevel) -> Result<(), Stop> {
        if level.ply == self.piece.last_ply() {
            return self.count_last(level);
        }
        let mut blocks = self.measure(&level)?;
        let children = blocks.children();
        if children == 0 {
            self.counter.stream.completed.share += level.share;
            self.counter.pool.give_back(level.shards);
            return Ok(());
        }
        loop {
            let next = self.fill_next(&level, &mut blocks, children)?;
            if blocks.is_empty() {
                // A narrow tree then holds two levels at a time, however deep it is.
                self.counter.pool.give_back(level.shards);
                return self.descend(next);
            }
            self.descend(next)?;
        }
    }

    fn count_last(&mut self, level: DeviceLevel) -> Result<(), Stop> {
        let nodes: f64 = level.shards.iter().map(|shard| f64::from(shard.len)).sum();
        let (stage, params, share_each) = (self.last_stage, self.totals.params(level.ply), level.share / nodes);
        for source in &level.shards {
            self.run(Task { stage, source, target: None, items: 0..source.len, params, share_each })?;
        }
        self.counter.pool.give_back(level.shards);
        Ok(())
    }

    fn measure(&mut self, level: &DeviceLevel) -> Result<Blocks, Stop> {
        let block_shift = self.sizes.block_shift();
        let at_once = (BLOCKS as u32) << block_shift;
        for source in &level.shards {
            for base in (0..source.len).step_by(at_once as usize) {
                let items = base..source.len.min(base + at_once);
                let blocks = items.len().div_ceil(1 << block_shift);
                let params = Params { base, block_shift, ..self.totals.params(level.ply) };
                self.run(Task { stage: Stage::Measure, source, target: None, items, params, share_each: 0.0 })?;
                self.counter.stream.collect_blocks(blocks)?;
            }
        }
        self.wait_for_all()?;
        let children = std::mem::take(&mut self.counter.stream.blocks);
        Ok(Blocks::new(level.shards.iter().map(|shard| shard.len), block_shift, &children))
    }

    /// Passes on progress and samples, and notices an interrupt.
    fn report_progress(&mut self) -> Result<(), Stop> {
        let Observers { watch, audit } = self.observers;
        let completed = std::mem::take(&mut self.counter.stream.completed);
        if completed.share > 0.0 || completed.nodes > 0.0 {
            watch.advance(completed.share, completed.nodes);
            self.counter.reported += completed.share;
        }
        if !completed.samples.is_empty() && audit.is_due() {
            let stopwatch = Stopwatch::start();
            samples::audit(&completed.samples, self.piece.metric, audit, &self.counter.device)?;
            self.counter.auditing += stopwatch.read();
        }
        watch.check()
    }
}
