//! One pass of all threads over a level: making the next one, or finishing its positions.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::budget::Budget;
use super::worker::{Worker, WorkerPool, lock};
use crate::backend::{Root, Stop, Watch};
use crate::frontier::{Disk, Level, LevelBuilder, LevelKind, Parcel, ParcelQueue, Paths, Room, WeightedPositions};

/// A parcel should fill the vectors, and leave the queue's lock idle, and yet be done in a moment.
const PARCEL_SIZES: (usize, usize) = (128, 2048);
/// Fewer positions are expanded or stored sooner than threads are woken.
const FEW_PARENTS: u64 = 256;
const ROOTS_AT_ONCE: usize = 4096;
/// What the children of a position may take of a level, if few of their sides are known.
const BYTES_PER_PARENT: usize = 4096;

/// What is done with the last level that is stored.
pub trait LastPlies: Sync {
    /// The most positions in a parcel, when each thread has `per_thread` of them to finish. Cutting a
    /// group loses transpositions, so only one that would keep a thread busy alone is cut.
    fn parcel_limit(&self, per_thread: usize) -> usize {
        per_thread / 2
    }

    /// Finishes `batch`, and returns how many nodes of the last ply that stood for.
    fn finish(&self, worker: &mut Worker, batch: &WeightedPositions, remaining: u8) -> Result<f64, Stop>;
}

/// The host's threads, memory and disk.
pub struct Host {
    pub pool: WorkerPool,
    pub budget: Budget,
    pub disk: Option<Arc<dyn Disk>>,
    /// Seconds by stage.
    pub stages: Mutex<BTreeMap<String, f64>>,
}

/// Where a pass reports to: all of its level is `fraction` of the watch's step.
#[derive(Clone, Copy)]
pub struct Meter<'a> {
    pub watch: &'a Watch,
    pub fraction: f64,
}

impl Host {
    pub fn room(&self) -> Room {
        Room { memory: self.budget.level_bytes, disk: self.disk.as_ref().map_or(0, |disk| disk.limit()) }
    }

    pub fn builder(&self, kind: LevelKind, room: Room) -> LevelBuilder {
        LevelBuilder::new(kind, room, self.disk.clone())
    }

    pub fn queue(&self, level: impl Into<Arc<Level>>) -> ParcelQueue {
        ParcelQueue::new(level.into(), self.budget.reading())
    }

    /// Adds all the roots of `trees` to `level`, whether they fit or not.
    pub fn store_roots(&self, trees: &[&[Root]], level: &LevelBuilder, watch: &Watch) -> Result<(), Stop> {
        let numbered = (0..).zip(trees);
        let tasks: Vec<(u32, &[Root])> =
            numbered.flat_map(|(index, tree)| tree.chunks(ROOTS_AT_ONCE).map(move |roots| (index, roots))).collect();
        let is_small = tasks.iter().map(|(_, roots)| roots.len()).sum::<usize>() <= ROOTS_AT_ONCE;
        let (next, memory) = (AtomicUsize::new(0), self.budget.draft(level.room().memory));
        self.drafting(is_small, level, |worker| {
            watch.check()?;
            let Some(&(tree, roots)) = tasks.get(next.fetch_add(1, Relaxed)) else { return Ok(false) };
            let paths = |index: usize| [Paths { tree, count: roots[index].weight }];
            worker.draft.add(level, roots.len(), |index| roots[index].position, paths, memory)?;
            Ok(true)
        })
    }

    /// Adds the children of `parents` to `level`, until none are left or it is full. Each parent that
    /// is taken goes to `visit` too.
    pub fn expand(
        &self,
        parents: &ParcelQueue,
        level: &LevelBuilder,
        meter: Meter,
        visit: &(dyn Fn(&mut Worker, &WeightedPositions) -> Result<(), Stop> + Sync),
    ) -> Result<(), Stop> {
        let (table, draft) = (self.budget.children(), self.budget.draft(level.room().memory));
        self.fill(parents, level, meter, &|worker, batch| {
            let mut first = 0;
            while first < batch.positions().len() {
                let made = worker.children.make(&mut worker.generator, &batch.positions()[first..], table);
                worker.draft.add_children(level, &worker.children, (batch, first..first + made), draft)?;
                first += made;
            }
            visit(worker, batch)
        })
    }

    /// The same, with `add` to put what comes of some parents into the worker's draft.
    pub fn fill(
        &self,
        parents: &ParcelQueue,
        level: &LevelBuilder,
        meter: Meter,
        add: &(dyn Fn(&mut Worker, &WeightedPositions) -> Result<(), Stop> + Sync),
    ) -> Result<(), Stop> {
        // A parcel is expanded whole, so it must be small beside the level's room.
        let fitting = (level.room().memory / self.pool.size() / BYTES_PER_PARENT).max(8);
        let most = (self.per_thread(parents) / 2).max(PARCEL_SIZES.0).min(fitting);
        self.drafting(parents.left() <= FEW_PARENTS, level, |worker| {
            if level.is_full() {
                return Ok(false);
            }
            self.work_on_a_parcel(worker, parents, most, meter, |worker, batch| add(worker, batch).map(|()| 0.0))
        })
    }

