//! How the memory cap is shared out.

/// The process itself: code, stacks and buffers for input and output.
const PROCESS_BYTES: usize = 8 << 20;

/// A worker's tables take about this much for each child that it merges at once.
const SCRATCH_BYTES_PER_CHILD: usize = 400;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// For the stored levels together.
    pub level_bytes: usize,
    /// The most children that one worker merges at once.
    pub children: usize,
}

impl Budget {
    /// However little memory is allowed, the work goes on in small pieces.
    pub fn new(memory: u64, threads: usize) -> Budget {
        let memory = usize::try_from(memory).unwrap_or(usize::MAX).saturating_sub(PROCESS_BYTES);
        let children = (memory / 4 / threads / SCRATCH_BYTES_PER_CHILD).clamp(1 << 9, 1 << 17);
        let scratch = threads * (children * SCRATCH_BYTES_PER_CHILD + 4 * super::simd::Block::BYTES);
        // The allocator does not reuse every byte that a level gives back.
        Budget { level_bytes: memory.saturating_sub(scratch) / 16 * 15, children }
    }

    /// The most nodes in one piece of a level.
    pub fn piece(&self) -> usize {
        self.children / 2
    }

    /// A budget with fewer bytes for levels, and the bytes that this frees.
    pub fn split_levels(self) -> (Budget, usize) {
        let kept = self.level_bytes / 5;
        (Budget { level_bytes: kept, ..self }, self.level_bytes - kept)
    }
}
