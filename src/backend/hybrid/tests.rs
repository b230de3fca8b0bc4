//! The scheduler with simulated devices, and with a software adapter that stands in for a card.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::adapters::{finder, on_adapters};
use super::level::{Host, PieceSource, ShareOut, WorkPiece};
use super::scheduler::Scheduler;
use super::simulation::{self, POSITIONS, SimulatedDevice};
use crate::backend::cpu::CpuBackend;
use crate::backend::gpu::count::Metric;
use crate::backend::*;
use crate::chess::Position;
use crate::gpu::faults::{Fault, Faults};
use crate::gpu::testing::{adapter_with, card_with};
use crate::notation::fen;

const SOUND: SimulatedDevice =
    SimulatedDevice { speed: 1.0, startup_seconds: 0.0, sound_pieces: u32::MAX, hangs: false };

type Warnings = Arc<Mutex<Vec<String>>>;

fn config(backend: BackendChoice, merge: bool) -> (Config, Warnings) {
    let warnings = Warnings::default();
    let heard = warnings.clone();
    let warn = Warn::to(move |text| heard.lock().unwrap().push(text.to_owned()));
    (Config { backend, merge, warn, threads: 1.try_into().ok(), ..Config::default() }, warnings)
}

/// Asserts the total and the progress of a simulated count, and gives each part's backend and share.
fn simulate(seconds: f64, depth: u8, devices: &[SimulatedDevice], config: &Config) -> Vec<(String, f64)> {
    let (mut backend, watch) = (simulation::backend(seconds, devices, config), Watch::default());
    let counts = backend.count(&[Tree::of(&Position::start(), depth)], &watch, &Audit::new(false)).unwrap();
    assert_eq!(counts[0].last(), Some(&POSITIONS.into()));
    assert!((watch.progress().0 - 1.0).abs() < 1e-6, "{:?}", watch.progress());
    assert!((backend.shares().iter().map(|(_, share)| share).sum::<f64>() - 1.0).abs() < 1e-9);
    backend.shares().into_iter().map(|(part, share)| (part.backend, share)).collect()
}

#[test]
fn a_much_faster_device_takes_a_merged_count_over_and_shares_a_raw_one() {
    let fast = [SimulatedDevice { speed: 5000.0, startup_seconds: 0.02, ..SOUND }];
    assert_eq!(simulate(600.0, 12, &fast, &config(BackendChoice::Auto, true).0), [("gpu".to_owned(), 1.0)]);
    let raw = simulate(600.0, 12, &fast, &config(BackendChoice::Auto, false).0);
    assert!(raw[0].0 == "cpu" && raw[0].1 > 0.0 && raw[1].1 > 0.5, "{raw:?}");
}

#[test]
fn auto_opens_nothing_for_short_work_and_looks_again_when_it_drags_on() {
    let failing = [SimulatedDevice { sound_pieces: 0, ..SOUND }];
    let (config, warnings) = config(BackendChoice::Auto, false);
    assert_eq!(simulate(0.01, 5, &failing, &config), [("cpu".to_owned(), 1.0)]);
    assert!(warnings.lock().unwrap().is_empty());
    assert!(simulate(600.0, 7, &[SimulatedDevice { speed: 5000.0, ..SOUND }], &config)[1].1 > 0.5);
}

#[test]
fn a_device_that_fails_or_hangs_holds_nothing_up() {
    for (merge, speed) in [(false, 1.0), (true, 1.0), (true, 50.0)] {
        for (sound_pieces, hangs) in [(0, false), (1, false), (0, true), (1, true)] {
            // A device that has taken over has one piece, and its own time limit.
            if speed > 1.0 && (hangs || sound_pieces > 0) {
                continue;
            }
            let (config, warnings) = config(BackendChoice::Hybrid, merge);
            simulate(0.1, 5, &[SimulatedDevice { speed, sound_pieces, hangs, ..SOUND }], &config);
            let warnings = warnings.lock().unwrap();
            assert!(warnings.len() <= 1 && (speed == 1.0 || warnings.len() == 1), "{warnings:?}");
        }
    }
}