    /// Takes parcels, which are `remaining` plies from the end, until none are left.
    pub fn finish(&self, parcels: &ParcelQueue, remaining: u8, last: &dyn LastPlies, meter: Meter) -> Result<(), Stop> {
        let most = last.parcel_limit(self.per_thread(parcels));
        self.timed("last plies", parcels.left() <= 1, |worker| {
            self.work_on_a_parcel(worker, parcels, most, meter, |worker, batch| last.finish(worker, batch, remaining))
        })
    }

    /// Finishes the roots of `trees` as they are: where none could merge, storing them only costs time.
    pub fn finish_roots(&self, trees: &[&[Root]], depth: u8, last: &dyn LastPlies, meter: Meter) -> Result<(), Stop> {
        let numbered = (0..).zip(trees).flat_map(|(index, tree)| tree.iter().map(move |root| (index, root)));
        let roots: Vec<(u32, &Root)> = numbered.collect();
        let size = (roots.len() / self.pool.size() / 4).clamp(PARCEL_SIZES.0 / 4, PARCEL_SIZES.0);
        let tasks = Mutex::new(roots.chunks(size));
        self.timed("last plies", roots.len() <= size, |worker| {
            meter.watch.check()?;
            let Some(task) = lock(&tasks).next() else { return Ok(false) };
            let mut batch = std::mem::take(&mut worker.batch);
            batch.clear();
            for &(tree, root) in task {
                batch.add_paths(Paths { tree, count: root.weight })?;
                batch.push(root.position);
            }
            let nodes = last.finish(worker, &batch, depth)?;
            meter.watch.advance(meter.fraction * task.len() as f64 / roots.len() as f64, nodes);
            worker.batch = batch;
            Ok(true)
        })
    }

    /// Reads `parcel` into the worker's buffer, a batch at a time.
    pub fn read(
        &self,
        worker: &mut Worker,
        parcel: &Parcel,
        mut visit: impl FnMut(&mut Worker, &WeightedPositions) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut buffer = std::mem::take(&mut worker.batch);
        let outcome = parcel.read(&mut buffer, self.budget.reading(), |batch| visit(worker, batch));
        worker.batch = buffer;
        outcome
    }

    /// Parcels shrink toward the end, so that all threads end together.
    pub fn take(&self, parcels: &ParcelQueue, most: usize) -> Result<Option<Parcel>, Stop> {
        let size = (parcels.left() / self.pool.size() as u64 / 4).clamp(PARCEL_SIZES.0 as u64, PARCEL_SIZES.1 as u64);
        Ok(parcels.take(size as usize, most)?)
    }

    /// False if there was none left. `work` returns its nodes, for the rate.
    fn work_on_a_parcel(
        &self,
        worker: &mut Worker,
        parcels: &ParcelQueue,
        most: usize,
        meter: Meter,
        work: impl Fn(&mut Worker, &WeightedPositions) -> Result<f64, Stop>,
    ) -> Result<bool, Stop> {
        let Some(parcel) = self.take(parcels, most)? else { return Ok(false) };
        let mut nodes = 0.0;
        self.read(worker, &parcel, |worker, batch| {
            meter.watch.check()?;
            work(worker, batch).map(|more| nodes += more)
        })?;
        meter.watch.advance(meter.fraction * parcel.size() as f64 / parcels.total() as f64, nodes);
        Ok(true)
    }

    /// Repeats `step`, which adds to the workers' drafts, and stores what is in those at the end.
    fn drafting(
        &self,
        is_small: bool,
        level: &LevelBuilder,
        step: impl Fn(&mut Worker) -> Result<bool, Stop> + Sync,
    ) -> Result<(), Stop> {
        let free_tables = || self.pool.workers().for_each(|mut worker| worker.free_tables());
        free_tables();
        let outcome = self.timed("expand", is_small, |worker| {
            let goes_on = step(worker)?;
            if !goes_on {
                worker.draft.store(level);
            }
            Ok(goes_on)
        });
        free_tables();
        outcome
    }

    fn per_thread(&self, parcels: &ParcelQueue) -> usize {
        usize::try_from(parcels.expected()).unwrap_or(usize::MAX).div_ceil(self.pool.size())
    }

    fn timed(
        &self,
        stage: &str,
        is_small: bool,
        step: impl Fn(&mut Worker) -> Result<bool, Stop> + Sync,
    ) -> Result<(), Stop> {
        let started = Instant::now();
        let outcome = self.pool.repeat(is_small, step);
        *lock(&self.stages).entry(stage.to_owned()).or_default() += started.elapsed().as_secs_f64();
        outcome
    }
}
