//! What a count may use of the host.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::Stop;
use crate::frontier::Disk;

#[derive(Clone, Debug)]
pub struct HostConfig {
    pub threads: usize,
    /// The cap on working memory, in bytes.
    pub memory: u64,
    /// Whether transpositions are merged.
    pub merge: bool,
    /// For the levels that do not fit in `memory`.
    pub disk: Option<Arc<dyn Disk>>,
}

impl Default for HostConfig {
    fn default() -> HostConfig {
        HostConfig {
            threads: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            memory: 1 << 30,
            merge: true,
            disk: None,
        }
    }
}

impl HostConfig {
    pub fn thread_pool(&self) -> Result<rayon::ThreadPool, Stop> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).stack_size(8 << 20).build();
        pool.map_err(|error| Stop::Usage(format!("cannot start {} threads ({error}); lower --threads", self.threads)))
    }
}
