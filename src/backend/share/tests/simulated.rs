//! The real host with devices that count on the CPU, and fail as a script says.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::Mutex;
use plyforge_core::backend::cpu::CpuBackend;
use plyforge_core::backend::*;

use super::{BACKENDS, Job, config, device_nodes};
use crate::backend::device::{Hold, Label, Order, PerftDevice};
use crate::backend::share::{Candidate, Crew};
use crate::backend::trial::Trial;
use crate::backend::{BackendChoice, Config};
use crate::chess::Position;
use crate::frontier::Packed;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mishap {
    Fails,
    Panics,
    /// Until the test lets it go.
    Hangs,
    DropsARoot,
    CannotLoad,
    Miscounts,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum When {
    Opening,
    /// After so many sound parcels.
    Parcel(u32),
}

#[derive(Default)]
struct Script {
    mishap: Option<(Mishap, When)>,
    /// How often it is still to happen.
    times: AtomicU32,
    has_struck: AtomicBool,
    is_released: AtomicBool,
    openings: AtomicU32,
    parcels: AtomicU32,
    /// The most plies that it was asked for, and the most roots.
    deepest: AtomicU32,
    most_roots: AtomicUsize,
}

impl Script {
    fn new(mishap: Mishap, when: When, times: u32) -> Arc<Script> {
        Arc::new(Script { mishap: Some((mishap, when)), times: times.into(), ..Script::default() })
    }

    /// Acts out what is due now among `possible`, and gives that.
    fn act(&self, is_opening: bool, possible: impl Fn(Mishap) -> bool) -> Result<Option<Mishap>, Stop> {
        let is_due = |&(mishap, when): &(Mishap, When)| match when {
            When::Opening => is_opening,
            When::Parcel(sound) => !is_opening && possible(mishap) && self.parcels.load(SeqCst) >= sound,
        };
        let Some((mishap, _)) = self.mishap.filter(is_due) else { return Ok(None) };
        if self.times.fetch_update(SeqCst, SeqCst, |times| times.checked_sub(1)).is_err() {
            return Ok(None);
        }
        self.has_struck.store(true, SeqCst);
        while mishap == Mishap::Hangs && !self.is_released.load(SeqCst) {
            std::thread::sleep(Duration::from_millis(1));
        }
        match mishap {
            Mishap::Panics => std::panic::resume_unwind(Box::new(())),
            Mishap::DropsARoot | Mishap::Miscounts => Ok(Some(mishap)),
            _ => Err(Stop::Device("the simulated device failed".to_owned())),
        }
    }
}

/// In its trial it answers at once, and so passes for a very fast card.
struct Simulated {
    script: Arc<Script>,
    cpu: CpuBackend,
    /// The first preparation is for its trial.
    preparations: u32,
}

struct Nodes(Mutex<Vec<(Packed, Label)>>, Arc<Script>);

impl Hold for Nodes {
    fn append(&self, positions: &[Packed], labels: &[Label]) -> Result<(), Stop> {
        self.1.act(false, |mishap| mishap == Mishap::CannotLoad)?;
        self.0.lock().extend(positions.iter().copied().zip(labels.iter().copied()));
        Ok(())
    }
}

impl PerftDevice for Simulated {
    type Hold = Nodes;

    fn hold(&self) -> Nodes {
        Nodes(Mutex::default(), self.script.clone())
    }

    fn room(&self) -> u64 {
        1 << 16
    }

    fn prepare(&mut self, _: &Trial, _: f64, _: &Watch) -> Result<(), Stop> {
        self.preparations += 1;
        Ok(())
    }

    fn count(
        &mut self,
        hold: &mut Nodes,
        trees: usize,
        order: Order,
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Vec<u128>, Stop> {
        let mut nodes = std::mem::take(hold.0.get_mut());
        let mut trees = vec![Tree { roots: Vec::new(), depth: order.depth }; trees];
        let mut mishap = None;
        if self.preparations > 1 {
            mishap = self.script.act(false, |mishap| mishap != Mishap::CannotLoad)?;
            self.script.parcels.fetch_add(1, SeqCst);
            self.script.deepest.fetch_max(order.depth.into(), SeqCst);
            self.script.most_roots.fetch_max(nodes.len(), SeqCst);
        }
        match mishap {
            Some(Mishap::DropsARoot) => nodes.truncate(nodes.len() - 1),
            Some(_) => audit.check(&nodes[0].0, 1, 1000)?,
            None if self.preparations == 1 => {
                let mut counts = vec![0; order.metric.columns(order.depth)];
                counts[0] = (nodes.len() / trees.len()) as u128;
                return Ok(counts.repeat(trees.len()));
            }
            None => {}
        }
        for (position, Label { tag, weight }) in nodes {
            let weight = u128::from(weight) << (32 * (tag % (1 << Label::LIMB_BITS)));
            trees[tag as usize >> Label::LIMB_BITS].roots.push(Root { position, weight });
        }
        Ok(self.cpu.count_trees(&trees, order.metric, watch, audit)?.concat())
    }

    fn profile(&self) -> Profile {
        Profile::default()
    }
}

fn crew(config: &Config, scripts: &[Arc<Script>]) -> Crew {
    let candidate = |script: &Arc<Script>| {
        let description = Description { backend: "gpu".to_owned(), device: "simulated".to_owned(), software: true };
        let script = script.clone();
        Candidate::new(description, move |_| {
            script.openings.fetch_add(1, SeqCst);
            script.act(true, |_| true)?;
            let cpu = CpuBackend::open(&HostConfig { threads: 1, ..HostConfig::default() })?;
            Ok(Simulated { script: script.clone(), cpu, preparations: 0 })
        })
    };
    let candidates = scripts.iter().map(candidate).collect();
    Crew::new(config, Box::new(|| Ok(candidates))).unwrap()
}

#[test]
fn every_kind_of_count_is_shared_and_right() {
    let heavy = Root { position: (&Position::start()).into(), weight: u128::MAX >> 40 };
    let mixed = ["kiwipete", "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "position4"].map(crate::notation::fen::position);
    let mixed = mixed.iter().flat_map(|position| (0..=5).map(|depth| Tree::of(position, depth)));
    let jobs = [
        Job::of("position3", 7),
        Job::divide("startpos", 6, Metric::Nodes),
        Job::divide("position3", 6, Metric::Kinds),
        Job::new(mixed.chain([Tree { roots: vec![heavy], depth: 6 }]).collect(), Metric::Nodes),
    ];
    for (backend, merge) in BACKENDS.into_iter().flat_map(|backend| [(backend, true), (backend, false)]) {
        let (config, warnings) = config(backend, merge);
        let mut crew = Crew::seasoned(crew(&config, &[Arc::default(), Arc::default()]));
        for job in &jobs {
            let before = device_nodes(&crew);
            job.on_devices_until(&mut crew, |crew| device_nodes(crew) > before).unwrap();
        }
        drop(crew);
        assert_eq!(*warnings.lock(), [""; 0]);
    }
}

#[test]
fn a_fast_card_gets_a_level_near_the_roots_in_parcels_that_fit_it() {
    let (script, job) = (Arc::<Script>::default(), Job::of("position3", 8));
    let mut crew = Crew::seasoned(crew(&config(BackendChoice::Auto, true).0, std::slice::from_ref(&script)));
    Job::of("position3", 2).run(&mut crew).and_then(|()| crew.wait_until_open(&Watch::default())).unwrap();
    job.run(&mut crew).unwrap();
    assert!(script.deepest.load(SeqCst) > 3 && script.most_roots.load(SeqCst) < 1 << 15);
}

#[test]
fn a_device_that_fails_loses_its_parcel_and_is_tried_again() {
    use Mishap::*;
    let job = Job::of("position3", 7);
    let at_the_start = [Fails, Panics].map(|mishap| (mishap, When::Opening));
    let later = [Fails, Panics, DropsARoot, CannotLoad].map(|it| [0, 2].map(|sound| (it, When::Parcel(sound))));
    for (backend, merge) in BACKENDS.into_iter().zip([true, false, true]) {
        for (mishap, when) in at_the_start.into_iter().chain(later.concat()) {
            let ((config, warnings), script) = (config(backend, merge), Script::new(mishap, when, 1));
            let mut crew = Crew::seasoned(crew(&config, std::slice::from_ref(&script)));
            job.on_devices_until(&mut crew, |_| script.has_struck.load(SeqCst)).unwrap();
            let before = device_nodes(&crew);
            job.on_devices_until(&mut crew, |crew| script.openings.load(SeqCst) == 2 && device_nodes(crew) > before)
                .unwrap();
            drop(crew);
            let warnings = warnings.lock();
            assert!(
                matches!(&warnings[..], [only] if only.contains("trying again")),
                "{mishap:?} {when:?}: {warnings:?}"
            );
        }
    }
}

#[test]
fn a_device_that_never_answers_holds_nobody_up() {
    let job = Job::of("position3", 7);
    for (backend, merge) in BACKENDS.into_iter().zip([true, false, true]) {
        for when in [When::Opening, When::Parcel(0), When::Parcel(2)] {
            let script = Script::new(Mishap::Hangs, when, 1);
            // Under `gpu` only another device can count in its place.
            let other = (backend == BackendChoice::Gpu).then(Arc::default);
            let mut crew = Crew::seasoned(crew(
                &config(backend, merge).0,
                &Vec::from_iter(other.into_iter().chain([script.clone()])),
            ));
            if when == When::Opening {
                crew.patience_to_open = Duration::from_millis(50);
            }
            job.repeat_until(&mut crew, |_| script.has_struck.load(SeqCst)).unwrap();
            job.run(&mut crew).unwrap();
            script.is_released.store(true, SeqCst);
        }
    }
}

#[test]
fn a_device_that_keeps_failing_is_given_up() {
    let job = Job::of("position3", 6);
    for backend in BACKENDS {
        let ((config, warnings), script) =
            (config(backend, true), Script::new(Mishap::Fails, When::Parcel(0), u32::MAX));
        let mut crew = Crew::seasoned(crew(&config, std::slice::from_ref(&script)));
        let outcome = job.on_devices_until(&mut crew, |crew| !crew.roster.lock().has_hope());
        drop(crew);
        assert_eq!(script.openings.load(SeqCst), 3);
        match backend {
            BackendChoice::Gpu => assert!(matches!(outcome, Err(Stop::Device(why)) if why.contains("--backend cpu"))),
            _ => assert!(outcome.is_ok() && warnings.lock().last().unwrap().contains("goes on without")),
        }
    }
    let doomed = Script::new(Mishap::Fails, When::Opening, u32::MAX);
    job.run(&mut crew(&config(BackendChoice::Gpu, true).0, &[doomed, Arc::default()])).unwrap();
}

#[test]
fn a_wrong_count_or_an_overflow_ends_the_count_under_every_backend() {
    let job = Job::of("position3", 7);
    let too_heavy = [Tree { roots: vec![Root { weight: u128::MAX >> 24, ..job.trees[0].roots[0] }], depth: 7 }];
    for backend in BACKENDS {
        let script = Script::new(Mishap::Miscounts, When::Parcel(1), 1);
        let outcome = job.on_devices_until(&mut Crew::seasoned(crew(&config(backend, true).0, &[script])), |_| false);
        assert!(matches!(&outcome, Err(Stop::Disagreement(found)) if found.backend == "gpu"), "{outcome:?}");

        let mut crew = Crew::seasoned(crew(&config(backend, true).0, &[Arc::default()]));
        assert!(matches!(crew.count(&too_heavy, &Watch::default(), &Audit::new(false)), Err(Stop::Overflow)));
        job.on_devices_until(&mut crew, |crew| device_nodes(crew) > 0.0).unwrap();
    }
}

#[test]
fn auto_opens_nothing_for_short_work_and_an_interrupt_ends_long_work() {
    for backend in BACKENDS {
        let (script, watch) = (Arc::<Script>::default(), Watch::default());
        let mut crew = crew(&config(backend, false).0, std::slice::from_ref(&script));
        Job::of("startpos", 4).run(&mut crew).unwrap();
        assert_eq!(script.openings.load(SeqCst), u32::from(backend != BackendChoice::Auto));
        std::thread::scope(|scope| {
            let counting = scope.spawn(|| crew.count(&[Tree::of(&Position::start(), 10)], &watch, &Audit::new(false)));
            while script.deepest.load(SeqCst) <= 3 && !counting.is_finished() {
                std::thread::sleep(Duration::from_millis(1));
            }
            watch.interrupt();
            assert!(matches!(counting.join().unwrap(), Err(Stop::Interrupted)));
        });
    }
}