#[test]
fn adapters_alone_go_on_while_one_is_left() {
    let (config, warnings) = config(BackendChoice::Gpu, true);
    let failing = SimulatedDevice { sound_pieces: 0, ..SOUND };
    let mut shares: Vec<f64> = simulate(0.05, 9, &[failing, SOUND], &config).iter().map(|&(_, share)| share).collect();
    shares.sort_by(f64::total_cmp);
    assert_eq!((shares, warnings.lock().unwrap().len()), (vec![0.0, 1.0], 1));

    let mut doomed = simulation::backend(0.05, &[failing; 2], &config);
    let outcome = doomed.count(&[Tree::of(&Position::start(), 9)], &Watch::default(), &Audit::new(false));
    assert!(matches!(outcome, Err(Stop::Device(_))), "{outcome:?}");
}

#[test]
fn an_interrupt_ends_a_shared_count() {
    for backend in [BackendChoice::Auto, BackendChoice::Gpu] {
        let (mut backend, watch) = (simulation::backend(1e5, &[SOUND; 2], &config(backend, false).0), Watch::default());
        std::thread::scope(|scope| {
            let counting =
                scope.spawn(|| backend.count(&[Tree::of(&Position::start(), 12)], &watch, &Audit::new(false)));
            std::thread::sleep(Duration::from_millis(50));
            watch.interrupt();
            assert!(matches!(counting.join().unwrap(), Err(Stop::Interrupted)));
        });
    }
}

/// The real host, which leaves the work to the device until that has failed, however slow it is to start.
/// A fault that is still to come strikes when a quarter of the level is gone.
struct PatientHost(CpuBackend, Warnings, Faults);

struct PatientLevel<'a>(&'a dyn PieceSource, &'a Warnings, &'a Watch, &'a Faults);

fn wait_for_a_warning(warnings: &Warnings, unless: impl Fn() -> bool) {
    let started = Instant::now();
    while warnings.lock().unwrap().is_empty() && !unless() {
        assert!(started.elapsed() < Duration::from_secs(300), "no device came");
        std::thread::sleep(Duration::from_millis(2));
    }
}

impl PatientHost {
    pub fn count_listed(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        wait_for_a_warning(&self.1, || watch.is_interrupted());
        watch.check().and_then(|()| self.0.count(trees, watch, audit))
    }

    pub fn last_stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        self.0.stats(tree, watch, audit)
    }
}

impl Backend for PatientHost {
    fn description(&self) -> Description {
        self.0.description()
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
}

impl Host for PatientHost {
    fn share(
        &self,
        forest: &[Tree],
        plies: u8,
        watch: &Watch,
        audit: &Audit,
        share_out: ShareOut,
    ) -> Result<Vec<Counts>, Stop> {
        self.0.share(forest, plies, watch, audit, &mut |level| share_out(&PatientLevel(level, &self.1, watch, &self.2)))
    }
}

impl PieceSource for PatientLevel<'_> {
    fn total(&self) -> u64 {
        self.0.total()
    }

    fn left(&self) -> u64 {
        self.0.left()
    }

    fn take(&self, size: u64, metric: Metric) -> Result<Option<WorkPiece>, Stop> {
        if self.left() < self.total() * 3 / 4 {
            self.3.reschedule(0);
        }
        self.0.take(size.min(self.total() / 32), metric)
    }

    /// The host gets the last quarter in any case.
    fn count_on_host(&self) -> Result<(), Stop> {
        wait_for_a_warning(self.1, || self.left() < self.total() / 4 || self.2.is_interrupted());
        self.0.count_on_host()
    }
}

