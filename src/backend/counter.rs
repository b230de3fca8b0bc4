//! What jobs count with: the chosen backend, under the cross-check.

use std::ops::RangeInclusive;

use plyforge_core::backend::cpu::CpuBackend;
use plyforge_core::backend::narrow::{Answer, Comparison};
use plyforge_core::backend::plain::{PlainBackend, PlainBoard, ReferenceBackend};
use plyforge_core::backend::{
    Audit, Backend, Counts, Description, Identity, Metric, Profile, Query, Sample, Stats, Stop, Tree, Watch, distinct,
};

use super::config::{BackendChoice, Config, CrossCheck};
use super::dispute::narrow_sample;
#[cfg(feature = "gpu")]
use super::share::open as open_with_gpus;
use crate::chess::Position;
use crate::reference::Mailbox;

const REFERENCE: &str = Mailbox::NAME;

/// The most nodes that the two slow generators are asked to confirm: seconds for each.
const REFERENCE_PATIENCE: u128 = 10_000_000;
const BITBOARD_PATIENCE: u128 = 10_000_000_000;

pub struct Counter {
    config: Config,
    backend: Box<dyn Backend>,
    audit: Audit,
    /// What has counted distinct positions, beside the backend.
    census_by: Option<Description>,
}

impl Counter {
    pub fn open(config: &Config) -> Result<Counter, Stop> {
        let backend: Box<dyn Backend> = match config.backend {
            BackendChoice::Cpu => Box::new(CpuBackend::open(&config.host())?),
            BackendChoice::Auto | BackendChoice::Hybrid | BackendChoice::Gpu => open_with_gpus(config)?,
            BackendChoice::Reference => Box::new(ReferenceBackend::open(&config.host())?),
        };
        log::info!("{}, with {} MiB of the host's memory", backend.description(), config.host_memory() >> 20);
        Ok(Counter::around(backend, config))
    }

    pub(super) fn around(backend: Box<dyn Backend>, config: &Config) -> Counter {
        Counter {
            config: config.clone(),
            backend,
            audit: Audit::new(config.cross_check == CrossCheck::Sample),
            census_by: None,
        }
    }

    /// The counts of each tree.
    pub fn answer(&mut self, query: Query, watch: &Watch) -> Result<Vec<Counts>, Stop> {
        let tree = |index: usize| Ok(Tree { roots: query.roots.unpacked()?.swap_remove(index), depth: query.depth });
        self.checked(query.metric, watch, |backend, watch, audit| backend.answer(query, watch, audit), tree)
    }

    /// The same for trees of any depths.
    pub fn count_trees(&mut self, trees: &[Tree], metric: Metric, watch: &Watch) -> Result<Vec<Counts>, Stop> {
        let tree = |index: usize| Ok(trees[index].clone());
        self.checked(metric, watch, |backend, watch, audit| backend.count_trees(trees, metric, watch, audit), tree)
    }

    /// The nodes at every ply of each tree.
    pub fn count(&mut self, trees: &[Tree], watch: &Watch) -> Result<Vec<Counts>, Stop> {
        self.count_trees(trees, Metric::Nodes, watch)
    }

    /// The kinds of move at the last ply of `tree`.
    pub fn stats(&mut self, tree: &Tree, watch: &Watch) -> Result<Stats, Stop> {
        Ok(Stats::at(&self.count_trees(std::slice::from_ref(tree), Metric::Kinds, watch)?[0], tree.depth))
    }

    /// What `ask` gets from the backend. `tree` gives the one that is disputed, by its index.
    fn checked(
        &mut self,
        metric: Metric,
        watch: &Watch,
        ask: impl Fn(&mut dyn Backend, &Watch, &Audit) -> Result<Vec<Counts>, Stop>,
        tree: impl Fn(usize) -> Result<Tree, Stop>,
    ) -> Result<Vec<Counts>, Stop> {
        if self.config.cross_check != CrossCheck::Full || self.config.backend == BackendChoice::Reference {
            let counted = ask(&mut *self.backend, watch, &self.audit);
            return counted.map_err(|stop| narrow_sample(stop, &mut *self.backend, &self.audit, &self.config, watch));
        }
        // The reference takes nearly all the time, so it is the one whose progress is shown.
        let mut reference = ReferenceBackend::open(&self.config.host())?;
        let counts = ask(&mut *self.backend, &watch.muted(), &self.audit)?;
        let recounts = ask(&mut reference, watch, &self.audit)?;
        for (index, both) in counts.iter().zip(&recounts).map(<[_; 2]>::from).enumerate() {
            let Some(column) = (0..both[1].len()).find(|&column| both[0][column] != both[1][column]) else { continue };
            let tree = Tree { depth: (column / metric.width()) as u8, ..tree(index)? };
            let mut comparison = self.comparison(&mut reference, REFERENCE, watch);
            return Err(match metric {
                Metric::Nodes => comparison.narrow(&tree, both.map(|counts| counts[column])),
                Metric::Kinds => comparison.narrow(&tree, both.map(|counts| Stats::at(counts, tree.depth))),
            });
        }
        Ok(counts)
    }

