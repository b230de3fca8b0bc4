//! Timing one of our backends.

use std::time::Instant;

use plyforge_core::backend::{Profile, Stop, Tree, Watch};

use super::Contender;
use super::results::Lap;
use super::runner::Runner;
use super::workload::{Size, Work};
use crate::backend::{BackendChoice, Config, Counter};
use crate::diagnosis::Trouble;

pub struct Own {
    contender: Contender,
    /// Its `merge` is that of the open counter.
    config: Config,
    counter: Option<Counter>,
}

impl Own {
    /// Opens the backend once, to time that and to learn what it is.
    pub fn open(name: String, config: Config) -> Result<Own, Stop> {
        let started = Instant::now();
        let mut counter = Counter::open(&config)?;
        if uses_shaders(&config) {
            // Its adapters open with its first count.
            counter.count(&trees(&Work::trivial(config.merge)), &Watch::default())?;
        }
        let startup_seconds = (started.elapsed().as_secs_f64() - counter.profile().compile_seconds).max(0.0);
        let (on, driver) = (counter.description(), driver(&config));
        Ok(Own {
            contender: Contender {
                name,
                on,
                driver,
                threads: Some(config.thread_count()),
                startup_seconds,
                compile_seconds: 0.0,
            },
            config,
            counter: None,
        })
    }

    /// A counter for `work` that has counted something like it, so that its shaders are ready.
    fn warm_counter(&mut self, work: &Work, watch: &Watch) -> Result<Counter, Stop> {
        if let Some(counter) = self.counter.take().filter(|_| self.config.merge == work.merged) {
            return Ok(counter);
        }
        self.config.merge = work.merged;
        let mut counter = Counter::open(&self.config)?;
        if uses_shaders(&self.config) {
            counter.count(&trees(&Work::new((work.subject, work.merged), Size::Tiny)), &watch.muted())?;
        }
        Ok(counter)
    }
}

impl Runner for Own {
    fn contender(&self) -> &Contender {
        &self.contender
    }

    fn can(&self, merged: bool) -> bool {
        !merged || self.config.backend != BackendChoice::Reference
    }

    fn run(&mut self, work: &Work, watch: &Watch) -> Result<Lap, Trouble> {
        let (mut counter, trees) = (self.warm_counter(work, watch)?, trees(work));
        let (before, started) = (counter.profile(), Instant::now());
        let counts = counter.count(&trees, watch)?;
        let (elapsed, after) = (started.elapsed().as_secs_f64(), counter.profile());
        self.contender.compile_seconds = self.contender.compile_seconds.max(after.compile_seconds);
        self.contender.on = counter.description();
        self.counter = Some(counter);

        let profile = spent(&before, after);
        let seconds = Some(elapsed - profile.startup_seconds - profile.compile_seconds).filter(|&rest| rest > 0.0);
        let nodes = counts.iter().map(|by_ply| by_ply[usize::from(work.depth)]).collect();
        Ok(Lap { seconds: seconds.unwrap_or(elapsed), nodes, profile: Some(profile) })
    }

    fn rest(&mut self) {
        self.counter = None;
    }
}

fn uses_shaders(config: &Config) -> bool {
    matches!(config.backend, BackendChoice::Gpu | BackendChoice::Hybrid)
}

fn trees(work: &Work) -> Vec<Tree> {
    work.records.iter().map(|(position, _)| Tree::of(position, work.depth)).collect()
}

fn spent(before: &Profile, mut after: Profile) -> Profile {
    after.stages.iter_mut().for_each(|(stage, seconds)| *seconds -= before.stages.get(stage).unwrap_or(&0.0));
    after.stages.retain(|_, seconds| *seconds > 0.0);
    Profile {
        startup_seconds: after.startup_seconds - before.startup_seconds,
        compile_seconds: after.compile_seconds - before.compile_seconds,
        host_seconds: after.host_seconds - before.host_seconds,
        device_seconds: after.device_seconds.map(|busy| busy - before.device_seconds.unwrap_or(0.0)),
        stages: after.stages,
    }
}

#[cfg(feature = "gpu")]
fn driver(config: &Config) -> Option<String> {
    uses_shaders(config).then_some(())?;
    let adapters = crate::gpu::choose(config.adapter.as_deref()).ok()?;
    let mut drivers: Vec<String> =
        adapters.iter().map(|it| format!("{}, {}", it.identity.driver, it.identity.api)).collect();
    drivers.dedup();
    Some(drivers.join(" + "))
}

#[cfg(not(feature = "gpu"))]
fn driver(_: &Config) -> Option<String> {
    None
}
