//! One benchmark: who takes part, on how much work, and the runs themselves.

use std::collections::{BTreeSet, VecDeque};
use std::num::NonZeroU16;
use std::time::{Duration, Instant};

use plyforge_core::backend::{Stop, Watch};

use super::own::Own;
use super::peer::PeerRunner;
use super::runner::Runner;
use super::workload::{self, PARTS, Work};
use super::{BenchSummary, Contender, Measurement, Peer, SavedRun, Size, Status, Subject, Timing};
use crate::backend::{BackendChoice, Config, Kernel};
use crate::diagnosis::Trouble;
use crate::jobs::Count;

/// A contender gets the largest size whose parts it should count once within this time.
const SECONDS_FOR_A_PASS: f64 = 8.0;

pub struct Request {
    /// `Auto` stands for the CPU and the GPU, each alone.
    pub config: Config,
    pub kernels: Vec<Kernel>,
    /// Whether `Auto` also stands for `Hybrid`.
    pub with_hybrid: bool,
    /// Each with whether it merges transpositions.
    pub peers: Vec<(Peer, bool)>,
    pub peer_timeout: Duration,
    pub size: Option<Size>,
    /// All, if empty.
    pub only: Vec<Subject>,
    pub runs: NonZeroU16,
    pub shows_stages: bool,
    pub baseline: SavedRun,
}

pub struct Series<'a> {
    request: &'a Request,
    runners: Vec<Box<dyn Runner>>,
    /// Why the GPU takes no part, when it was not asked for by name.
    pub no_gpu: Option<Stop>,
    /// What is left to measure, by the index of the runner.
    agenda: VecDeque<(usize, Size, Work)>,
    measurements: Vec<Measurement>,
    started: Instant,
}

impl<'a> Series<'a> {
    /// Starts each contender once, so that a wrong option shows before any long work.
    pub fn open(request: &'a Request, watch: &Watch) -> Result<Series<'a>, Stop> {
        let (started, mut no_gpu) = (Instant::now(), None);
        let mut runners: Vec<Box<dyn Runner>> = Vec::new();
        for (name, config) in request.own_contenders() {
            let is_optional = request.config.backend == BackendChoice::Auto && request.config.adapter.is_none();
            match Own::open(name.to_owned(), config) {
                Ok(own) => runners.push(Box::new(own)),
                Err(stop @ Stop::Device(_)) if is_optional => no_gpu = Some(stop),
                Err(stop) => return Err(stop),
            }
        }
        for (peer, merges) in &request.peers {
            if runners.iter().any(|runner| runner.contender().name == peer.name) {
                return Err(Stop::Usage(format!("two contenders are named {}; rename the peer", peer.name)));
            }
            runners.push(Box::new(PeerRunner::open(
                peer,
                *merges,
                request.config.thread_count(),
                request.peer_timeout,
                &watch.muted(),
            )?));
        }
        Ok(Series { request, runners, no_gpu, agenda: VecDeque::new(), measurements: Vec::new(), started })
    }

    pub fn contenders(&self) -> impl Iterator<Item = &Contender> {
        self.runners.iter().map(|runner| runner.contender())
    }

    /// Scales the work to each contender. Each also takes on the smaller sizes of the others, so that any two have the
    /// same work to be compared on. For a peer those are the sizes of the peers that count as it does.
    pub fn scale(&mut self, watch: &Watch) -> Result<(), Stop> {
        let request = self.request;
        let mut sizes: Vec<Size> = Vec::new();
        for runner in &mut self.runners {
            let most = sizes.iter().copied().max().filter(|_| runner.contender().is_peer()).unwrap_or(Size::Huge);
            sizes.push(match request.size.or(request.baseline.size_of(&runner.contender().name)) {
                Some(size) => size,
                None => fitting_size(runner.as_mut(), most, &watch.muted())?,
            });
            runner.rest();
        }
        let all = || self.runners.iter().map(Box::as_ref).zip(sizes.iter().copied());
        for (index, (runner, own)) in all().enumerate() {
            let meets = |other: &dyn Runner| {
                !runner.contender().is_peer() || other.contender().is_peer() && other.can(true) == runner.can(true)
            };
            let taken =
                BTreeSet::from_iter(all().filter(|&(other, size)| size <= own && meets(other)).map(|(_, size)| size));
            for part in PARTS.into_iter().filter(|&(subject, merged)| runner.can(merged) && request.wants(subject)) {
                let mut works: Vec<_> = taken.iter().rev().map(|&size| (index, size, Work::new(part, size))).collect();
                works.dedup_by_key(|(_, _, work)| work.depth);
                self.agenda.extend(works.into_iter().rev());
            }
        }
        if self.agenda.is_empty() {
            return Err(Stop::Usage("no contender can run what --only names".to_owned()));
        }
        Ok(())
    }

    /// Makes the next measurement. None at the end.
    pub fn step(&mut self, watch: &Watch) -> Result<Option<&Measurement>, Stop> {
        let Some((index, size, work)) = self.agenda.pop_front() else { return Ok(None) };
        let (runner, runs) = (&mut self.runners[index], usize::from(self.request.runs.get()));
        let share = 1.0 / ((self.measurements.len() + 1 + self.agenda.len()) * runs) as f64;
        let laps = (0..runs).map(|run| {
            watch.begin_step((self.measurements.len() * runs + run) as f64 * share, share);
            runner.timed_run(&work, watch)
        });
        let laps = Trouble::sort(laps.collect::<Result<Vec<_>, _>>())?;
        if self.agenda.front().is_none_or(|&(next, ..)| next != index) {
            runner.rest();
        }
        let mut measurement = Measurement {
            workload_version: workload::VERSION,
            contender: runner.contender().name.clone(),
            on: runner.contender().on.clone(),
            work: work.subject,
            size,
            depth: work.depth,
            records: work.records.len(),
            merged: work.merged,
            nodes: Count(work.nodes()),
            status: if laps.is_ok() { Status::Pass } else { Status::Fail },
            message: laps.as_ref().err().map(|fault| fault.message.clone()),
            timing: laps.ok().and_then(|laps| Timing::of(laps, work.nodes())),
            over_baseline: None,
            over_baseline_interval: None,
        };
        let earlier = self.request.baseline.counterpart(&measurement);
        if let Some(ratio) = earlier.and_then(|earlier| measurement.speed_over(earlier)) {
            (measurement.over_baseline, measurement.over_baseline_interval) = (Some(ratio.value), ratio.interval);
        }
        self.measurements.push(measurement);
        Ok(self.measurements.last())
    }

    pub fn into_summary(self) -> BenchSummary {
        let contenders = self.contenders().cloned().collect();
        BenchSummary::new(
            contenders,
            self.measurements,
            self.started.elapsed().as_secs_f64(),
            self.request.shows_stages,
        )
    }
}

impl Request {
    fn wants(&self, subject: Subject) -> bool {
        self.only.is_empty() || self.only.contains(&subject)
    }

