//! An unbiased Monte Carlo estimate of a count, with its standard error.
//!
//! The first plies are merged into a start [`level`], which is cut into [`strata`]. Each stratum gets
//! independent batches of random [`walks`], and the last two plies of a walk are counted exactly.

mod level;
mod rare_lines;
mod strata;
#[cfg(test)]
mod tests;
mod walks;

use std::time::{Duration, Instant};

use plyforge_core::backend::cpu::simd::{InstructionSet, Kernels};
use plyforge_core::backend::cpu::threads_in_words;
use plyforge_core::backend::{Audit, Description, Stop, Watch};
use rayon::prelude::*;
use serde::Serialize;

use super::Ran;
use crate::backend::{BackendChoice, Config, CrossCheck};
use crate::chess::Position;
use crate::chess::random::Rng;
use crate::frontier::Packed;
use level::{Bounds, StartLevel};
use strata::Strata;
use walks::{Walker, fraction};

/// The most walks in a batch: few enough for the second-level cache.
const BATCH: u64 = 4096;
/// A short run has smaller batches, so that there are enough for their spread to be well known.
const ENOUGH_BATCHES: u64 = 256;
/// It makes do with these, if more would have too few walks for each ply to stay even.
const MIN_BATCHES: u64 = 64;
const WALKS_PER_PLY: u64 = 16;
/// More strata would each get too few batches to show a spread.
const BATCHES_PER_STRATUM: u64 = 4;
const MAX_STRATA: u64 = 1024;
/// The most positions of a start level: enough for ply 5 of the start position.
const MAX_LEVEL: usize = 2_000_000;
/// With fewer batches, or an error above this share, the batches' spread is too often far from the true one.
const FEWEST_FOR_AN_ERROR: u64 = 30;
const ROUGH: f64 = 0.05;
/// So many walks are timed to plan a run that ends by the clock.
const TRIAL_WALKS: usize = 1024;

#[derive(Clone, Copy)]
pub enum Effort {
    Time(Duration),
    /// Two or more.
    Samples(u64),
}

pub struct Request {
    pub position: Position,
    pub depth: u8,
    pub effort: Effort,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub estimate: f64,
    /// None where the spread of the samples would understate it.
    pub standard_error: Option<f64>,
    /// None are taken of a tree that is small enough to count.
    pub samples: u64,
}

impl Estimate {
    pub fn warning(&self) -> Option<&'static str> {
        let cause =
            "lines that the samples seldom meet may hold much of the count, so its error is not known; take more";
        self.standard_error.is_none().then_some(cause)
    }
}

#[derive(Serialize)]
pub struct EstimateResult {
    pub fen: String,
    pub depth: u8,
    #[serde(flatten)]
    pub estimate: Estimate,
    pub seed: u64,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct EstimateSummary {
    #[serde(flatten)]
    pub ran: Ran,
}

pub struct Estimator {
    pool: rayon::ThreadPool,
    instructions: InstructionSet,
    audit: Audit,
    memory: u64,
}

impl Estimator {
    pub fn open(config: &Config) -> Result<Estimator, Stop> {
        if !matches!(config.backend, BackendChoice::Auto | BackendChoice::Cpu) || config.adapter.is_some() {
            return Err(Stop::Usage("estimates are made on the CPU; leave out --backend and --adapter".to_owned()));
        }
        if config.cross_check == CrossCheck::Full {
            return Err(Stop::Usage("an estimate has no count to make again; use --cross-check sample".to_owned()));
        }
        let (host, audit) = (config.host(), Audit::new(config.cross_check == CrossCheck::Sample));
        Ok(Estimator { pool: host.thread_pool()?, instructions: InstructionSet::chosen()?, audit, memory: host.memory })
    }

    pub fn description(&self) -> Description {
        let device = format!("{} ({})", threads_in_words(self.pool.current_num_threads()), self.instructions.name);
        Description { backend: "cpu".to_owned(), device, software: false }
    }