/// `auto` on Kiwipete, with a card that has `faults`: the counts, the card's share, and the warnings.
fn auto_with(faults: &Faults, merge: bool) -> (Result<Vec<Counts>, Stop>, f64, Vec<String>) {
    let (config, warnings) = config(BackendChoice::Auto, merge);
    let config = Config { kernel: Kernel::Fills, ..config };
    let host = PatientHost(CpuBackend::open(&config.host()).unwrap(), warnings.clone(), faults.clone());
    let card = card_with(faults);
    let scheduler = Scheduler::new(Box::new(host), finder(&config, || Ok(vec![card])), &config);
    let mut counter = Counter::around(Box::new(scheduler), &config);
    let counts = counter.count(&[Tree::of(&fen::position("kiwipete"), 5)], &Watch::default());
    let share = counter.shares().iter().filter(|(part, _)| part.backend == "gpu").map(|(_, share)| share).sum();
    drop(counter);
    faults.assert_struck();
    (counts, share, warnings.lock().unwrap().clone())
}

const KIWIPETE: [u128; 6] = [1, 48, 2039, 97_862, 4_085_603, 193_690_690];

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_auto_lets_a_card_join() {
    for merge in [true, false] {
        let (counts, share, warnings) = auto_with(&Faults::default(), merge);
        assert_eq!(counts.unwrap(), [KIWIPETE]);
        assert!(share > 0.5 && warnings.is_empty(), "{share} {warnings:?}");
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_auto_ends_right_with_one_warning_when_a_card_fails_at_the_start() {
    use Fault::*;
    for fault in [DoesNotOpen, DoesNotCompile, ScarceMemory(1000), Hangs, IsLost] {
        let (counts, share, warnings) = auto_with(&Faults::new(fault, 0, 1), false);
        assert_eq!(
            (counts.unwrap(), share, warnings.len()),
            (vec![KIWIPETE.to_vec()], 0.0, 1),
            "{fault:?}: {warnings:?}"
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_auto_ends_right_with_one_warning_when_a_card_fails_in_mid_count() {
    use Fault::*;
    for (fault, merge) in [(ScarceMemory(0), false), (Hangs, false), (IsLost, true), (KillsSubmission, false)] {
        let (counts, share, warnings) = auto_with(&Faults::new(fault, u32::MAX, 1), merge);
        assert_eq!((counts.unwrap(), warnings.len()), (vec![KIWIPETE.to_vec()], 1), "{fault:?}: {warnings:?}");
        assert!(share > 0.0 && share < 1.0, "{fault:?}: {share}");
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_auto_never_passes_over_a_card_that_counts_wrongly() {
    let miscount = Fault::Miscompiles("return NullMove(passed, replies + 1u,", "return NullMove(passed, replies,");
    let (outcome, ..) = auto_with(&Faults::new(miscount, 0, 1), false);
    assert!(matches!(&outcome, Err(Stop::Disagreement(found)) if found.backend == "gpu"), "{outcome:?}");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_two_adapters_share_the_work() {
    let texts = [("startpos", 6), ("kiwipete", 2), ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", 6)];
    let (trees, watch) = (texts.map(|(text, depth)| Tree::of(&fen::position(text), depth)), Watch::default());
    let expected = Counter::open(&config(BackendChoice::Cpu, true).0).unwrap().count(&trees, &watch).unwrap();
    for merge in [true, false] {
        let adapters = vec![adapter_with(&Faults::default()); 2];
        let mut backend = on_adapters(adapters, &config(BackendChoice::Gpu, merge).0, Instant::now()).unwrap();
        assert_eq!(backend.count(&trees, &watch, &Audit::new(true)).unwrap(), expected);
        assert!(matches!(&backend.shares()[..], [(_, one), (_, other)] if *one > 0.0 && *other > 0.0));
        assert_eq!(backend.stats(&Tree::of(&Position::start(), 5), &watch, &Audit::new(true)).unwrap().mates[0], 347);
    }
}
