//! How near a shared count comes to the ideal time. The host is the real one; the devices take its parcels and sleep.
//! These are figures of the host's code, and of no GPU: `cargo bench --features internals --bench scheduler`, with
//! `feeding`, `sharing` or `auto` after `--` for one part.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cpu_time::{ProcessTime, ThreadTime};
use parking_lot::Mutex;
use plyforge::internals::backend::device::{Hold, Label, Order, PerftDevice};
use plyforge::internals::backend::share::{Candidate, Crew};
use plyforge::internals::backend::trial::Trial;
use plyforge::internals::backend::{BackendChoice, Config};
use plyforge::internals::jobs::deep::Unit;
use plyforge_core::backend::cpu::CpuBackend;
use plyforge_core::backend::{Audit, Backend, Description, Metric, Profile, Query, Roots, Stop, Tree, Watch};
use plyforge_core::chess::Position;
use plyforge_core::frontier::Packed;

/// From the start position, by ply.
const PATHS: [u64; 8] = [1, 20, 400, 8902, 197_281, 4_865_609, 119_060_324, 3_195_901_860];
const DISTINCT: [u64; 8] = [1, 20, 400, 5362, 72_078, 822_518, 9_417_681, 96_400_068];
/// For each level that a device makes.
const ROUND_TRIP: f64 = 2e-4;

/// What a simulated device is like, and what it has been through.
#[derive(Default)]
struct Model {
    depth: u8,
    /// For the whole of the last three plies.
    seconds: f64,
    startup: Duration,
    /// Of the threads that feed it, and what they were given.
    nanos: AtomicU64,
    nodes: AtomicU64,
}

struct Sleeper {
    model: Arc<Model>,
    /// This thread's time when it last answered.
    since: Option<Duration>,
}

/// It is written as a staging buffer would be.
#[derive(Default)]
struct Buffers(Mutex<(Vec<Packed>, Vec<Label>)>);

impl Hold for Buffers {
    fn append(&self, positions: &[Packed], labels: &[Label]) -> Result<(), Stop> {
        let buffers = &mut *self.0.lock();
        buffers.0.extend_from_slice(positions);
        buffers.1.extend_from_slice(labels);
        Ok(())
    }
}

impl PerftDevice for Sleeper {
    type Hold = Buffers;

    fn hold(&self) -> Buffers {
        Buffers::default()
    }

    fn room(&self) -> u64 {
        (8 << 30) / 48
    }

    fn prepare(&mut self, _: &Trial, _: f64, _: &Watch) -> Result<(), Stop> {
        Ok(())
    }

    /// It gives the paths to its roots, and no nodes below them.
    fn count(
        &mut self,
        hold: &mut Buffers,
        trees: usize,
        order: Order,
        watch: &Watch,
        _: &Audit,
    ) -> Result<Vec<u128>, Stop> {
        let (started, model, (positions, labels)) = (Instant::now(), &self.model, hold.0.get_mut());
        model.nanos.fetch_add(
            self.since.map_or(0, |since| (ThreadTime::now().as_duration() - since).as_nanos() as u64),
            Relaxed,
        );
        model.nodes.fetch_add(labels.len() as u64, Relaxed);
        let columns = order.metric.columns(order.depth);
        let mut counts = vec![0; trees * columns];
        for Label { tag, weight } in labels.iter() {
            counts[(tag >> Label::LIMB_BITS) as usize * columns] += u128::from(*weight);
        }
        let level = if order.merge { DISTINCT } else { PATHS }[usize::from(model.depth.saturating_sub(order.depth))];
        let part = labels.len() as f64 / level as f64;
        // As the CPU backend loses merging between work units.
        let most_loss = if order.merge && order.depth > 3 { 1.45f64.powi(i32::from(order.depth) - 2) } else { 1.0 };
        // Merging is taken to be a third of its time for the last three plies.
        let seconds =
            model.seconds * part * if order.depth < 3 { 2.0 / 3.0 } else { part.powf(-0.2).clamp(1.0, most_loss) };
        let latency = if model.seconds > 0.0 { ROUND_TRIP * f64::from(order.depth - 1) } else { 0.0 };
        while let Some(left) = Duration::from_secs_f64(seconds + latency).checked_sub(started.elapsed()) {
            watch.check()?;
            std::thread::sleep(left.min(Duration::from_millis(50)));
        }
        positions.clear();
        labels.clear();
        self.since = Some(ThreadTime::now().as_duration());
        Ok(counts)
    }

    fn profile(&self) -> Profile {
        Profile::default()
    }
}

fn crew(backend: BackendChoice, merge: bool, model: &Arc<Model>) -> Result<Crew> {
    let description = Description { backend: "gpu".to_owned(), device: "simulated".to_owned(), software: true };
    let model = model.clone();
    let candidate = Candidate::new(description, move |_| {
        std::thread::sleep(model.startup);
        Ok(Sleeper { model: model.clone(), since: None })
    });
    Ok(Crew::new(&Config { backend, merge, ..Config::default() }, Box::new(|| Ok(vec![candidate])))?)
}

