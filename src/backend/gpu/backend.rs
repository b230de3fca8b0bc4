//! The shaders on one adapter, as a backend.

use std::path::PathBuf;
use std::time::Instant;

use super::count::{Assignment, Checkpoint, DeviceCounter, Method, Metric, Request, most_trees, overlap, paths};
use super::open::describe;
use super::tuning::{Choice, Measured, sized_trial};
use crate::backend::config::Config;
use crate::backend::trial::{self, Trial};
use crate::backend::{Audit, Backend, Counts, Description, Profile, Root, Stats, Stop, Tree, Watch};
use crate::frontier::Packed;
use crate::gpu::{Adapter, Retries, Session, cache};

/// Trials take a few seconds, mostly to compile, so only work that looks this long gets them.
const SECONDS_WORTH_TRIALS: f64 = 30.0;
/// No device is so slow that fewer nodes than this take it that long.
const NODES_WORTH_TIMING: f64 = 1e10;
/// Merging saves at least about this much of a count that takes so long.
const MERGING_GAIN: f64 = 8.0;

pub struct GpuBackend {
    session: Session<DeviceCounter>,
    config: Config,
    memory: u64,
    /// The method for each kind of position so far, if trials chose it, in this run or an earlier one.
    methods: Vec<(Choice, Option<Measured>)>,
    /// Raw, in a trial of the first method.
    nodes_per_second: Option<f64>,
    counting_seconds: f64,
    profile: Profile,
}

impl GpuBackend {
    /// `started` is when the search for adapters began.
    pub fn open(
        adapter: Adapter,
        config: &Config,
        memory: u64,
        retries: Retries,
        started: Instant,
    ) -> Result<GpuBackend, Stop> {
        Ok(GpuBackend {
            session: Session::open(adapter, retries, move |device| DeviceCounter::new(device, memory))?,
            config: config.clone(),
            memory,
            methods: Vec::new(),
            nodes_per_second: None,
            counting_seconds: 0.0,
            profile: Profile { startup_seconds: started.elapsed().as_secs_f64(), ..Profile::default() },
        })
    }

    /// Compiles all that a count needs, and gives the raw nodes a second on positions like those of `trial`.
    pub fn warm_up(&mut self, trial: &Trial, watch: &Watch) -> Result<f64, Stop> {
        watch.set_stage("compiling the shaders");
        let choice = self.choice(trial);
        let method = self.recall(&choice).map_or(choice.untried(), |measured| measured.method);
        let (_, rate) = self.calibrating(|this| {
            this.time(&trial.tree(2), method, this.config.merge, watch)?;
            sized_trial(trial, method, &mut |tree, method, merge| this.time(tree, method, merge, watch))
        })?;
        Ok(*self.nodes_per_second.insert(rate))
    }

    /// Chooses the method for positions like those of `trial` afresh, and remembers it.
    pub fn tune(&mut self, trial: &Trial, watch: &Watch) -> Result<Measured, Stop> {
        let (choice, largest) =
            (self.choice(trial), self.session.run(|counter| Ok(counter.device.largest_workgroup()))?);
        watch.set_stage("trying the kernels");
        let measured = self.calibrating(|this| {
            choice.measure(trial, largest, &mut |tree, method, merge| this.time(tree, method, merge, watch))
        })?;
        cache_folder().inspect(|folder| choice.remember(folder, &measured));
        self.methods.insert(0, (choice, Some(measured)));
        Ok(measured)
    }

