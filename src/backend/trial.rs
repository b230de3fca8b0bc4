//! Short raw counts on positions like a job's own, for measuring what counts them.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::time::Instant;

use super::config::Config;
use super::cpu::CpuBackend;
use super::{Audit, Backend, Root, Stop, Tree, Watch};
use crate::chess::Position;
use crate::chess::random::{self, Rng};
use crate::frontier::Packed;

/// The last plies take nearly all the time of a count.
const DEPTH: u8 = 3;
const LONGEST_PLAYOUT: u8 = 8;
const SHORTEST_PLAYOUT: u8 = 4;
const MOST_STARTS: usize = 256;
/// Enough for a few milliseconds of one thread.
const HOST_ROOTS: usize = 512;

/// Some of a job's roots, each with the plies from there to the job's last levels.
#[derive(Clone)]
pub struct Trial(Vec<(Position, u8)>);

impl Trial {
    pub fn of(trees: &[Tree]) -> Trial {
        let deepest = trees.iter().map(|tree| tree.depth).max().unwrap_or(0);
        let peers = || trees.iter().filter(|tree| tree.depth == deepest);
        let stride = peers().map(|tree| tree.roots.len()).sum::<usize>().div_ceil(MOST_STARTS).max(1);
        let plies = deepest.saturating_sub(DEPTH).clamp(SHORTEST_PLAYOUT, LONGEST_PLAYOUT);
        let roots = peers().flat_map(|tree| &tree.roots).step_by(stride).map(|root| root.position.unpack());
        let mut starts: Vec<_> = roots.filter(Position::has_legal_move).map(|root| (root, plies)).collect();
        if starts.is_empty() {
            starts.push((Position::start(), plies));
        }
        Trial(starts)
    }

    pub fn mean_piece_count(&self) -> u32 {
        self.0.iter().map(|(root, _)| root.board().occupied().len()).sum::<u32>() / self.0.len() as u32
    }

    /// Raw. The host's threads may be busy, so one more is timed, for so short a while that it has a core to itself.
    pub fn host_rate(&self, config: &Config, watch: &Watch) -> Result<f64, Stop> {
        let one_thread =
            Config { threads: NonZeroUsize::new(1), merge: false, memory: Some(64 << 20), ..Config::default() };
        let (mut host, trees) = (CpuBackend::open(&one_thread.host())?, [self.tree(HOST_ROOTS)]);
        let rate = rate(|| Ok(host.count(&trees, &watch.muted(), &Audit::new(false))?.concat().pop().unwrap_or(0)))?;
        Ok(rate * config.thread_count() as f64)
    }

    /// A tree with at most so many roots, all distinct, from random playouts.
    pub fn tree(&self, roots: usize) -> Tree {
        let mut rng = Rng::new(0);
        let play = |&(start, plies): &(Position, u8)| {
            let reached = random::game(start, &mut rng).take(usize::from(plies) + 1).last();
            Packed::from(&reached.unwrap_or(start))
        };
        let distinct: BTreeSet<Packed> = self.0.iter().cycle().take(roots).map(play).collect();
        Tree { roots: distinct.into_iter().map(|position| Root { position, weight: 1 }).collect(), depth: DEPTH }
    }
}

/// The nodes a second of the fastest of three calls of `count`, which gives its nodes. The first call also warms up.
pub fn rate(mut count: impl FnMut() -> Result<u128, Stop>) -> Result<f64, Stop> {
    (0..3).try_fold(0.0, |best: f64, _| {
        let started = Instant::now();
        let nodes = count()?.max(1) as f64;
        Ok(best.max(nodes / started.elapsed().as_secs_f64().max(1e-9)))
    })
}
