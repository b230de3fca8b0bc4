//! The threads, and the scratch space that each keeps from one parcel to the next.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::leaf::{GroupCounts, Leaf};
use super::simd::{Block, FILL, Kernels, TwoPlyKinds};
use super::totals::{PlyCounts, Totals};
use crate::backend::Stop;
use crate::frontier::{ChildMaker, Children, Draft, Families, Packed, SideSet, WeightedPositions};

pub struct Worker {
    /// The positions in hand.
    pub batch: WeightedPositions,
    pub totals: Totals,
    pub leaf: Leaf,
    pub generator: BlockGenerator,
    pub children: Children,
    pub draft: Draft,
    pub families: Families,
    pub counts: GroupCounts<PlyCounts>,
    pub kinds: GroupCounts<TwoPlyKinds>,
    pub sides_seen: SideSet,
}

impl Worker {
    /// Gives the memory of its tables back, for those of another stage.
    pub fn free_tables(&mut self) {
        (self.children, self.draft, self.families, self.counts, self.kinds) = Default::default();
    }
}

/// Makes moves with the kernels.
pub struct BlockGenerator {
    pub kernels: Arc<dyn Kernels>,
    /// Blocks to lend; a walk takes one for each ply.
    pub spare: Vec<Block>,
}

impl ChildMaker for BlockGenerator {
    fn add_children(&mut self, parents: &[Packed], first: usize, children: &mut Children) {
        let (mut block, mut made) = (self.spare.pop().unwrap_or_default(), self.spare.pop().unwrap_or_default());
        for (first, parents) in (first..).step_by(FILL).zip(parents.chunks(FILL)) {
            block.fill(parents.iter().copied());
            let mut next = 0;
            while next < block.len() {
                next = self.kernels.expand(&block, next, &mut made);
                self.kernels.merge(&made, first, children);
            }
        }
        self.spare.extend([made, block]);
    }
}

pub struct WorkerPool {
    threads: rayon::ThreadPool,
    workers: Vec<Mutex<Worker>>,
}

/// A worker that panicked has ended the run anyway, so poison needs no handling.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl WorkerPool {
    pub fn new(threads: rayon::ThreadPool, kernels: &Arc<dyn Kernels>) -> WorkerPool {
        let worker = |index: usize| Worker {
            batch: WeightedPositions::default(),
            totals: Totals::default(),
            leaf: Leaf::new(kernels.clone(), index as u64),
            generator: BlockGenerator { kernels: kernels.clone(), spare: Vec::new() },
            children: Children::default(),
            draft: Draft::default(),
            families: Families::default(),
            counts: GroupCounts::default(),
            kinds: GroupCounts::default(),
            sides_seen: SideSet::default(),
        };
        WorkerPool { workers: (0..threads.current_num_threads()).map(worker).map(Mutex::new).collect(), threads }
    }

    pub fn size(&self) -> usize {
        self.workers.len()
    }

    pub fn workers(&self) -> impl Iterator<Item = MutexGuard<'_, Worker>> {
        self.workers.iter().map(lock)
    }

    pub fn first_worker(&self) -> MutexGuard<'_, Worker> {
        lock(&self.workers[0])
    }

    /// Has each worker repeat `step` until it returns false, or until any of them fails. Work that
    /// `is_small` is not worth waking the threads for.
    pub fn repeat(&self, is_small: bool, step: impl Fn(&mut Worker) -> Result<bool, Stop> + Sync) -> Result<(), Stop> {
        let has_failed = AtomicBool::new(false);
        let serve = |index: usize| {
            let mut worker = lock(&self.workers[index]);
            let mut goes_on = true;
            while goes_on && !has_failed.load(Relaxed) {
                goes_on = step(&mut worker).inspect_err(|_| has_failed.store(true, Relaxed))?;
            }
            Ok(())
        };
        if is_small || self.size() == 1 {
            return serve(0);
        }
        self.threads.broadcast(|thread| serve(thread.index())).into_iter().collect()
    }
}