    /// After an interruption it gives the estimate so far, if there is one.
    pub fn run(&self, request: &Request, watch: &Watch) -> Result<Estimate, Stop> {
        self.pool.install(|| sample(request, &*self.instructions.kernels, self.memory, watch, &self.audit))
    }
}

fn sample(
    request: &Request,
    kernels: &dyn Kernels,
    memory: u64,
    watch: &Watch,
    audit: &Audit,
) -> Result<Estimate, Stop> {
    let started = Instant::now();
    let Request { ref position, depth, effort, seed } = *request;
    let counted = |count: f64| Ok(Estimate { estimate: count, standard_error: Some(0.0), samples: 0 });
    if depth < 2 {
        return counted(if depth == 0 { 1.0 } else { position.count_legal_moves().into() });
    }

    let mut walker = Walker::new(kernels, audit);
    let root = Packed::from(position);
    // A run by the clock counts any tree that it has the time for.
    let (samples, keep, time) = match effort {
        Effort::Samples(samples) => (samples, 3, None),
        Effort::Time(time) => (samples_in(time, root, depth, &mut walker, watch)?, 2, Some(time)),
    };
    let positions = (memory / StartLevel::BYTES_PER_POSITION as u64).min(MAX_LEVEL as u64) as usize;
    let children = (samples / BATCHES_PER_STRATUM).min(positions as u64) as usize;
    let deadline = time.and_then(|time| started.checked_add(time.mul_f64(0.8)));
    let level = StartLevel::build(root, depth, Bounds { children, keep, positions, deadline }, &mut walker, watch)?;
    if level.remaining == 2 || level.length() == 0.0 {
        return counted(level.length());
    }

    let even_batches = samples / (WALKS_PER_PLY * u64::from(level.remaining));
    let batches = even_batches.clamp(MIN_BATCHES, ENOUGH_BATCHES).max(samples.div_ceil(BATCH)).min(samples);
    let strata = if batches < ENOUGH_BATCHES { 1 } else { (batches / BATCHES_PER_STRATUM).min(MAX_STRATA) };
    let size = |batch: u64| samples / batches + u64::from(batch < samples % batches);
    // The error needs these, whatever the clock says.
    let fewest = (2 * strata).max(MIN_BATCHES).min(batches);
    let is_wanted = |batch: u64| match time {
        _ if watch.is_interrupted() => false,
        Some(time) => batch < fewest || started.elapsed() < time,
        None => batch < batches,
    };
    let seed = Rng::new(seed).next_u64();
    let take = |walker: &mut Walker, batch: u64| {
        let mut rng = Rng::new(Rng::new(seed ^ batch).next_u64());
        let walks = level.walks((batch % strata) as usize, strata as usize, size(batch) as usize, fraction(&mut rng));
        let estimate = walker.estimate(walks.collect(), level.remaining, &mut rng)?;
        Ok((batch, estimate))
    };

    // Batches are added in order, so the sums do not depend on the threads.
    let (mut totals, mut taken) = (Strata::new(strata as usize), 0);
    let wave = 64 * rayon::current_num_threads() as u64;
    for first in (0..).step_by(wave as usize).take_while(|&first| is_wanted(first)) {
        let wanted = (first..first + wave).into_par_iter().filter(|&batch| is_wanted(batch));
        let results = wanted.map_init(|| Walker::new(kernels, audit), take).collect::<Result<Vec<_>, Stop>>()?;
        let before = taken;
        for (batch, estimate) in results {
            totals.add((batch % strata) as usize, estimate);
            taken += size(batch);
        }
        let done = time.map_or(taken as f64 / samples as f64, |time| started.elapsed().div_duration_f64(time));
        watch.advance(done - watch.progress().0, (taken - before) as f64);
    }
    let (estimate, standard_error) =
        totals.total().filter(|_| taken >= fewest * (samples / batches)).ok_or(Stop::Interrupted)?;
    let least = estimate * level.prospects.unseen_share(level.remaining, taken);
    let is_known = batches >= FEWEST_FOR_AN_ERROR && least < standard_error && standard_error <= ROUGH * estimate;
    Ok(Estimate { estimate, standard_error: is_known.then_some(standard_error), samples: taken })
}

/// A cautious guess at the walks that fit in `time`.
fn samples_in(time: Duration, root: Packed, depth: u8, walker: &mut Walker, watch: &Watch) -> Result<u64, Stop> {
    let level = StartLevel::build(
        root,
        depth,
        Bounds { children: 0, keep: depth, positions: 0, deadline: None },
        walker,
        watch,
    )?;
    let started = Instant::now();
    if level.length() > 0.0 {
        walker.estimate(level.walks(0, 1, TRIAL_WALKS, 0.0).collect(), depth, &mut Rng::new(0))?;
    }
    let threads = rayon::current_num_threads().min(std::thread::available_parallelism().map_or(1, usize::from));
    let walks = time.div_duration_f64(started.elapsed()) * (TRIAL_WALKS * threads) as f64;
    Ok((walks as u64).clamp(TRIAL_WALKS as u64, BATCH << 32))
}
