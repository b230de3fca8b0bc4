//! Passing counts up from a level that is merged across trees.

use plyforge_core::backend::Stop;

use super::executor::Executor;
use super::kernels::Stage;
use super::layout::Params;
use super::level::{DeviceLevel, Origin};
use super::recorder::StageTask;

impl Executor<'_> {
    /// Adds the counts below each node of `level` to those of its `parents`, or to the totals of their trees.
    pub fn gather(&mut self, level: &DeviceLevel, parents: &DeviceLevel) -> Result<(), Stop> {
        let children_are_last = (level.ply == self.plies.last).into();
        for Origin { chunk, routes } in &level.origins {
            for (shard, children) in (0..).zip(&level.shards) {
                let routed = self.pool.with_routes(children, routes);
                self.run(StageTask {
                    stage: Stage::Gather,
                    source: &parents.shards[chunk.shard],
                    target: Some(&routed),
                    items: chunk.parents.clone(),
                    params: Params { shard, children_are_last, ..self.totals.gathering_params(parents.ply) },
                })?;
            }
        }
        Ok(())
    }
}
