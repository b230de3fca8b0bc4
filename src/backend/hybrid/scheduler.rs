//! Who counts what.

use std::time::{Duration, Instant};

use super::batch::{Batch, last_ply};
use super::dispatch::{Dispatcher, SECONDS_WORTH_OPENING, TICK};
use super::level::{self, Host, PieceSource, Rows, WorkPiece};
use super::takers::{Finder, Takers};
use crate::backend::config::{BackendChoice, Config};
use crate::backend::cpu::LAST_PLIES;
use crate::backend::gpu::count::Metric;
use crate::backend::trial::Trial;
use crate::backend::{Audit, Backend, Counts, Description, Profile, Stats, Stop, Tree, Watch};

/// `auto` also looks for devices when short batches have added up to this.
const SECONDS_OF_SHORT_BATCHES: f64 = 6.0;
/// `auto` keeps a batch on the host that looks shorter than a round trip to a device.
const SECONDS_WORTH_SHARING: f64 = 0.002;
/// Generous rates of one host thread. They only decide when to look; what is shared is measured.
const RAW_NODES_PER_SECOND: f64 = 5e9;
const MERGED_NODES_PER_SECOND: f64 = 5e10;
/// When only devices count, the host goes on until it has about so many positions.
const POSITIONS_TO_SHARE: f64 = 20_000.0;
const LONGEST_WAIT_TO_OPEN: Duration = Duration::from_secs(120);

pub struct Scheduler {
    host: Box<dyn Host>,
    takers: Takers,
    config: Config,
    /// The nodes of the last ply in all totals so far, and the time that they took.
    nodes: f64,
    seconds: f64,
    waited_seconds: f64,
    /// Devices that are known before they join, for a description until then.
    pub expected: Vec<Description>,
}

impl Scheduler {
    /// Under `--backend gpu` the host only makes the first few plies.
    pub fn new(host: Box<dyn Host>, finder: Finder, config: &Config) -> Scheduler {
        let heir = if config.backend == BackendChoice::Gpu { "any other adapter goes" } else { "the count goes" };
        let takers = Takers::new(finder, config, heir);
        Scheduler {
            host,
            takers,
            config: config.clone(),
            nodes: 0.0,
            seconds: 0.0,
            waited_seconds: 0.0,
            expected: Vec::new(),
        }
    }

    fn has_host(&self) -> bool {
        self.config.backend != BackendChoice::Gpu
    }

    fn run(&mut self, metric: Metric, forest: &[Tree], watch: &Watch, audit: &Audit) -> Result<Rows, Stop> {
        let started = Instant::now();
        let rows = self.choose_and_count(metric, forest, watch, audit)?;
        self.nodes += last_ply(metric, &rows);
        self.seconds += started.elapsed().as_secs_f64();
        Ok(rows)
    }