    fn own_contenders(&self) -> impl Iterator<Item = (&'static str, Config)> {
        let all = [
            ("cpu", BackendChoice::Cpu, Kernel::Auto),
            ("gpu", BackendChoice::Gpu, Kernel::Auto),
            ("gpu-fills", BackendChoice::Gpu, Kernel::Fills),
            ("gpu-tables", BackendChoice::Gpu, Kernel::Tables),
            ("hybrid", BackendChoice::Hybrid, Kernel::Auto),
            ("reference", BackendChoice::Reference, Kernel::Auto),
        ];
        let is_chosen = |backend| match self.config.backend {
            BackendChoice::Auto if backend == BackendChoice::Hybrid => self.with_hybrid,
            BackendChoice::Auto => backend != BackendChoice::Reference,
            asked => asked == backend,
        };
        let chosen = all.into_iter().filter(move |&(_, backend, kernel)| {
            is_chosen(backend) && (backend != BackendChoice::Gpu || self.kernels.contains(&kernel))
        });
        chosen.map(|(name, backend, kernel)| (name, Config { backend, kernel, ..self.config.clone() }))
    }
}

/// Climbs the sizes while a trial says that the next one fits. A failure is left for the measurements.
fn fitting_size(runner: &mut dyn Runner, most: Size, watch: &Watch) -> Result<Size, Stop> {
    let merged = !runner.can(false);
    let trial_part = if merged { (Subject::Deep, true) } else { (Subject::Kiwipete, false) };
    let mut size = Size::Tiny;
    while let Some(next) = size.next().filter(|&next| next <= most) {
        let trial = Work::new(trial_part, size);
        let Ok(lap) = Trouble::sort(runner.checked_run(&trial, watch))? else { break };
        let parts = PARTS.into_iter().filter(|part| part.1 == merged);
        let growth = parts.map(|part| Work::new(part, next).nodes()).sum::<u128>() as f64 / trial.nodes() as f64;
        // A command's time holds its start-up, which does not grow.
        let is_mostly_startup = lap.profile.is_none() && lap.seconds < 1.5 * runner.contender().startup_seconds;
        if lap.seconds * growth > SECONDS_FOR_A_PASS && !is_mostly_startup {
            break;
        }
        size = next;
    }
    Ok(size)
}
