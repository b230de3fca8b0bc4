//! The walk down the levels of a piece.

use std::time::Instant;

use super::blocks::Blocks;
use super::clock::Stopwatch;
use super::layout::{BLOCKS, LIMB_BITS, LIMBS, Label, Params};
use super::level::Level;
use super::pool::Shape;
use super::sizes::Sizes;
use super::stream::Task;
use super::totals::Totals;
use super::{Onlookers, Rig, Stage, samples};
use crate::backend::Stop;
use crate::backend::gpu::pieces::Piece;
use crate::frontier::Packed;

pub struct Walk<'a> {
    pub rig: &'a mut Rig,
    pub piece: &'a Piece<'a>,
    pub sizes: Sizes,
    totals: Totals,
    last_stage: Stage,
    onlookers: Onlookers<'a>,
}

pub fn count(rig: &mut Rig, piece: &Piece, last_stage: Stage, onlookers: Onlookers) -> Result<Vec<Vec<u128>>, Stop> {
    let sizes = Sizes::on(&rig.device, rig.pool.budget, piece.last_ply() + 1)?;
    #[cfg(test)]
    let sizes = sizes.with_largest_shard(rig.largest_shard);
    let totals = Totals::new(&rig.device, piece)?;
    rig.stream.begin(&totals);
    let mut walk = Walk { rig, piece, sizes, totals, last_stage, onlookers };

    let roots: Vec<(Packed, Label)> = root_nodes(piece).collect();
    for chunk in roots.chunks(sizes.chunk as usize) {
        let level = walk.upload(chunk, piece.share * chunk.len() as f64 / roots.len() as f64)?;
        walk.descend(level)?;
    }
    walk.settle()?;
    let started = Instant::now();
    let results = walk.totals.read(&walk.rig.device, piece);
    walk.rig.stream.times.waiting += started.elapsed();
    results
}

/// A node for each limb of each root's weight.
fn root_nodes(piece: &Piece) -> impl Iterator<Item = (Packed, Label)> {
    let roots = (0u32..).zip(&piece.trees).flat_map(|(tree, part)| part.roots.iter().map(move |root| (tree, root)));
    let limbs = roots.flat_map(|(tree, root)| {
        let label = move |limb| Label { tag: tree << LIMB_BITS | limb, weight: (root.weight >> (32 * limb)) as u32 };
        (0..LIMBS as u32).map(move |limb| (root.position, label(limb)))
    });
    limbs.filter(|(_, label)| label.weight != 0)
}

impl Walk<'_> {
    /// Records all of `task`, attending to results as they come.
    pub fn run(&mut self, mut task: Task) -> Result<(), Stop> {
        while !task.items.is_empty() {
            self.rig.stream.dispatch(&mut task)?;
            self.attend()?;
        }
        Ok(())
    }

    /// Waits for one submission; false if there was none.
    pub fn land(&mut self) -> Result<bool, Stop> {
        let landed = self.rig.stream.land()?;
        self.attend().map(|()| landed)
    }

    /// Waits for all the work so far.
    pub fn settle(&mut self) -> Result<(), Stop> {
        while self.land()? {}
        Ok(())
    }

    fn upload(&mut self, nodes: &[(Packed, Label)], share: f64) -> Result<Level, Stop> {
        // A write comes before all that has not been submitted, which may still need the buffer.
        self.rig.stream.flush();
        let mut shards = self.rig.pool.take(&[Shape::plain(self.sizes.fitting(nodes.len() as u64))])?;
        let (positions, labels): (Vec<Packed>, Vec<Label>) = nodes.iter().copied().unzip();
        self.rig.device.write(&shards[0].positions, 0, &positions);
        self.rig.device.write(&shards[0].labels, 0, &labels);
        shards[0].len = nodes.len() as u32;
        Ok(Level { shards, ply: 0, share, survival: 1.0 })
    }

    /// Counts all that lies below `level`, and gives its buffers back.
    fn descend(&mut self, level: Level) -> Result<(), Stop> {
        if level.ply == self.piece.last_ply() {
            return self.count_last(level);
        }
        let mut blocks = self.measure(&level)?;
        let children = blocks.children();
        if children == 0 {
            self.rig.stream.news.share += level.share;
            self.rig.pool.give_back(level.shards);
            return Ok(());
        }
        loop {
            let next = self.fill_next(&level, &mut blocks, children)?;
            if blocks.is_empty() {
                // A narrow tree then holds two levels at a time, however deep it is.
                self.rig.pool.give_back(level.shards);
                return self.descend(next);
            }
            self.descend(next)?;
        }
    }

    fn count_last(&mut self, level: Level) -> Result<(), Stop> {
        let nodes: f64 = level.shards.iter().map(|shard| f64::from(shard.len)).sum();
        let (stage, params, share_each) = (self.last_stage, self.totals.params(level.ply), level.share / nodes);
        for source in &level.shards {
            self.run(Task { stage, source, target: None, items: 0..source.len, params, share_each })?;
        }
        self.rig.pool.give_back(level.shards);
        Ok(())
    }

    fn measure(&mut self, level: &Level) -> Result<Blocks, Stop> {
        let block_shift = self.sizes.block_shift();
        let at_once = (BLOCKS as u32) << block_shift;
        for source in &level.shards {
            for base in (0..source.len).step_by(at_once as usize) {
                let items = base..source.len.min(base + at_once);
                let blocks = items.len().div_ceil(1 << block_shift);
                let params = Params { base, block_shift, ..self.totals.params(level.ply) };
                self.run(Task { stage: Stage::Measure, source, target: None, items, params, share_each: 0.0 })?;
                self.rig.stream.collect_blocks(blocks)?;
            }
        }
        self.settle()?;
        let children = std::mem::take(&mut self.rig.stream.blocks);
        Ok(Blocks::new(level.shards.iter().map(|shard| shard.len), block_shift, &children))
    }

    /// Passes on progress and samples, and notices an interrupt.
    fn attend(&mut self) -> Result<(), Stop> {
        let Onlookers { watch, audit } = self.onlookers;
        let news = std::mem::take(&mut self.rig.stream.news);
        if news.share > 0.0 || news.nodes > 0.0 {
            watch.advance(news.share, news.nodes);
            self.rig.reported += news.share;
        }
        if !news.samples.is_empty() && audit.is_due() {
            let stopwatch = Stopwatch::start();
            samples::audit(&news.samples, self.piece.goal, audit, &self.rig.device)?;
            self.rig.auditing += stopwatch.read();
        }
        watch.check()
    }
}
