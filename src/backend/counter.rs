//! What jobs count with: the chosen backend, under the cross-check.

use super::plain::ReferenceBackend;
use super::{
    Audit, Backend, BackendChoice, Config, Counts, CrossCheck, Description, Profile, Stats, Stop, Tree, Watch,
};

pub struct Counter {
    backend: Box<dyn Backend>,
    audit: Audit,
}

impl Counter {
    pub fn open(config: &Config) -> Result<Counter, Stop> {
        let backend: Box<dyn Backend> = match config.backend {
            #[cfg(feature = "gpu")]
            BackendChoice::Gpu => super::gpu::open(config)?,
            _ => Box::new(ReferenceBackend::open(config)?),
        };
        Ok(Counter { backend, audit: Audit::new(config.cross_check == CrossCheck::Sample) })
    }

    /// The nodes at every ply of each tree.
    pub fn count(&mut self, trees: &[Tree], watch: &Watch) -> Result<Vec<Counts>, Stop> {
        self.backend.count(trees, watch, &self.audit)
    }

    /// The kinds of move at the last ply of `tree`.
    pub fn stats(&mut self, tree: &Tree, watch: &Watch) -> Result<Stats, Stop> {
        self.backend.stats(tree, watch, &self.audit)
    }

    /// What has done the counting so far.
    pub fn description(&self) -> Description {
        self.backend.description()
    }

    pub fn profile(&self) -> Profile {
        self.backend.profile()
    }

    pub fn audit(&self) -> &Audit {
        &self.audit
    }
}
