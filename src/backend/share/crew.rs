//! The host and its devices as one backend.

use std::sync::Arc;
use std::time::{Duration, Instant};

use plyforge_core::backend::cpu::{CpuBackend, Outlook};
use plyforge_core::backend::{Audit, Backend, Counts, Description, HostConfig, Profile, Query, Stop, Watch};

use super::roster::{Current, Presence, Roster};
use super::run::{SharedQuery, TICK};
use super::scout::{self, Finder, SECONDS_WORTH_OPENING};
use crate::backend::config::Config;
use crate::backend::device::Order;
use crate::backend::trial::Trial;

const LONGEST_WAIT_TO_OPEN: Duration = Duration::from_secs(120);
/// At the end, how long an interrupted device may take to answer, and one that is still compiling. A process that
/// exits while a thread is in a driver's compiler may crash.
const PATIENCE_WHEN_COUNTING: Duration = Duration::from_secs(3);
const PATIENCE_WHEN_OPENING: Duration = Duration::from_secs(20);

/// The host and the devices that a finder comes up with, as one backend.
pub struct Crew {
    host: CpuBackend,
    pub(super) roster: Arc<Roster>,
    /// Until the first query.
    finder: Option<Finder>,
    /// The nodes of the last ply in all totals so far.
    nodes: f64,
    waited: Duration,
    /// The most that it waits in all for devices to open.
    pub(super) patience_to_open: Duration,
    /// Devices that are known before they are opened, for a description until then.
    pub expected: Vec<Description>,
}

impl Crew {
    pub fn new(config: &Config, finder: Finder) -> Result<Crew, Stop> {
        let whole = config.host();
        let host =
            CpuBackend::open(&HostConfig { memory: whole.memory - whole.memory / scout::PART_FOR_HOLDS, ..whole })?;
        let roster = Arc::new(Roster::new(host.description(), host.threads(), whole.memory, config));
        Ok(Crew {
            host,
            roster,
            finder: Some(finder),
            nodes: 0.0,
            waited: Duration::ZERO,
            patience_to_open: LONGEST_WAIT_TO_OPEN,
            expected: Vec::new(),
        })
    }

    /// Makes `auto` look for devices at the next query, as it does after seconds of work.
    #[cfg(any(test, feature = "internals"))]
    pub fn seasoned(self) -> Crew {
        self.roster.lock().seconds = 1e3;
        self
    }

    pub fn wait_until_open(&mut self, watch: &Watch) -> Result<(), Stop> {
        let (mut state, started) = (self.roster.lock(), Instant::now());
        while state.is_opening() && self.waited + started.elapsed() < self.patience_to_open && !watch.is_interrupted() {
            watch.set_stage("opening the GPU and compiling its shaders");
            self.roster.changed.wait_for(&mut state, TICK);
        }
        self.waited += started.elapsed();
        watch.check()
    }

    /// Everything that has had a part in the totals, or was asked for, with its nodes.
    fn parts(&self) -> Vec<(Description, f64)> {
        let (state, is_asked) = (self.roster.lock(), self.roster.is_asked());
        let devices = state.devices().iter().filter(|device| device.nodes > 0.0 || is_asked);
        let mut parts = Vec::from_iter(devices.map(|device| (device.description.clone(), device.nodes)));
        if parts.is_empty() {
            parts.extend(self.expected.iter().map(|device| (device.clone(), 0.0)));
        }
        let of_host = (self.nodes - parts.iter().map(|(_, nodes)| nodes).sum::<f64>()).max(0.0);
        if self.roster.has_host() && (is_asked || parts.is_empty() || of_host > self.nodes * 1e-9) {
            parts.insert(0, (self.host.description(), of_host));
        }
        parts
    }
}

impl Backend for Crew {
    /// Joined by ` + `, such as `cpu + gpu`.
    fn description(&self) -> Description {
        let parts: Vec<Description> = self.parts().into_iter().map(|(part, _)| part).collect();
        let mut backends: Vec<&str> = parts.iter().map(|part| part.backend.as_str()).collect();
        backends.dedup();
        Description {
            backend: backends.join(" + "),
            device: parts.iter().map(|part| part.device.as_str()).collect::<Vec<_>>().join(" + "),
            software: parts.iter().any(|part| part.software),
        }
    }

