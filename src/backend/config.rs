//! The choices that decide how trees are counted.

use std::num::NonZeroUsize;
use std::sync::Arc;

use plyforge_core::backend::{Coverage, HostConfig, Sampler};

/// Which backend counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum BackendChoice {
    /// The CPU at once, joined by the hardware GPUs when the job repays their start-up
    #[default]
    Auto,
    /// The shaders on the best adapter, a software one if that is all there is
    Gpu,
    /// SIMD on the host
    Cpu,
    /// The plain generator that checks the others
    Reference,
    /// The CPU and the adapters of --adapter together, a software one if that is all there is
    Hybrid,
}

/// How much of a backend's work the reference generator recounts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum CrossCheck {
    /// A spread of it, for at most 3% of the run time
    #[default]
    Sample,
    /// All of it
    Full,
    /// None of it
    Off,
}

/// How the shaders count slider moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Kernel {
    /// Chosen by trials, for each adapter and kind of position
    #[default]
    Auto,
    /// One fill for each direction
    Fills,
    /// A table look-up for each piece
    Tables,
}

/// Where a backend says that it has met trouble and goes on. By default nobody hears it.
#[derive(Clone)]
pub struct Warn(Arc<dyn Fn(&str) + Send + Sync>);

impl Warn {
    pub fn to(listener: impl Fn(&str) + Send + Sync + 'static) -> Warn {
        Warn(Arc::new(listener))
    }

    pub fn say(&self, text: &str) {
        self.0(text);
    }
}

impl std::fmt::Debug for Warn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Warn")
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    pub backend: BackendChoice,
    /// An index, part of a name, a PCI bus id, or `all`.
    pub adapter: Option<String>,
    pub kernel: Kernel,
    pub threads: Option<NonZeroUsize>,
    /// The cap on working memory in bytes; each backend has its own default.
    pub memory: Option<u64>,
    pub scratch: Arc<super::Scratch>,
    pub merge: bool,
    pub cross_check: CrossCheck,
    pub warn: Warn,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            backend: BackendChoice::default(),
            adapter: None,
            kernel: Kernel::default(),
            threads: None,
            memory: None,
            scratch: Arc::default(),
            merge: true,
            cross_check: CrossCheck::default(),
            warn: Warn::to(|_| {}),
        }
    }
}

impl Config {
    /// Naming an adapter is asking for it.
    pub fn following_adapter(self) -> Config {
        let wants_gpu = self.backend == BackendChoice::Auto && self.adapter.is_some();
        Config { backend: if wants_gpu { BackendChoice::Gpu } else { self.backend }, ..self }
    }

    pub fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// The reference backend needs no check.
    pub fn sampler(&self) -> Sampler {
        Sampler::new(match self.cross_check {
            _ if self.backend == BackendChoice::Reference => Coverage::Off,
            CrossCheck::Off => Coverage::Off,
            CrossCheck::Sample => Coverage::Sample,
            CrossCheck::Full => Coverage::Full,
        })
    }

    pub fn host(&self) -> HostConfig {
        let disk = (!self.scratch.is_off()).then(|| self.scratch.clone() as _);
        HostConfig { threads: self.thread_count(), memory: self.host_memory(), merge: self.merge, disk }
    }

    /// The cap on the host's working memory: by default a quarter of what is free.
    pub fn host_memory(&self) -> u64 {
        self.memory.unwrap_or_else(|| super::available_memory() / 4)
    }
}
