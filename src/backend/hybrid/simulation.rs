//! A host and devices that only sleep, for testing and timing the scheduler. Their figures say nothing of any GPU.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::level::{Host, PieceSource, ShareOut, WorkPiece};
use super::scheduler::Scheduler;
use super::takers::Opener;
use crate::backend::config::Config;
use crate::backend::gpu::count::Metric;
use crate::backend::{Audit, Backend, Counts, Description, Root, Stats, Stop, Tree, Watch};
use crate::chess::Position;

/// The positions of the simulated level, each of which is one node.
pub const POSITIONS: u64 = 1 << 20;
/// As on the real host.
const HOST_PIECES: u64 = 2048;
const SHARE_OF_MERGING: f64 = 0.12;
const LATENCY: f64 = 0.0005;

#[derive(Clone, Copy, Debug)]
pub struct SimulatedDevice {
    /// Over the host's.
    pub speed: f64,
    pub startup_seconds: f64,
    /// It counts so many pieces, and then fails or hangs.
    pub sound_pieces: u32,
    pub hangs: bool,
}

/// A job that takes the host alone `seconds`. Its one tree is the start position, at any depth but 0.
pub fn backend(seconds: f64, devices: &[SimulatedDevice], config: &Config) -> Box<dyn Backend> {
    let opener = |&device: &SimulatedDevice| -> Opener {
        Box::new(move |_, _| {
            std::thread::sleep(Duration::from_secs_f64(device.startup_seconds));
            Ok((
                Box::new(Sleeper { seconds: seconds / device.speed, merge: false, device: Some(device) }),
                device.speed,
            ))
        })
    };
    let openers = devices.iter().map(opener).collect();
    let host = Sleeper { seconds, merge: config.merge, device: None };
    Box::new(Scheduler::new(Box::new(host), Box::new(|_| Ok(openers)), config))
}

struct Sleeper {
    /// For the whole job.
    seconds: f64,
    merge: bool,
    device: Option<SimulatedDevice>,
}

fn sleep_until(end: Instant, watch: &Watch) -> Result<(), Stop> {
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        watch.check()?;
        std::thread::sleep(left.min(Duration::from_millis(2)));
    }
    Ok(())
}

fn after(seconds: f64) -> Instant {
    Instant::now() + Duration::from_secs_f64(seconds)
}

impl Sleeper {
    pub fn count_listed(&mut self, trees: &[Tree], watch: &Watch, _: &Audit) -> Result<Vec<Counts>, Stop> {
        if let Some(device) = &mut self.device {
            if device.sound_pieces == 0 {
                sleep_until(after(if device.hangs { 1e6 } else { 0.0 }), watch)?;
                return Err(Stop::Device("the simulated device failed".to_owned()));
            }
            device.sound_pieces -= 1;
        }
        let nodes = if trees[0].depth == 0 { trees[0].roots[0].weight } else { POSITIONS.into() };
        let latency = self.device.map_or(0.0, |_| LATENCY);
        sleep_until(after(latency + self.seconds * nodes as f64 / POSITIONS as f64), watch)?;
        watch.advance(1.0, nodes as f64);
        let mut counts = vec![0; usize::from(trees[0].depth)];
        counts.push(nodes);
        Ok(vec![counts])
    }

    pub fn last_stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        Ok(Stats {
            nodes: self.count(std::slice::from_ref(tree), watch, audit)?.concat().iter().sum(),
            ..Stats::default()
        })
    }
}

impl Backend for Sleeper {
    fn description(&self) -> Description {
        let backend = if self.device.is_some() { "gpu" } else { "cpu" }.to_owned();
        Description { backend, device: "simulated".to_owned(), software: true }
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

impl Host for Sleeper {
    fn share(
        &self,
        _: &[Tree],
        plies_left: u8,
        watch: &Watch,
        _: &Audit,
        share_out: ShareOut,
    ) -> Result<Vec<Counts>, Stop> {
        let merging = if self.merge && plies_left == 3 { self.seconds * SHARE_OF_MERGING } else { 0.0 };
        sleep_until(after(merging), watch)?;
        let level =
            SimulatedLevel { left: POSITIONS.into(), counted: 0.into(), seconds: self.seconds - merging, watch };
        share_out(&level).map(|()| vec![vec![level.counted.into_inner().into()]])
    }
}

struct SimulatedLevel<'a> {
    left: AtomicU64,
    counted: AtomicU64,
    seconds: f64,
    watch: &'a Watch,
}

impl PieceSource for SimulatedLevel<'_> {
    fn total(&self) -> u64 {
        POSITIONS
    }

    fn left(&self) -> u64 {
        self.left.load(Relaxed)
    }

    fn take(&self, size: u64, metric: Metric) -> Result<Option<WorkPiece>, Stop> {
        let size =
            self.left.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(size))).unwrap_or(0).min(size);
        let trees =
            vec![Tree { roots: vec![Root { position: (&Position::start()).into(), weight: size.into() }], depth: 0 }];
        Ok((size > 0).then(|| WorkPiece {
            metric,
            trees,
            indices: vec![0],
            size,
            share: size as f64 / POSITIONS as f64,
        }))
    }

    fn count_on_host(&self) -> Result<(), Stop> {
        let mut end = Instant::now();
        while let Some(WorkPiece { size, share, .. }) = self.take(POSITIONS / HOST_PIECES, Metric::Nodes)? {
            end += Duration::from_secs_f64(self.seconds * share);
            sleep_until(end, self.watch)?;
            self.counted.fetch_add(size, Relaxed);
            self.watch.advance(share, size as f64);
        }
        Ok(())
    }
}