    fn answer(&mut self, query: Query, watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        let (roster, watch, Query { depth, metric, .. }) = (self.roster.clone(), watch.child(), query);
        let order =
            Order { depth, metric, merge: roster.config.merge, trees_overlap: depth > 2 && query.roots.overlap() };
        let run = SharedQuery { roster: &roster, order, trial: Trial::of(query)?, watch: &watch };
        let host_seconds = roster.change(|state| {
            let host_seconds = run.host_seconds(state, Outlook::of_roots(query.roots.size(), depth));
            state.current = Some(Current { since: Instant::now(), host_seconds, watch: watch.clone() });
            state.trial = Some(run.trial.clone());
            host_seconds
        });
        if let Some(finder) = self.finder.take() {
            scout::send_out(&roster, finder);
        }
        // Devices that were asked for get a share even of work that would be over before they had opened.
        let waits = !roster.has_host() || roster.is_asked() && host_seconds < SECONDS_WORTH_OPENING;
        let opened = if waits { self.wait_until_open(&watch) } else { Ok(()) };
        let counted = opened.and_then(|()| self.host.count_shared(query, &run, &watch, audit));

        let mut state = roster.lock();
        roster.changed.wait_while_for(&mut state, |state| state.is_narrowing, LONGEST_WAIT_TO_OPEN);
        state.seconds += state.current.take().map_or(0.0, |current| current.since.elapsed().as_secs_f64());
        let counts = state.fault.take().map_or(counted, Err)?;
        self.nodes += counts.iter().map(|counts| metric.nodes(counts, depth) as f64).sum::<f64>();
        Ok(counts)
    }

    fn uses_cpu_backend(&self) -> bool {
        self.roster.has_host()
    }

    fn shares(&self) -> Vec<(Description, f64)> {
        let parts = self.parts();
        let all: f64 = parts.iter().map(|(_, nodes)| nodes).sum();
        let share = |index, nodes| if all > 0.0 { nodes / all } else { f64::from(index == 0) };
        parts.into_iter().enumerate().map(|(index, (part, nodes))| (part, share(index, nodes))).collect()
    }

    /// The devices' figures are means over them. Beside the host, their compiling is in the wait for them to open, or
    /// holds nothing up.
    fn profile(&self) -> Profile {
        let (state, has_host, mut sum) = (self.roster.lock(), self.roster.has_host(), self.host.profile());
        if has_host {
            sum.startup_seconds += self.waited.as_secs_f64();
        } else {
            sum.stages.clear();
        }
        let (devices, prefix) = (state.devices().len() as f64, if has_host { "gpu " } else { "" });
        for profile in state.devices().iter().map(|device| &device.profile) {
            sum.host_seconds += profile.host_seconds / devices;
            if !has_host {
                sum.startup_seconds += profile.startup_seconds / devices;
                sum.compile_seconds += profile.compile_seconds / devices;
            }
            for (stage, seconds) in &profile.stages {
                *sum.stages.entry(format!("{prefix}{stage}")).or_default() += seconds / devices;
                *sum.device_seconds.get_or_insert(0.0) += seconds / devices;
            }
        }
        sum
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        let roster = &*self.roster;
        roster.change(|_| roster.shutdown.interrupt());
        let mut state = roster.lock();
        roster.changed.wait_while_for(&mut state, |state| state.starting > 0, PATIENCE_WHEN_OPENING);
        roster.changed.wait_while_for(&mut state, |state| state.threads > 0, PATIENCE_WHEN_COUNTING);
        let is_hung = |presence| state.threads > 0 && matches!(presence, Presence::Overdue(_));
        let hung = state.devices().iter().filter(|device| is_hung(device.presence));
        let late = hung.map(|device| format!("{}: the device did not answer", device.description.device));
        for trouble in late.chain(state.fault.as_ref().map(Stop::to_string)) {
            roster.config.warn.say(&format!("{trouble}; the counts were finished without it"));
        }
    }
}
