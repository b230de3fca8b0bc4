//! Positions like those of a job's last level, for measuring what counts them.

use std::collections::BTreeSet;

use plyforge_core::backend::cpu::{CpuBackend, LAST_PLIES};
use plyforge_core::backend::{Audit, Backend, HostConfig, Metric, Query, Root, Roots, Stop, Tree, Watch};

use super::clock::{Elapsed, Stopwatch};
use crate::chess::Position;
use crate::chess::random::{self, Rng};
use crate::frontier::{Packed, SideOrder};

const LONGEST_PLAYOUT: u8 = 6;
const SHORTEST_PLAYOUT: u8 = 2;
const MOST_STARTS: usize = 64;
/// Enough for a few milliseconds of one thread.
const ROOTS: usize = 2048;
const HOST_MEMORY: u64 = 32 << 20;

/// Some of a job's roots, and the plies from there to near its last level.
#[derive(Clone)]
pub struct Trial {
    starts: Vec<Packed>,
    plies: u8,
    pub metric: Metric,
}

/// What one thread gets through in a second.
pub struct ThreadRates {
    /// Positions of the last level, if it is to count any.
    pub counting: Option<f64>,
    /// Positions whose children are stored.
    pub expanding: f64,
}

impl Trial {
    pub fn of(query: Query) -> Result<Trial, Stop> {
        let starts = query.roots.sample(MOST_STARTS)?.iter().map(|root| root.position).collect();
        Ok(Trial { starts, plies: query.depth.saturating_sub(LAST_PLIES + 2), metric: query.metric })
    }

    /// For a deep count of `position`.
    pub fn below(position: &Position) -> Trial {
        Trial { starts: vec![position.into()], plies: LONGEST_PLAYOUT, metric: Metric::Nodes }
    }

    pub fn mean_piece_count(&self) -> u32 {
        let pieces = self.starts.iter().map(|start| (start.diagonal | start.straight | start.special).count_ones());
        pieces.sum::<u32>() / self.starts.len().max(1) as u32
    }

    /// Distinct, and in groups as those of a level are: one player has moved twice at the end of a random playout.
    pub fn roots(&self) -> Vec<Root> {
        let children = |parent: Position| parent.legal_moves().into_iter().map(move |played| parent.after(played));
        let twice = |parent: Position| children(parent).filter_map(|child| child.after_pass()).flat_map(children);
        let (mut rng, mut roots) = (Rng::new(0), Vec::new());
        let plies = self.plies.clamp(SHORTEST_PLAYOUT, LONGEST_PLAYOUT).into();
        let starts = self.starts.iter().cycle().take(MOST_STARTS).map(Packed::unpack);
        // Where no game goes on, any position will do.
        for start in starts.chain([Position::start()]) {
            let reached = random::game(start, &mut rng).take(plies).last().unwrap_or(start);
            let group = twice(reached).filter_map(|moved| moved.after_pass()).map(|position| Packed::from(&position));
            roots.extend(BTreeSet::from_iter(group).into_iter().map(|position| Root { position, weight: 1 }));
            if roots.len() >= ROOTS {
                break;
            }
        }
        roots.truncate(ROOTS);
        roots
    }

    /// The host's threads may be busy, so this one is timed, by its own clock.
    pub fn time_a_thread(&self, merge: bool, counts: bool, watch: &Watch) -> Result<ThreadRates, Stop> {
        let mut host = CpuBackend::open(&HostConfig { threads: 1, memory: HOST_MEMORY, merge, disk: None })?;
        let (tree, audit) = (Tree { roots: self.roots(), depth: 0 }, Audit::new(false));
        let rate = |work: &mut dyn FnMut() -> Result<(), Stop>| {
            (0..3).try_fold(0.0, |best: f64, _| {
                let stopwatch = Stopwatch::start();
                work()?;
                // Some systems count a thread's time in steps that are longer than the trial.
                let Elapsed { wall, running } = stopwatch.read();
                let time = if running.is_zero() { wall } else { running.min(wall) };
                Ok::<_, Stop>(best.max(tree.roots.len() as f64 / time.as_secs_f64().max(1e-9)))
            })
        };
        let levels = host.whole_levels(watch);
        let level = levels.first(std::slice::from_ref(&tree), SideOrder::default())?;
        let expanding = rate(&mut || levels.next(&level, &audit, 0.0).map(drop))?;
        let query = Query { roots: Roots::Stored(&level), depth: LAST_PLIES, metric: self.metric };
        let counting = if counts { Some(rate(&mut || host.answer(query, watch, &audit).map(drop))?) } else { None };
        Ok(ThreadRates { counting, expanding })
    }
}
