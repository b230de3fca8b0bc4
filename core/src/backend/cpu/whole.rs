//! Levels that hold a whole ply, so that every copy of a position meets the others.

use std::sync::{Arc, Mutex};

use super::budget::LEAST_WHOLE_LEVEL_BYTES;
use super::host::{Host, Meter};
use super::worker::{Worker, lock};
use crate::backend::{Audit, Stop, Tree, Watch, add_weighted};
use crate::frontier::{Level, LevelBuilder, LevelKind, Packed, ParcelQueue, Room, SideOrder};

/// What a level holds once it is merged.
#[derive(Clone, Debug, Default)]
pub struct LevelSurvey {
    /// The distinct positions of each group, in the level's order.
    pub group_sizes: Vec<u32>,
    /// The sum of the weights, by tree.
    pub paths: Vec<u128>,
}

impl LevelSurvey {
    pub fn positions(&self) -> u64 {
        self.group_sizes.iter().copied().map(u64::from).sum()
    }
}

/// Makes the plies of some trees one after another.
pub struct WholeLevels<'a> {
    pub(super) host: &'a Host,
    pub(super) watch: &'a Watch,
}

impl WholeLevels<'_> {
    pub fn first(&self, trees: &[Tree], order: SideOrder) -> Result<Arc<Level>, Stop> {
        let level = self.host.builder(LevelKind { trees: trees.len(), merge: true, order }, self.host.room());
        self.host.store_roots(&Vec::from_iter(trees.iter().map(|tree| &tree.roots[..])), &level, self.watch)?;
        Ok(Arc::new(level.finish()))
    }

    /// What memory and disk have left for the ply below `level`.
    pub fn room_beside(&self, level: &Level) -> Room {
        let room = self.host.room().beside(level);
        Room { memory: room.memory.max(LEAST_WHOLE_LEVEL_BYTES), ..room }
    }

    /// The ply below `level`, or none if it does not fit. It is `fraction` of the watch's step.
    pub fn next(&self, level: &Arc<Level>, audit: &Audit, fraction: f64) -> Result<Option<Arc<Level>>, Stop> {
        self.next_within(level, self.room_beside(level), audit, fraction)
    }

    pub(super) fn next_within(
        &self,
        level: &Arc<Level>,
        room: Room,
        audit: &Audit,
        fraction: f64,
    ) -> Result<Option<Arc<Level>>, Stop> {
        let next = self.builder(level.kind().one_ply_down(), room);
        let parents = self.host.queue(level.clone());
        self.host.expand(&parents, &next, Meter { watch: self.watch, fraction }, &|worker, batch| {
            if audit.is_due() { check_children(worker, batch.positions(), audit) } else { Ok(()) }
        })?;
        Ok((!next.is_full()).then(|| Arc::new(next.finish())))
    }

    /// Reads all of `level`, which is `fraction` of the watch's step.
    pub fn survey(&self, level: &Arc<Level>, fraction: f64) -> Result<LevelSurvey, Stop> {
        let (parcels, trees) = (ParcelQueue::new(level.clone(), usize::MAX), level.kind().trees);
        let found = Mutex::new((Vec::new(), vec![0; trees]));
        self.host.pool.repeat(false, |worker| {
            self.watch.check()?;
            let Some(parcel) = self.host.take(&parcels, usize::MAX)? else { return Ok(false) };
            let mut paths = vec![0; trees];
            let groups = parcel.survey(&mut paths, &mut worker.sides_seen)?;
            let (sizes, totals) = &mut *lock(&found);
            sizes.extend(groups);
            totals.iter_mut().zip(paths).try_for_each(|(total, paths)| add_weighted(total, 1, paths))?;
            self.watch.advance(fraction * parcel.size() as f64 / parcels.total() as f64, 0.0);
            Ok(true)
        })?;
        let (mut sizes, paths) = std::mem::take(&mut *lock(&found));
        sizes.sort_unstable();
        Ok(LevelSurvey { group_sizes: sizes.iter().map(|&(_, size)| size).collect(), paths })
    }

    /// For a level that [`WholeLevels::survey`] can read within the memory.
    fn builder(&self, kind: LevelKind, room: Room) -> LevelBuilder {
        self.host.builder(kind, room).with_groups_within(self.host.budget.whole_group())
    }
}

/// Has the reference confirm the replies to the moves that are made for one of `parents`.
fn check_children(worker: &mut Worker, parents: &[Packed], audit: &Audit) -> Result<(), Stop> {
    let parent = parents[worker.leaf.rng.below(parents.len())];
    worker.children.make(&mut worker.generator, &[parent], usize::MAX);
    let replies: u32 = worker.children.positions().iter().map(|child| child.unpack().count_legal_moves()).sum();
    audit.check(&parent, 2, replies.into())
}
