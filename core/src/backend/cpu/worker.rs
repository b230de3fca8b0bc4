//! The threads, and the scratch space that each keeps from one piece of work to the next.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::expander::Expander;
use super::simd::{Block, Kernels, TwoPlies};
use super::totals::Totals;
use crate::backend::{Audit, Stop};
use crate::chess::random::Rng;
use crate::frontier::{Distinct, LevelEntry, Packed};

pub struct Worker {
    /// The piece in hand.
    pub nodes: Vec<LevelEntry>,
    pub totals: Totals,
    pub leaf: Leaf,
    pub expander: Expander,
    pub memo: Memo,
    /// One for each ply that is being walked.
    pub spare_blocks: Vec<Block>,
}

#[derive(Default)]
pub struct Memo {
    pub parents: Distinct<Packed>,
    /// For each node, its number among the parents.
    pub parent_of_node: Vec<u32>,
    pub children: Distinct<Packed>,
    /// For each move, the numbers of its parent and of its child.
    pub moves: Vec<(u32, u32)>,
    /// The moves and the replies of each child.
    pub child_counts: Vec<(u32, u32)>,
    /// Plies 0 to 3 of each parent.
    pub parent_counts: Vec<[u64; 4]>,
}

/// Counts the last two plies, and offers the cross-check some of its results.
pub struct Leaf {
    pub kernels: Arc<dyn Kernels>,
    pub rng: Rng,
    children: Option<[Block; 2]>,
    counts: TwoPlies,
}

impl Leaf {
    pub fn count(&mut self, parents: &Block, audit: &Audit) -> Result<&TwoPlies, Stop> {
        self.kernels.two_plies(parents, self.children.get_or_insert_default(), &mut self.counts);
        if !parents.is_empty() && audit.is_due() {
            let index = self.rng.below(parents.len());
            audit.check(&parents.position(index), 2, self.counts.replies[index].into())?;
        }
        Ok(&self.counts)
    }
}

pub struct WorkerPool {
    pool: rayon::ThreadPool,
    workers: Vec<Mutex<Worker>>,
}

/// A worker that panicked has ended the run anyway, so poison needs no handling.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl WorkerPool {
    pub fn new(pool: rayon::ThreadPool, kernels: &Arc<dyn Kernels>) -> WorkerPool {
        let worker = |index: usize| Worker {
            nodes: Vec::new(),
            totals: Totals::default(),
            leaf: Leaf {
                kernels: kernels.clone(),
                rng: Rng::new(index as u64),
                children: None,
                counts: TwoPlies::default(),
            },
            expander: Expander::default(),
            memo: Memo::default(),
            spare_blocks: Vec::new(),
        };
        WorkerPool { workers: (0..pool.current_num_threads()).map(worker).map(Mutex::new).collect(), pool }
    }

    pub fn size(&self) -> usize {
        self.workers.len()
    }

    pub fn workers(&self) -> impl Iterator<Item = MutexGuard<'_, Worker>> {
        self.workers.iter().map(lock)
    }

    /// Shares out `tasks` in order, as workers fall idle, until `is_enough` says so.
    /// Returns how many were done: at least one, if there is one.
    pub fn share_out<T: Sync>(
        &self,
        tasks: &[T],
        is_enough: impl Fn() -> bool + Sync,
        work: impl Fn(&mut Worker, &T) -> Result<(), Stop> + Sync,
    ) -> Result<usize, Stop> {
        let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let serve = |index: usize| {
            let mut worker = lock(&self.workers[index]);
            while !failed.load(Relaxed) && (next.load(Relaxed) == 0 || !is_enough()) {
                let Some(task) = tasks.get(next.fetch_add(1, Relaxed)) else { break };
                work(&mut worker, task).inspect_err(|_| failed.store(true, Relaxed))?;
            }
            Ok::<(), Stop>(())
        };
        if tasks.len() <= 1 || self.size() == 1 {
            serve(0)?;
        } else {
            self.pool.broadcast(|thread| serve(thread.index())).into_iter().collect::<Result<(), Stop>>()?;
        }
        Ok(next.into_inner().min(tasks.len()))
    }
}