    /// The moves and the replies of each position. It reports no progress.
    pub fn count_each(
        &mut self,
        positions: &[Packed],
        method: Method,
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Vec<[u32; 2]>, Stop> {
        let piece = &Assignment::of_one(Metric::Nodes, 2, &[]);
        let request = Request { piece, merge: false, method, watch: &watch.muted(), audit };
        self.session.run(|counter| counter.count_each(request, positions, &mut self.profile))
    }

    fn choice(&self, trial: &Trial) -> Choice {
        Choice::new(&self.session.adapter.identity, self.config.kernel, trial)
    }

    fn recall(&mut self, choice: &Choice) -> Option<Measured> {
        if !self.methods.iter().any(|(known, _)| known == choice) {
            self.methods.push((choice.clone(), cache_folder().and_then(|folder| choice.recall(&folder))));
        }
        self.methods.iter().find(|(known, _)| known == choice)?.1
    }

    pub fn method_for(&mut self, trees: &[Tree], watch: &Watch) -> Result<Method, Stop> {
        let trial = Trial::of(trees);
        let choice = self.choice(&trial);
        if let Some(measured) = self.recall(&choice) {
            return Ok(measured.method);
        }
        let nodes =
            trees.iter().map(Tree::estimated_nodes).sum::<f64>() / if self.config.merge { MERGING_GAIN } else { 1.0 };
        let seconds = match self.nodes_per_second {
            _ if nodes < NODES_WORTH_TIMING => 0.0,
            Some(rate) => nodes / rate,
            None => nodes / self.warm_up(&trial, watch)?,
        };
        if self.counting_seconds + seconds < SECONDS_WORTH_TRIALS {
            return Ok(choice.untried());
        }
        self.counting_seconds = 0.0;
        Ok(self.tune(&trial, watch)?.method)
    }

    fn time(&mut self, tree: &Tree, method: Method, merge: bool, watch: &Watch) -> Result<f64, Stop> {
        let piece = Assignment::of_one(Metric::Nodes, tree.depth, &tree.roots);
        let request = Request { piece: &piece, merge, method, watch: &watch.muted(), audit: &Audit::new(false) };
        trial::rate(|| Ok(self.run(request)?.concat().pop().unwrap_or(0)))
    }

    /// All the time of `work` goes down as compiling and calibrating.
    fn calibrating<T>(&mut self, work: impl FnOnce(&mut GpuBackend) -> T) -> T {
        let (before, started) = (self.profile.clone(), Instant::now());
        let outcome = work(self);
        self.profile = Profile { compile_seconds: before.compile_seconds + started.elapsed().as_secs_f64(), ..before };
        outcome
    }

    fn run(&mut self, request: Request) -> Result<Vec<Vec<u128>>, Stop> {
        let count =
            |counter: &mut DeviceCounter, checkpoint: &mut _| counter.count(request, checkpoint, &mut self.profile);
        self.session.run_resuming(&mut Checkpoint::start(request.piece), |checkpoint| checkpoint.done, count)
    }
}

/// Tests neither depend on what earlier runs have left, nor leave anything.
fn cache_folder() -> Option<PathBuf> {
    cache::folder().filter(|_| !cfg!(test))
}

impl GpuBackend {
    pub fn count_listed(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        watch.check()?;
        let (method, merge) = (self.method_for(trees, watch)?, self.config.merge);
        let mut counts: Vec<Counts> =
            trees.iter().map(|tree| Ok(vec![paths(&tree.roots)?])).collect::<Result<_, Stop>>()?;
        // For progress only.
        let effort = |&index: &usize| trees[index].roots.len() as f64 * 25f64.powi(trees[index].depth.into());
        let mut deepest_first: Vec<usize> = (0..trees.len()).filter(|&index| trees[index].depth > 0).collect();
        deepest_first.sort_by_key(|&index| std::cmp::Reverse(trees[index].depth));
        let total_effort = deepest_first.iter().map(effort).sum::<f64>().max(1.0);

        let started = Instant::now();
        for peers in deepest_first.chunk_by(|&one, &other| trees[one].depth == trees[other].depth) {
            let depth = trees[peers[0]].depth;
            let roots: Vec<&[Root]> = peers.iter().map(|&index| &trees[index].roots[..]).collect();
            let merges_trees = merge && depth > 2 && overlap(&roots);
            let at_once = most_trees(depth, self.memory, merges_trees);
            for (indices, roots) in peers.chunks(at_once).zip(roots.chunks(at_once)) {
                let share = indices.iter().map(effort).sum::<f64>() / total_effort;
                let piece = &Assignment { metric: Metric::Nodes, depth, trees: roots.to_vec(), merges_trees, share };
                for (&index, below) in indices.iter().zip(self.run(Request { piece, merge, method, watch, audit })?) {
                    counts[index].extend(below);
                }
            }
        }
        self.counting_seconds += started.elapsed().as_secs_f64();
        Ok(counts)
    }

    pub fn last_stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        watch.check()?;
        if tree.depth == 0 {
            return Ok(Stats { nodes: paths(&tree.roots)?, ..Stats::default() });
        }
        let method = self.choice(&Trial::of(&[])).untried();
        let piece = &Assignment::of_one(Metric::Kinds, tree.depth, &tree.roots);
        let columns = self.run(Request { piece, merge: self.config.merge, method, watch, audit })?.concat();
        Ok(Stats::from_columns(std::array::from_fn(|index| columns[index])))
    }
}

impl Backend for GpuBackend {
    fn description(&self) -> Description {
        describe(&self.session.adapter.identity)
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

    fn profile(&self) -> Profile {
        self.profile.clone()
    }
}
