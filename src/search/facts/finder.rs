//! Facts in batches, on the chosen backend and under the cross-check.

use plyforge_core::backend::cpu::threads_in_words;
use plyforge_core::backend::{Coverage, Description, Sample, Sampler, Stop};
use rayon::prelude::*;

use super::bitboards::Facts;
use super::plain;
use crate::backend::{BackendChoice, Config};
use crate::chess::Position;

/// The sampler is offered one position in this many, which is about 1% of the time of a run.
const SAMPLE_STRIDE: usize = 512;

enum Method {
    Bitboards,
    Reference,
    #[cfg(feature = "gpu")]
    Shaders(Box<super::gpu::Kernel>),
}

pub struct Finder {
    method: Method,
    sampler: Sampler,
    pool: rayon::ThreadPool,
}

impl Finder {
    /// `auto` and `hybrid` take the CPU: finding a position's facts costs less than sending it to a device.
    pub fn open(config: &Config) -> Result<Finder, Stop> {
        let method = match config.backend {
            BackendChoice::Auto | BackendChoice::Hybrid | BackendChoice::Cpu => Method::Bitboards,
            BackendChoice::Reference => Method::Reference,
            #[cfg(feature = "gpu")]
            BackendChoice::Gpu => {
                Method::Shaders(Box::new(super::gpu::Kernel::open(crate::backend::gpu::best_adapter(config)?, config)?))
            }
            #[cfg(not(feature = "gpu"))]
            BackendChoice::Gpu => return Err(crate::backend::no_gpu_build()),
        };
        Ok(Finder { method, sampler: config.sampler(), pool: config.host().thread_pool()? })
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    pub fn description(&self) -> Description {
        let backend = match &self.method {
            Method::Bitboards => "cpu",
            Method::Reference => "reference",
            #[cfg(feature = "gpu")]
            Method::Shaders(kernel) => return kernel.description.clone(),
        };
        Description { backend: backend.to_owned(), device: threads_in_words(self.threads()), software: false }
    }

    pub fn facts(&self, positions: &[Position]) -> Result<Vec<Facts>, Stop> {
        let facts: Vec<Facts> = match &self.method {
            Method::Bitboards => positions.iter().map(Facts::of).collect(),
            Method::Reference => return Ok(self.pool.install(|| positions.par_iter().map(plain::facts).collect())),
            #[cfg(feature = "gpu")]
            Method::Shaders(kernel) => kernel.facts(positions)?,
        };
        self.check(positions, &facts).map(|()| facts)
    }

    pub(super) fn check(&self, positions: &[Position], facts: &[Facts]) -> Result<(), Stop> {
        let backend = &self.description().backend;
        let compare = |(position, found): (&Position, &Facts)| {
            let sample = Sample { position, what: &"the facts", backend, checker: "reference" };
            self.sampler.compare(sample, *found, || Ok(plain::facts(position)), |facts| format!("{facts:?}"))
        };
        if self.sampler.coverage == Coverage::Full {
            return self.pool.install(|| positions.par_iter().zip(facts).try_for_each(compare));
        }
        positions.iter().zip(facts).step_by(SAMPLE_STRIDE).take_while(|_| self.sampler.is_due()).try_for_each(compare)
    }
}
