//! Which adapters a count uses, and how much memory each gets.

use plyforge_core::backend::cpu::CpuBackend;
use plyforge_core::backend::{Backend, Stop};

use super::crew::Crew;
use super::feeder::Candidate;
use super::scout::Finder;
use crate::backend::config::{BackendChoice, Config};
use crate::backend::gpu::{Card, describe};
use crate::gpu::{self, Adapter};

/// Beside the host's levels, an adapter that uses the host's memory gets this part of a cap that the user set.
const PART_OF_CAP: u64 = 4;

/// The backend for `auto`, `hybrid` or `gpu`.
pub fn open(config: &Config) -> Result<Box<dyn Backend>, Stop> {
    let wanted = config.adapter.clone();
    let finder = match config.backend {
        BackendChoice::Gpu => return Ok(Box::new(on_adapters(gpu::choose(wanted.as_deref())?, config)?)),
        BackendChoice::Hybrid => {
            // A name that matches none of the adapters is a mistake, and not a failure to go on from.
            if wanted.is_some() && !gpu::adapters().is_empty() {
                gpu::choose(wanted.as_deref())?;
            }
            finder(config, move || gpu::choose(wanted.as_deref()))
        }
        _ if gpu::may_have_hardware() => finder(config, || Ok(gpu::choose(Some("all")).unwrap_or_default())),
        _ => {
            log::info!("the system has no device node of a GPU, so the CPU counts alone");
            return Ok(Box::new(CpuBackend::open(&config.host())?));
        }
    };
    Ok(Box::new(Crew::new(config, finder)?))
}

/// For adapters that are known already.
pub fn on_adapters(adapters: Vec<Adapter>, config: &Config) -> Result<Crew, Stop> {
    let expected = adapters.iter().map(|adapter| describe(&adapter.identity)).collect();
    let mut crew = Crew::new(config, finder(config, || Ok(adapters)))?;
    crew.expected = expected;
    Ok(crew)
}

fn finder(config: &Config, find: impl FnOnce() -> Result<Vec<Adapter>, Stop> + Send + 'static) -> Finder {
    let config = config.clone();
    Box::new(move || {
        let mut adapters = find()?;
        let is_unsuited = |it: &mut Adapter| config.backend == BackendChoice::Auto && !it.identity.suits_auto();
        for Adapter { identity, .. } in adapters.extract_if(.., is_unsuited) {
            log::info!("passing over {identity}: it is software, claims no conformance, or has only FXC");
        }
        let on_host = adapters.iter().filter(|adapter| adapter.identity.uses_host_memory()).count() as u64;
        let part = if config.memory.is_some() && config.backend != BackendChoice::Gpu { PART_OF_CAP } else { 1 };
        let candidate = |adapter: Adapter| {
            let divisor = if adapter.identity.uses_host_memory() { on_host * part } else { 1 };
            let (memory, kernel) =
                (adapter.working_memory(config.memory, config.host_memory()) / divisor, config.kernel);
            log::info!("opening {} under {}, with {} MiB", adapter.identity, adapter.identity.api, memory >> 20);
            Candidate::new(describe(&adapter.identity), move |backoff| Card::open(&adapter, kernel, memory, backoff))
        };
        Ok(adapters.into_iter().map(candidate).collect())
    })
}
