//! The last two plies of positions that the host has merged, with a result for each.

use super::executor::Executor;
use super::layout::{Label, Params};
use super::pool::ShardSize;
use super::recorder::Task;
use crate::backend::Stop;
use crate::frontier::Packed;

/// The moves and the replies of each of `positions`. The executor's assignment is one tree of two plies.
pub fn count(executor: &mut Executor, positions: &[Packed]) -> Result<Vec<[u32; 2]>, Stop> {
    executor.recorder.begin(&executor.totals, 0.0);
    let mut counts: Vec<[u32; 2]> = Vec::with_capacity(positions.len());
    for chunk in positions.chunks(executor.sizes.chunk as usize) {
        let shards = executor.pool.take(&[ShardSize::plain(executor.sizes.fitting(chunk.len() as u64))])?;
        let source = &shards[0];
        executor.device.write(&source.positions, 0, chunk);
        executor.device.write(&source.labels, 0, &vec![Label { tag: 0, weight: 1 }; chunk.len()]);
        let (stage, params) = (executor.request.last_stage(), Params { keeps_counts: 1, ..executor.totals.params(0) });
        executor.run(Task { stage, source, target: None, items: 0..chunk.len() as u32, params, share_each: 0.0 })?;
        executor.wait_for_all()?;
        counts.extend(executor.device.read::<[u32; 2]>(&source.labels, 0..chunk.len())?);
        executor.pool.give_back(shards);
    }
    // The totals are what the cross-check's samples went into, so the results must add up to them.
    let sum = |column: usize| Some(counts.iter().map(|each| u128::from(each[column])).sum());
    let totals = executor.totals.download(executor.device)?;
    if [0, 1, 2].map(|column| executor.totals.sum(&totals, 0, column))
        != [Some(positions.len() as u128), sum(0), sum(1)]
    {
        return Err(executor.device.failure("the results for single positions do not add up to the totals"));
    }
    Ok(counts)
}
