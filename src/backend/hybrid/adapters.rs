//! Which adapters a count uses, and opening them for the scheduler.

use std::time::{Duration, Instant};

use super::one_adapter::OneAdapter;
use super::scheduler::Scheduler;
use super::takers::{Finder, Opener};
use crate::backend::config::{BackendChoice, Config};
use crate::backend::cpu::CpuBackend;
use crate::backend::gpu::{GpuBackend, retries};
use crate::backend::{Backend, Stop};
use crate::gpu::{self, Adapter, Retries};

/// Sparse positions merge so well that work which looks long may be over by now, and then no driver is loaded.
const PAUSE_BEFORE_LOOKING: Duration = Duration::from_millis(20);
/// Beside the host's levels, an adapter that shares the host's memory gets this part of the cap.
const PART_OF_HOST_MEMORY: u64 = 4;

/// The backend for `auto`, `hybrid` or `gpu`.
pub fn open(config: &Config) -> Result<Box<dyn Backend>, Stop> {
    let (started, wanted) = (Instant::now(), config.adapter.clone());
    let host = || CpuBackend::open(&config.host()).map(Box::new);
    let finder = match config.backend {
        BackendChoice::Gpu => return on_adapters(gpu::choose(wanted.as_deref())?, config, started),
        BackendChoice::Hybrid => {
            // A name that matches none of the adapters is a mistake, and not a failure to go on from.
            if wanted.is_some() && !gpu::adapters().is_empty() {
                gpu::choose(wanted.as_deref())?;
            }
            finder(config, move || gpu::choose(wanted.as_deref()))
        }
        _ if gpu::may_have_hardware() => finder(config, || Ok(gpu::choose(Some("all")).unwrap_or_default())),
        _ => return Ok(host()?),
    };
    Ok(Box::new(Scheduler::new(host()?, finder, config)))
}

/// For devices that count beside the host.
pub fn finder(config: &Config, find: impl FnOnce() -> Result<Vec<Adapter>, Stop> + Send + 'static) -> Finder {
    let config = config.clone();
    Box::new(move |shutdown| {
        let is_asked = config.backend != BackendChoice::Auto;
        std::thread::sleep(if is_asked { Duration::ZERO } else { PAUSE_BEFORE_LOOKING });
        shutdown.check()?;
        let mut adapters = find()?;
        adapters.retain(|Adapter { identity, .. }| is_asked || identity.suits_auto());
        let open_later = |(adapter, memory): (Adapter, u64)| {
            let config = config.clone();
            opener(config.clone(), move || GpuBackend::open(adapter, &config, memory, Retries::Never, Instant::now()))
        };
        Ok(with_memory(adapters, &config, PART_OF_HOST_MEMORY).map(open_later).collect())
    })
}

/// For `--backend gpu`, under which every adapter must open.
pub fn on_adapters(adapters: Vec<Adapter>, config: &Config, started: Instant) -> Result<Box<dyn Backend>, Stop> {
    let open = |(adapter, memory)| GpuBackend::open(adapter, config, memory, retries(config), started);
    let mut backends: Vec<GpuBackend> = with_memory(adapters, config, 1).map(open).collect::<Result<_, _>>()?;
    if backends.len() == 1 {
        return Ok(Box::new(OneAdapter::new(backends.swap_remove(0), config)));
    }
    let descriptions = backends.iter().map(Backend::description).collect();
    let openers = backends.into_iter().map(|backend| opener(config.clone(), || Ok(backend))).collect();
    let mut scheduler = Scheduler::new(Box::new(CpuBackend::open(&config.host())?), Box::new(|_| Ok(openers)), config);
    scheduler.expected = descriptions;
    Ok(Box::new(scheduler))
}

/// Adapters that share the host's memory share one `part` of it.
fn with_memory(adapters: Vec<Adapter>, config: &Config, part: u64) -> impl Iterator<Item = (Adapter, u64)> + use<> {
    let sharers = adapters.iter().filter(|adapter| adapter.identity.uses_host_memory()).count() as u64;
    let (cap, of_host) = (config.memory, config.host_memory());
    adapters.into_iter().map(move |adapter| {
        let memory = adapter.working_memory(cap, of_host);
        let divisor = if adapter.identity.uses_host_memory() { sharers * part } else { 1 };
        (adapter, memory / divisor)
    })
}

fn opener(config: Config, open: impl FnOnce() -> Result<GpuBackend, Stop> + Send + 'static) -> Opener {
    Box::new(move |trial, shutdown| {
        let mut backend = open()?;
        shutdown.check()?;
        let speed = backend.warm_up(trial, shutdown)? / trial.host_rate(&config, shutdown)?;
        Ok((Box::new(backend), speed))
    })
}