fn cpu(merge: bool) -> Result<CpuBackend> {
    Ok(CpuBackend::open(&Config { merge, ..Config::default() }.host())?)
}

/// The seconds of a count of the start position. No path may be missing down to the level that was handed out.
fn time(backend: &mut dyn Backend, depth: u8) -> Result<f64> {
    let (started, trees) = (Instant::now(), [Tree::of(&Position::start(), depth)]);
    let counts = backend.count(&trees, &Watch::default(), &Audit::new(false))?.concat();
    ensure!(counts.iter().zip(PATHS).take(4).all(|(&found, paths)| found == paths.into()), "paths are missing");
    Ok(started.elapsed().as_secs_f64())
}

fn feeding() -> Result<()> {
    println!("A unit of perft(9) and a device that answers at once: nanoseconds for each position");
    for (name, option, branches) in [("total", "--no-divide", 1), ("divide", "--ply=6", 20)] {
        let folder = tempfile::tempdir()?;
        let mut split = std::process::Command::new(env!("CARGO_BIN_EXE_plyforge"));
        split.args(["split", "--depth=9", "--units=2", option, "--dir"]).arg(folder.path());
        ensure!(split.output()?.status.success(), "split failed");
        let unit = Unit::parse(std::fs::read(folder.path().join("units/000000.unit"))?, branches).context("no unit")?;
        let (started, process) = (Instant::now(), ProcessTime::now());
        let levels: Option<Vec<_>> = unit.batches(3, 256 << 20).map(|batch| Some(Arc::new(batch?.roots))).collect();
        let (levels, reading) = (levels.context("no unit")?, [process.elapsed(), started.elapsed()]);

        let model = Arc::new(Model { depth: 9, ..Model::default() });
        let mut crew = crew(BackendChoice::Gpu, true, &model)?;
        let mut count_all = || {
            levels.iter().try_for_each(|level| {
                let query = Query { roots: Roots::Stored(level), depth: 3, metric: Metric::Nodes };
                crew.answer(query, &Watch::default(), &Audit::new(false)).map(drop)
            })
        };
        count_all()?;
        [&model.nanos, &model.nodes].iter().for_each(|sum| sum.store(0, Relaxed));
        let (started, process) = (Instant::now(), ProcessTime::now());
        count_all()?;
        let each = |time: Duration| time.as_nanos() as f64 / model.nodes.load(Relaxed) as f64;
        println!(
            "{name:>8}: {:.1} on the thread that feeds it, {:.1} on all threads, {:.1} on the clock. Reading it: {:.1}, {:.1}",
            each(Duration::from_nanos(model.nanos.load(Relaxed))),
            each(process.elapsed()),
            each(started.elapsed()),
            each(reading[0]),
            each(reading[1]),
        );
    }
    Ok(())
}

fn sharing() -> Result<()> {
    println!("A device that is open: seconds; over the best that the host's own merging allows; over perfect sharing");
    for (kind, merge, depth) in [("raw", false, 8), ("merged", true, 9)] {
        for speed in [0.01, 1.0, 10.0, 50.0] {
            let mut alone = cpu(merge)?;
            let whole = time(&mut alone, depth)?;
            let making = alone.profile().stages.get("expand").copied().unwrap_or(0.0);
            let model = Arc::new(Model { depth, seconds: (whole - making) / speed, ..Model::default() });
            let mut crew = crew(BackendChoice::Auto, merge, &model)?.seasoned();
            time(&mut crew, 6)?;
            crew.wait_until_open(&Watch::default())?;
            let seconds = time(&mut crew, depth)?;
            let [best, perfect] = [making + (whole - making) / (1.0 + speed), whole / (1.0 + speed)];
            println!(
                "{kind:>8}, {speed:>4} times the host: {seconds:.3}  {:.3}  {:.3}",
                seconds / best,
                seconds / perfect
            );
        }
    }
    Ok(())
}

fn auto() -> Result<()> {
    println!("A device with a hundredth of the speed that starts in 1 s: auto over cpu, with opening and closing");
    for (depth, runs) in [(5, 201), (6, 101), (7, 21), (8, 7), (9, 3)] {
        let mut ratios = Vec::new();
        for _ in 0..runs {
            let started = Instant::now();
            time(&mut cpu(true)?, depth)?;
            let alone = started.elapsed().as_secs_f64();
            let model = Model { depth, seconds: 100.0 * alone, startup: Duration::from_secs(1), ..Model::default() };
            let started = Instant::now();
            time(&mut crew(BackendChoice::Auto, true, &Arc::new(model))?, depth)?;
            ratios.push((started.elapsed().as_secs_f64() / alone, alone));
        }
        ratios.sort_by(|one, other| one.0.total_cmp(&other.0));
        println!("   depth {depth}, {:.4} s: {:.3}, the median of {runs}", ratios[runs / 2].1, ratios[runs / 2].0);
    }
    Ok(())
}

fn main() -> Result<()> {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let parts = [("feeding", feeding as fn() -> Result<()>), ("sharing", sharing), ("auto", auto)];
    parts
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
        .try_for_each(|(_, run)| run())
}
