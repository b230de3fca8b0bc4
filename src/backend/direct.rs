//! One device with no help from the host, for timing it and for narrowing down its faults.

use std::time::Instant;

use plyforge_core::backend::{Audit, Backend, Counts, Description, Query, Root, Roots, Stop, Watch, add_weighted};

use super::device::{Cargo, Order, PerftDevice};

/// A trial has at most so many copies of its roots, each a tree that is not merged with the others.
const MOST_COPIES: usize = 1024;

pub struct Direct<D> {
    pub device: D,
    pub description: Description,
    pub merge: bool,
}

impl<D: PerftDevice + Send> Backend for Direct<D> {
    fn description(&self) -> Description {
        self.description.clone()
    }

    fn answer(
        &mut self,
        Query { roots, depth, metric }: Query,
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Vec<Counts>, Stop> {
        let (trees, columns) = (roots.unpacked()?, metric.columns(depth));
        let (trees, mut results) =
            (Vec::from_iter(trees.iter().map(Vec::as_slice)), vec![vec![0; columns]; trees.len()]);
        if depth == 0 {
            for (roots, counts) in trees.iter().zip(&mut results) {
                roots.iter().try_for_each(|root| add_weighted(&mut counts[0], root.weight, 1))?;
            }
            return Ok(results);
        }
        let order = Order { depth, metric, merge: self.merge, trees_overlap: Roots::Listed(&trees).overlap() };
        let counted = Cargo::of(self.device.hold(), &trees)?.count_on(&mut self.device, order, watch, audit)?;
        for (&tree, counts) in counted.trees.iter().zip(counted.counts.chunks(columns)) {
            results[tree] = counts.to_vec();
        }
        Ok(results)
    }
}

/// What a device counts in a second.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rate {
    pub roots: f64,
    /// Of the last ply.
    pub nodes: f64,
}

/// Times `device` on so many copies of `roots` that it takes at least `seconds`, or has the most.
pub fn time<D: PerftDevice>(
    device: &mut D,
    roots: &[Root],
    order: Order,
    seconds: f64,
    watch: &Watch,
) -> Result<Rate, Stop> {
    let (mut hold, mut copies) = (device.hold(), 1);
    loop {
        // The first run of a size may also compile and allocate.
        let (mut fastest, mut nodes) = (f64::MAX, 0.0);
        for _ in 0..2 {
            let (mut cargo, started) = (Cargo::of(hold, &vec![roots; copies])?, Instant::now());
            let counted = cargo.count_on(device, order, watch, &Audit::new(false))?;
            (fastest, hold) = (fastest.min(started.elapsed().as_secs_f64()), cargo.hold);
            nodes = order.metric.nodes(&counted.counts, order.depth) as f64;
        }
        if fastest >= seconds || copies >= MOST_COPIES {
            let per_second = copies as f64 / fastest.max(1e-9);
            return Ok(Rate { roots: roots.len() as f64 * per_second, nodes: nodes * per_second });
        }
        copies *= 4;
    }
}