    fn choose_and_count(
        &mut self,
        metric: Metric,
        forest: &[Tree],
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Rows, Stop> {
        let is_asked = self.config.backend != BackendChoice::Auto;
        let rate = if self.config.merge { MERGED_NODES_PER_SECOND } else { RAW_NODES_PER_SECOND };
        let seconds =
            forest.iter().map(Tree::estimated_nodes).sum::<f64>() / (rate * self.config.thread_count() as f64);
        let is_long = seconds >= SECONDS_WORTH_OPENING;
        if is_asked || is_long || self.seconds >= SECONDS_OF_SHORT_BATCHES {
            self.takers.launch(|| Trial::of(forest));
        }
        // Devices that were asked for get a share even of work that would be over before they had opened.
        if !self.has_host() || is_asked && !is_long {
            self.wait_until_open(watch)?;
        }
        if !self.has_host() {
            return self.on_devices(metric, forest, watch, audit);
        }
        if !self.takers.has_hope() || !is_asked && seconds < SECONDS_WORTH_SHARING {
            return level::count(&mut *self.host, metric, forest, watch, audit);
        }

        // Without merging the host's part is no bottleneck, and statistics are not shared with it.
        let (host_watch, may_hand_over) = (watch.child(), self.config.merge || metric == Metric::Kinds);
        self.takers.offer_handover(may_hand_over.then(|| host_watch.clone()));
        self.takers.poll(Duration::ZERO, |_, _| Ok(0.0))?;
        if may_hand_over && self.takers.can_take_over() {
            return self.on_devices(metric, forest, watch, audit);
        }
        let counted = match metric {
            Metric::Nodes => self.beside_host(forest, watch, &host_watch, audit),
            Metric::Kinds => level::count(&mut *self.host, metric, forest, &host_watch, audit),
        };
        match counted {
            Err(Stop::Interrupted) if !watch.is_interrupted() => self.on_devices(metric, forest, watch, audit),
            counted => counted,
        }
    }

    fn wait_until_open(&mut self, watch: &Watch) -> Result<(), Stop> {
        let started = Instant::now();
        while self.takers.opening > 0
            && self.waited_seconds + started.elapsed().as_secs_f64() < LONGEST_WAIT_TO_OPEN.as_secs_f64()
        {
            watch.set_stage("opening the GPU and compiling its shaders");
            watch.check()?;
            self.takers.poll(TICK, |_, _| Ok(0.0))?;
        }
        self.waited_seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// The host merges down to its last level, and devices take pieces of that beside its threads.
    fn beside_host(&mut self, forest: &[Tree], watch: &Watch, host_watch: &Watch, audit: &Audit) -> Result<Rows, Stop> {
        let mut run = Dispatcher {
            takers: &mut self.takers,
            batch: Batch::new(Metric::Nodes, &Vec::from_iter(forest.iter().map(|tree| tree.depth)), watch),
        };
        let mut share_out = |level: &dyn PieceSource| run.share_with_host(level, forest, host_watch);
        let of_host = self.host.share(forest, LAST_PLIES, host_watch, audit, &mut share_out)?;
        run.batch.add(0.., of_host)?;
        run.finish(&mut *self.host, audit, |_| true)
    }

    /// The devices count all but the first plies, and merge for themselves.
    fn on_devices(&mut self, metric: Metric, forest: &[Tree], watch: &Watch, audit: &Audit) -> Result<Rows, Stop> {
        let (has_host, merge, trees) = (self.has_host(), self.config.merge, forest);
        let mut run = Dispatcher {
            takers: &mut self.takers,
            batch: Batch::new(metric, &Vec::from_iter(forest.iter().map(|tree| tree.depth)), watch),
        };
        run.step(Duration::ZERO)?;
        let deepest = trees.iter().map(|tree| tree.depth).max().unwrap_or(0);
        let is_shared = run.takers.sound().count() + run.takers.opening > 1 && deepest > LAST_PLIES;
        let (shared, whole): (Vec<usize>, Vec<usize>) =
            (0..trees.len()).partition(|&index| is_shared && trees[index].depth == deepest);
        let pick = |indices: &[usize]| indices.iter().map(|&index| trees[index].clone()).collect::<Vec<_>>();
        if !whole.is_empty() {
            run.batch.open(WorkPiece {
                metric,
                trees: pick(&whole),
                indices: whole,
                size: 0,
                share: f64::from(!is_shared),
            });
        }
        if is_shared {
            let roots: usize = shared.iter().map(|&index| trees[index].roots.len()).sum();
            let plies = (POSITIONS_TO_SHARE / roots.max(1) as f64).log(25.0).ceil() as u8;
            let mut share_out = |level: &dyn PieceSource| run.share_among_devices(level, &shared, merge);
            let above = self.host.share(
                &pick(&shared),
                deepest.saturating_sub(plies).max(LAST_PLIES),
                watch,
                audit,
                &mut share_out,
            )?;
            if metric == Metric::Nodes {
                run.batch.add(shared.into_iter(), above)?;
            }
        }
        watch.set_stage("counting on the GPU");
        run.finish(&mut *self.host, audit, |takers| has_host && !takers.can_take_over())
    }

    /// Everything that has had a part in the totals, or was asked for, with its nodes.
    fn parts(&self) -> Vec<(Description, f64)> {
        let is_asked = self.config.backend != BackendChoice::Auto;
        let devices = self.takers.joined.iter().map(|taker| (taker.description.clone(), taker.nodes));
        let mut parts: Vec<_> = devices.filter(|&(_, nodes)| nodes > 0.0 || is_asked).collect();
        if parts.is_empty() {
            parts.extend(self.expected.iter().map(|device| (device.clone(), 0.0)));
        }
        let of_host = (self.nodes - parts.iter().map(|(_, nodes)| nodes).sum::<f64>()).max(0.0);
        if self.has_host() && (is_asked || parts.is_empty() || of_host > self.nodes * 1e-9) {
            parts.insert(0, (self.host.description(), of_host));
        }
        parts
    }
}

impl Scheduler {
    pub fn count_listed(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        self.run(Metric::Nodes, trees, watch, audit)
    }

    pub fn last_stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        let columns = self.run(Metric::Kinds, std::slice::from_ref(tree), watch, audit)?.concat();
        Ok(Stats::from_columns(std::array::from_fn(|index| columns[index])))
    }
}

impl Backend for Scheduler {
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

    fn answer(&mut self, query: crate::backend::Query, watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        let trees = Vec::from_iter(query.roots.unpacked()?.into_iter().map(|roots| Tree { roots, depth: query.depth }));
        if query.metric == crate::backend::Metric::Nodes {
            return self.count_listed(&trees, watch, audit);
        }
        let mut counts = vec![Counts::new(); trees.len()];
        for (tree, counts) in trees.iter().zip(&mut counts) {
            for depth in 0..=query.depth {
                let watch = watch.part(f64::from(depth == query.depth) / trees.len() as f64);
                counts.extend(self.last_stats(&Tree { depth, ..tree.clone() }, &watch, audit)?.columns());
            }
        }
        Ok(counts)
    }

    fn shares(&self) -> Vec<(Description, f64)> {
        let mut parts = self.parts();
        let all: f64 = parts.iter().map(|(_, nodes)| nodes).sum();
        parts
            .iter_mut()
            .enumerate()
            .for_each(|(index, (_, nodes))| *nodes = if all > 0.0 { *nodes / all } else { f64::from(index == 0) });
        parts
    }

    /// The devices' figures are means over them. Their compiling is in the wait for them to open, or holds nothing up.
    fn profile(&self) -> Profile {
        let mut sum = if self.has_host() { self.host.profile() } else { Profile::default() };
        sum.startup_seconds += self.waited_seconds;
        let (devices, prefix) = (self.takers.joined.len() as f64, if self.has_host() { "gpu " } else { "" });
        for profile in self.takers.joined.iter().map(|taker| &taker.profile) {
            sum.host_seconds += profile.host_seconds / devices;
            for (stage, seconds) in &profile.stages {
                *sum.stages.entry(format!("{prefix}{stage}")).or_default() += seconds / devices;
                *sum.device_seconds.get_or_insert(0.0) += seconds / devices;
            }
        }
        sum
    }
}
