//! Choosing a backend and its limits.

use std::num::NonZeroUsize;

use crate::backend::{BackendChoice, Config, CrossCheck};

/// How a [`Counter`](super::Counter) counts. The defaults are those of the command line.
///
/// ```
/// use plyforge::{Backend, Counter, CrossCheck, Options};
///
/// let options = Options::default().backend(Backend::Cpu).threads(1).cross_check(CrossCheck::Full);
/// assert_eq!(Counter::new(&options)?.perft(&"position3".parse()?, 3)?, 2812);
/// # Ok::<(), plyforge::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options(pub(super) Config);

impl Options {
    /// What does the counting.
    pub fn backend(self, backend: BackendChoice) -> Options {
        Options(Config { backend, ..self.0 })
    }

    /// The GPU to use: an index, part of its name, a PCI bus id, or `all`. Naming one
    /// turns [`Auto`](BackendChoice::Auto) into [`Gpu`](BackendChoice::Gpu).
    pub fn adapter(self, adapter: &str) -> Options {
        Options(Config { adapter: Some(adapter.to_owned()), ..self.0 })
    }

    /// The number of host threads; 0 means one for each core.
    pub fn threads(self, threads: usize) -> Options {
        Options(Config { threads: NonZeroUsize::new(threads), ..self.0 })
    }

    /// The cap on working memory. A small cap costs time, and never changes a count.
    pub fn memory(self, bytes: u64) -> Options {
        Options(Config { memory: Some(bytes), ..self.0 })
    }

    /// Whether transpositions are merged.
    pub fn merge(self, merge: bool) -> Options {
        Options(Config { merge, ..self.0 })
    }

    /// How much of the work the reference generator recounts.
    pub fn cross_check(self, cross_check: CrossCheck) -> Options {
        Options(Config { cross_check, ..self.0 })
    }
}
