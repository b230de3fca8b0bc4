//! What jobs count with: the chosen backend, under the cross-check.

use super::cpu::CpuBackend;
#[cfg(feature = "gpu")]
use super::gpu::{has_hardware_adapter as has_hardware_gpu, open as open_gpu};
use super::narrow::{Answer, Comparison};
use super::plain::{Generator, PlainBackend, ReferenceBackend};
use super::{
    Audit, Backend, BackendChoice, Config, Counts, CrossCheck, Description, Profile, Stats, Stop, Tree, Watch,
};
use crate::chess::Position;
use crate::reference::Mailbox;

const REFERENCE: &str = Mailbox::NAME;

/// The most nodes that the two slow generators are asked to confirm: seconds for each.
const REFERENCE_PATIENCE: u128 = 10_000_000;
const BITBOARD_PATIENCE: u128 = 10_000_000_000;

/// With `auto`, a GPU is looked for once the work has cost the host's threads about this long,
/// which is what opening one and compiling its kernels takes.
const GPU_START_UP_SECONDS: f64 = 1.0;
/// Rough rates of one host thread, for that estimate only.
const RAW_NODES_PER_SECOND: f64 = 5e9;
const MERGED_NODES_PER_SECOND: f64 = 5e10;

pub struct Counter {
    config: Config,
    backend: Box<dyn Backend>,
    audit: Audit,
    /// With `auto` and until a GPU was looked for, the estimated nodes so far.
    nodes_on_trial: Option<f64>,
    /// What counted before `auto` moved to a GPU.
    predecessor: Option<Description>,
}

impl Counter {
    pub fn open(config: &Config) -> Result<Counter, Stop> {
        let backend: Box<dyn Backend> = match config.backend {
            BackendChoice::Auto | BackendChoice::Cpu => Box::new(CpuBackend::open(&config.host())?),
            BackendChoice::Gpu => open_gpu(config)?,
            BackendChoice::Reference => Box::new(ReferenceBackend::open(&config.host())?),
        };
        Ok(Counter::around(backend, config))
    }

    fn around(backend: Box<dyn Backend>, config: &Config) -> Counter {
        Counter {
            config: config.clone(),
            backend,
            audit: Audit::new(config.cross_check == CrossCheck::Sample),
            nodes_on_trial: (config.backend == BackendChoice::Auto).then_some(0.0),
            predecessor: None,
        }
    }

    /// The nodes at every ply of each tree.
    pub fn count(&mut self, trees: &[Tree], watch: &Watch) -> Result<Vec<Counts>, Stop> {
        self.consider_gpu(trees);
        let Some(mut reference) = self.full_checker()? else {
            let counted = self.backend.count(trees, watch, &self.audit);
            return counted.map_err(|stop| self.narrow_sample(stop, watch));
        };
        // The reference takes nearly all the time, so it is the one whose progress is shown.
        let counts = self.backend.count(trees, &watch.muted(), &self.audit)?;
        let recounts = reference.count(trees, watch, &self.audit)?;
        for ((tree, counts), recounts) in trees.iter().zip(&counts).zip(&recounts) {
            if let Some(ply) = (0..counts.len()).find(|&ply| counts[ply] != recounts[ply]) {
                let tree = Tree { depth: ply as u8, ..tree.clone() };
                return Err(self
                    .comparison(&mut reference, REFERENCE, watch)
                    .narrow(&tree, [counts[ply], recounts[ply]]));
            }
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
        let in_use = self.backend.description().backend;
        let (name, mut second): (_, Box<dyn Backend>) = if nodes <= REFERENCE_PATIENCE && in_use != REFERENCE {
            (REFERENCE, Box::new(ReferenceBackend::open(&self.config.host())?))
        } else if in_use != "cpu" {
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

    /// The kinds of move at the last ply of `tree`.
    pub fn stats(&mut self, tree: &Tree, watch: &Watch) -> Result<Stats, Stop> {
        self.consider_gpu(std::slice::from_ref(tree));
        let Some(mut reference) = self.full_checker()? else {
            let counted = self.backend.stats(tree, watch, &self.audit);
            return counted.map_err(|stop| self.narrow_sample(stop, watch));
        };
        let stats = self.backend.stats(tree, &watch.muted(), &self.audit)?;
        let recounted = reference.stats(tree, watch, &self.audit)?;
        if stats == recounted {
            return Ok(stats);
        }
        Err(self.comparison(&mut reference, REFERENCE, watch).narrow(tree, [stats, recounted]))
    }

    /// The number of distinct positions at the last ply of `tree`. The host always counts these.
    pub fn unique(&self, tree: &Tree, watch: &Watch) -> Result<u128, Stop> {
        CpuBackend::open(&self.config.host())?.unique(tree, watch)
    }

    /// Whether transpositions are merged, in which case a rate is not raw speed.
    pub fn merges(&self) -> bool {
        self.config.merge && self.config.backend != BackendChoice::Reference
    }

    /// What has counted so far, joined by ` + ` if `auto` has used both the host and a GPU.
    pub fn description(&self) -> Description {
        let mut now = self.backend.description();
        if let Some(before) = &self.predecessor {
            now.backend = format!("{} + {}", before.backend, now.backend);
            now.device = format!("{} + {}", before.device, now.device);
        }
        now
    }

    pub fn profile(&self) -> Profile {
        self.backend.profile()
    }

    fn full_checker(&self) -> Result<Option<ReferenceBackend>, Stop> {
        let is_wanted = self.config.cross_check == CrossCheck::Full && self.config.backend != BackendChoice::Reference;
        is_wanted.then(|| ReferenceBackend::open(&self.config.host())).transpose()
    }

    fn comparison<'a>(
        &'a mut self,
        second: &'a mut dyn Backend,
        checker: &'static str,
        watch: &Watch,
    ) -> Comparison<'a> {
        Comparison { backends: [&mut *self.backend, second], checker, watch: watch.muted() }
    }

    /// A disputed sample stands as it is when its fault does not repeat.
    fn narrow_sample(&mut self, stop: Stop, watch: &Watch) -> Stop {
        let Stop::Disagreement(mut sample) = stop else { return stop };
        sample.backend = self.backend.description().backend;
        let narrowed = self.audit.take_disputed().and_then(|tree| {
            let mut reference = ReferenceBackend::open(&self.config.host()).ok()?;
            self.comparison(&mut reference, REFERENCE, watch).try_narrow::<u128>(&tree)
        });
        narrowed.unwrap_or(Stop::Disagreement(sample))
    }

    /// Moves to a hardware GPU once the job is large enough to repay its start-up.
    fn consider_gpu(&mut self, trees: &[Tree]) {
        let Some(nodes) = &mut self.nodes_on_trial else { return };
        let has_counted = *nodes > 0.0;
        *nodes += trees.iter().map(Tree::estimated_nodes).sum::<f64>();
        let rate = if self.config.merge { MERGED_NODES_PER_SECOND } else { RAW_NODES_PER_SECOND };
        if *nodes < rate * self.config.thread_count() as f64 * GPU_START_UP_SECONDS {
            return;
        }
        self.nodes_on_trial = None;
        // A GPU that does not open is no error here: nobody asked for it, and the host goes on.
        if let Some(Ok(gpu)) = has_hardware_gpu().then(|| open_gpu(&self.config)) {
            let host = std::mem::replace(&mut self.backend, gpu);
            self.predecessor = has_counted.then(|| host.description());
        }
    }
}

#[cfg(not(feature = "gpu"))]
fn has_hardware_gpu() -> bool {
    false
}

#[cfg(not(feature = "gpu"))]
fn open_gpu(_: &Config) -> Result<Box<dyn Backend>, Stop> {
    Err(no_gpu_build())
}

#[cfg(not(feature = "gpu"))]
pub fn no_gpu_build() -> Stop {
    Stop::Device("this build has no GPU backend; build with the `gpu` feature, or use --backend cpu".to_owned())
}

#[cfg(test)]
mod tests {
    use std::fmt::Debug;

