//! Measuring an adapter: the methods that trials choose, and a benchmark beside the CPU.

use std::num::NonZeroU16;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use plyforge_core::backend::{Stop, Watch};

use super::measurements::{ChosenMethod, Measurements};
use crate::backend::gpu::{Card, best_adapter};
use crate::backend::trial::Trial;
use crate::backend::{Config, Kernel, Warn};
use crate::chess::CastlingMode;
use crate::jobs::bench::{Request, SavedRun, Series, Size};
use crate::notation::fen;

/// Each hardware GPU once, or the software adapters if there is none. Only an interrupt is an error.
pub fn all(size: Option<Size>, is_sound: impl Fn(usize) -> bool, watch: &Watch) -> Result<Vec<Measurements>, Stop> {
    let cards = crate::gpu::choose_indices(Some("all")).unwrap_or_default();
    cards.into_iter().filter(|&index| is_sound(index)).map(|index| one(index, size, watch)).collect()
}

fn one(index: usize, size: Option<Size>, watch: &Watch) -> Result<Measurements, Stop> {
    let troubles = Arc::new(Mutex::new(Vec::new()));
    let heard = troubles.clone();
    let warn = Warn::to(move |text| heard.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_owned()));
    let config = Config { adapter: Some(index.to_string()), warn: warn.clone(), ..Config::default() };
    let mut found = Measurements { index, methods: Vec::new(), bench: None, troubles: Vec::new() };
    if let Err(stop) = try_methods(&config, &mut found, watch).and_then(|()| bench(config, size, &mut found, watch)) {
        watch.check()?;
        warn.say(&stop.to_string());
    }
    found.troubles = std::mem::take(&mut troubles.lock().unwrap_or_else(PoisonError::into_inner));
    Ok(found)
}

fn try_methods(config: &Config, found: &mut Measurements, watch: &Watch) -> Result<(), Stop> {
    let adapter = best_adapter(config)?;
    let memory = adapter.working_memory(None, config.host_memory());
    let mut card = Card::open(&adapter, config.kernel, memory, 0)?;
    for position in ["startpos", "position3"] {
        let Ok((root, _)) = fen::parse(position, CastlingMode::Standard) else { continue };
        let measured = card.tune(&Trial::below(&root), watch)?;
        found.methods.push(ChosenMethod {
            position,
            kernel: if measured.method.by_tables { "tables" } else { "fills" },
            workgroup_size: measured.method.workgroup_size,
            list_in_workgroup: measured.method.list_in_workgroup,
            nodes_per_second: measured.nodes_per_second,
        });
    }
    Ok(())
}

fn bench(config: Config, size: Option<Size>, found: &mut Measurements, watch: &Watch) -> Result<(), Stop> {
    let request = Request {
        config,
        kernels: vec![Kernel::Fills, Kernel::Tables],
        with_hybrid: true,
        peers: Vec::new(),
        peer_timeout: Duration::ZERO,
        size,
        only: Vec::new(),
        runs: NonZeroU16::MIN,
        shows_stages: true,
        baseline: SavedRun::default(),
    };
    let mut series = Series::open(&request, watch)?;
    let mut measure = || {
        series.scale(watch)?;
        while series.step(watch)?.is_some() {}
        Ok(())
    };
    let ending = measure();
    found.bench = Some(series.into_summary());
    ending
}