    /// Has another backend recount what this one found for `position`, and returns its name; none
    /// if that would take too long.
    pub fn confirm(
        &mut self,
        position: &Position,
        depth: u8,
        nodes: u128,
        watch: &Watch,
    ) -> Result<Option<&'static str>, Stop> {
        let (name, mut second): (_, Box<dyn Backend>) =
            if nodes <= REFERENCE_PATIENCE && self.config.backend != BackendChoice::Reference {
                (REFERENCE, Box::new(ReferenceBackend::open(&self.config.host())?))
            } else if !self.backend.uses_cpu_backend() {
                ("cpu", Box::new(CpuBackend::open(&self.config.host())?))
            } else if nodes <= BITBOARD_PATIENCE {
                (Position::NAME, Box::new(PlainBackend::<Position>::open(&self.config.host())?))
            } else {
                return Ok(None);
            };
        let tree = Tree::of(position, depth);
        let recounted = u128::ask(&mut *second, &tree, &watch.muted())?;
        if recounted == nodes {
            return Ok(Some(name));
        }
        Err(self.comparison(&mut *second, name, watch).narrow(&tree, [nodes, recounted]))
    }

    /// The number of distinct positions at each of `plies`. No device counts these.
    pub fn distinct(
        &mut self,
        root: &Position,
        plies: RangeInclusive<u8>,
        identity: Identity,
        watch: &Watch,
    ) -> Result<Vec<u128>, Stop> {
        let host = self.config.host();
        let by_reference =
            |ply| distinct::by_reference(root, ply, identity, host.memory, &watch.part(f64::from(ply == *plies.end())));
        if self.config.backend == BackendChoice::Reference {
            return plies.clone().map(by_reference).collect();
        }
        let (mut cpu, is_full) = (CpuBackend::open(&host)?, self.config.cross_check == CrossCheck::Full);
        self.census_by = Some(cpu.description());
        let own_watch = if is_full { watch.muted() } else { watch.clone() };
        let counts = cpu.distinct(root, plies.clone(), identity, &own_watch, &self.audit);
        let counts = counts.map_err(|stop| narrow_sample(stop, &mut cpu, &self.audit, &self.config, watch))?;
        for (ply, &counted) in plies.clone().zip(&counts).filter(|_| is_full) {
            let what = &format_args!("the {} at ply {ply}", identity.name());
            let sample = Sample { position: root, what, backend: &cpu.description().backend, checker: REFERENCE };
            self.config.sampler().compare(sample, counted, || by_reference(ply), |count| count.to_string())?;
        }
        Ok(counts)
    }

    /// Whether transpositions are merged, in which case a rate is not raw speed.
    pub fn merges(&self) -> bool {
        self.config.merge && self.config.backend != BackendChoice::Reference
    }

    /// What has counted so far; several are joined by ` + `.
    pub fn description(&self) -> Description {
        let own = self.backend.description();
        let has_not_counted = |cpu: &&Description| self.shares().iter().all(|(other, _)| other.backend != cpu.backend);
        match self.census_by.as_ref().filter(has_not_counted) {
            Some(Description { backend, device, .. }) => Description {
                backend: format!("{backend} + {}", own.backend),
                device: format!("{device} + {}", own.device),
                ..own
            },
            None => own,
        }
    }

    /// Each of those alone, with its share of the nodes.
    pub fn shares(&self) -> Vec<(Description, f64)> {
        self.backend.shares()
    }

    pub fn profile(&self) -> Profile {
        self.backend.profile()
    }

    fn comparison<'a>(
        &'a mut self,
        second: &'a mut dyn Backend,
        checker: &'static str,
        watch: &Watch,
    ) -> Comparison<'a> {
        Comparison { backends: [&mut *self.backend, second], checker, watch: watch.muted() }
    }
}

#[cfg(not(feature = "gpu"))]
fn open_with_gpus(config: &Config) -> Result<Box<dyn Backend>, Stop> {
    match config.backend {
        BackendChoice::Gpu => return Err(no_gpu_build()),
        BackendChoice::Hybrid => config.warn.say("this build has no GPU backend; the count goes on without one"),
        _ => {}
    }
    Ok(Box::new(CpuBackend::open(&config.host())?))
}

#[cfg(not(feature = "gpu"))]
pub fn no_gpu_build() -> Stop {
    Stop::Device("this build has no GPU backend; build with the `gpu` feature, or use --backend cpu".to_owned())
}