    use super::*;
    use crate::backend::Disagreement;
    use crate::chess::MoveKind;
    use crate::notation::fen;

    /// Forgets en passant, and offers every result two plies deep as a sample.
    struct Forgetful;

    fn forgetful_perft(position: &Position, depth: u8, audit: &Audit) -> Result<u128, Stop> {
        if depth == 0 {
            return Ok(1);
        }
        let moves = position.legal_moves().into_iter().filter(|played| played.kind != MoveKind::EnPassant);
        let nodes =
            moves.map(|played| forgetful_perft(&position.after(played), depth - 1, audit)).sum::<Result<_, _>>()?;
        if depth == 2 && audit.is_enabled() {
            audit.check(&position.into(), 2, nodes)?;
        }
        Ok(nodes)
    }

    impl Backend for Forgetful {
        fn description(&self) -> Description {
            Description { backend: "forgetful".to_owned(), device: String::new(), software: false }
        }

        fn count(&mut self, trees: &[Tree], _: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
            let count = |tree: &Tree| {
                (0..=tree.depth).map(|ply| forgetful_perft(&tree.roots[0].position.unpack(), ply, audit)).collect()
            };
            trees.iter().map(count).collect()
        }

        fn stats(&mut self, tree: &Tree, watch: &Watch, _: &Audit) -> Result<Stats, Stop> {
            let mut reference = ReferenceBackend::open(&Config::default().host())?;
            Ok(Stats { en_passant: 0, ..Stats::ask(&mut reference, tree, watch)? })
        }
    }

    fn counter(cross_check: CrossCheck) -> Counter {
        Counter::around(Box::new(Forgetful), &Config { backend: BackendChoice::Cpu, cross_check, ..Config::default() })
    }

    fn disagreement<T: Debug>(result: Result<T, Stop>) -> Disagreement {
        let Err(Stop::Disagreement(found)) = result else { panic!("not caught: {result:?}") };
        assert!(fen::position(&found.fen).en_passant().is_some(), "{found}");
        *found
    }

    #[test]
    fn a_wrong_count_is_caught_and_narrowed_to_one_ply() {
        let trees = [Tree::of(&fen::position("position3"), 4)];
        for cross_check in [CrossCheck::Sample, CrossCheck::Full] {
            let found = disagreement(counter(cross_check).count(&trees, &Watch::default()));
            assert_eq!((found.what.as_str(), found.backend.as_str()), ("perft 1", "forgetful"));
            assert_eq!(found.answer.parse::<u32>().unwrap() + 1, found.checked_answer.parse::<u32>().unwrap());
        }
        assert!(counter(CrossCheck::Off).count(&trees, &Watch::default()).is_ok());
    }

    #[test]
    fn a_second_opinion_that_differs_is_a_disagreement() {
        let (position, watch) = (fen::position("position3"), Watch::default());
        let mut counter = counter(CrossCheck::Off);
        assert_eq!(counter.confirm(&position, 2, 191, &watch).unwrap(), Some("reference"));
        assert_eq!(disagreement(counter.confirm(&position, 3, 2810, &watch)).what, "perft 1");
    }

    #[test]
    fn wrong_statistics_are_caught_and_narrowed_to_one_ply() {
        let found =
            disagreement(counter(CrossCheck::Full).stats(&Tree::of(&fen::position("position3"), 3), &Watch::default()));
        assert_eq!(found.what, "the statistics at depth 1");
    }
}
