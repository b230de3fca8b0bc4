//! How the memory cap is divided.

/// The process itself: code, stacks and buffers for input and output.
const PROCESS_BYTES: usize = 8 << 20;
/// What a thread touches of its stack and of its blocks.
const THREAD_BYTES: usize = 384 << 10;
const LEAST_WORKER_BYTES: usize = 256 << 10;
/// However small the cap. Without levels nothing is merged, and a deep count of few positions would never end.
const LEAST_LEVEL_BYTES: usize = 1 << 20;
/// So many trees always share a descent, which keeps those of a divide together.
const FEWEST_TREES: usize = 256;
/// With less, a pass over the tree that keeps a whole ply would keep next to nothing.
pub const LEAST_WHOLE_LEVEL_BYTES: usize = 2 << 20;
/// A larger draft would make a level no smaller, and would not stay in any cache.
const MOST_DRAFT_BYTES: usize = 64 << 20;
const LEAST_DRAFT_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// For the stored levels together.
    pub level_bytes: usize,
    /// For each worker's own tables.
    worker_bytes: usize,
    pub threads: usize,
}

impl Budget {
    /// The levels keep half of the memory, with fewer threads if need be: merging gains more than they do.
    pub fn new(memory: u64, threads: usize) -> Budget {
        let memory = usize::try_from(memory).unwrap_or(usize::MAX).saturating_sub(PROCESS_BYTES);
        let threads = threads.min(memory / 2 / (LEAST_WORKER_BYTES + THREAD_BYTES)).max(1);
        let worker_bytes = (memory / 4 / threads).clamp(LEAST_WORKER_BYTES, 1 << 30);
        let workers = threads.saturating_mul(worker_bytes + THREAD_BYTES);
        // The allocator does not reuse every byte that a level gives back.
        let level_bytes = (memory.saturating_sub(workers) / 16 * 15).max(LEAST_LEVEL_BYTES);
        Budget { level_bytes, worker_bytes, threads }
    }

    /// How many trees each worker can keep totals of so many `columns` for.
    pub fn trees(&self, columns: usize) -> usize {
        (self.worker_bytes / 4 / (columns * size_of::<u128>())).max(FEWEST_TREES)
    }

    /// For a group as it is stored, and again for the positions that are read from it.
    pub fn reading(&self) -> usize {
        self.worker_bytes / 8
    }

    /// For a group that must be read whole, by a worker that does nothing else.
    pub fn whole_group(&self) -> usize {
        self.worker_bytes / 2
    }

    /// For the children that are counted and never stored. They also get half of the `spare` bytes of the levels, whose
    /// earlier plies the allocator may not have given back.
    pub fn last_children(&self, spare: usize) -> usize {
        self.worker_bytes / 4 * 3 + spare / 2 / self.threads
    }

    /// For the children that go into a draft.
    pub fn children(&self) -> usize {
        self.worker_bytes / 4
    }

    /// The drafts still come when a level of `level_bytes` is full, so they must be small beside it.
    pub fn draft(&self, level_bytes: usize) -> usize {
        (self.worker_bytes / 2).min(level_bytes / self.threads / 4).clamp(LEAST_DRAFT_BYTES, MOST_DRAFT_BYTES)
    }
}
