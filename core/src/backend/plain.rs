//! A generator of one position at a time as a backend: no vectors, no merging and no skipped moves.

use std::marker::PhantomData;

use rayon::prelude::*;

use super::{Audit, Backend, Counts, Description, HostConfig, Metric, Query, Root, Stats, Stop, Watch, add_weighted};
use crate::chess::Position;
use crate::reference::{self, Mailbox};

/// Subtrees up to this depth are too small to share among threads.
const SERIAL_DEPTH: u8 = 3;

/// A position that knows its own moves.
pub trait PlainBoard: Send + Sync + Sized {
    const NAME: &'static str;

    fn of(position: &Position) -> Self;
    fn children(&self) -> Vec<Self>;
    /// Adds the nodes at each ply below this one to `nodes`, whose first entry is ply 1.
    fn add_nodes_by_ply(&self, nodes: &mut [u128]);
    fn stats_of_moves(&self) -> Stats;
}

impl PlainBoard for Mailbox {
    const NAME: &'static str = "reference";

    fn of(position: &Position) -> Mailbox {
        position.into()
    }

    fn children(&self) -> Vec<Mailbox> {
        self.successors().into_iter().map(|(_, child)| child).collect()
    }

    fn add_nodes_by_ply(&self, nodes: &mut [u128]) {
        reference::add_nodes_by_ply(self, nodes);
    }

    fn stats_of_moves(&self) -> Stats {
        Stats::by_reference(self)
    }
}

/// The rules' own generator, a second opinion on counts too large for the reference.
impl PlainBoard for Position {
    const NAME: &'static str = "bitboard";

    fn of(position: &Position) -> Position {
        *position
    }

    fn children(&self) -> Vec<Position> {
        self.legal_moves().iter().map(|&played| self.after(played)).collect()
    }

    fn add_nodes_by_ply(&self, nodes: &mut [u128]) {
        match nodes {
            [] => {}
            [last] => *last += u128::from(self.count_legal_moves()),
            [next, deeper @ ..] => {
                for &played in &self.legal_moves() {
                    *next += 1;
                    self.after(played).add_nodes_by_ply(deeper);
                }
            }
        }
    }

    fn stats_of_moves(&self) -> Stats {
        Stats::by_rules(self)
    }
}

pub struct PlainBackend<G> {
    pool: rayon::ThreadPool,
    generator: PhantomData<G>,
}

pub type ReferenceBackend = PlainBackend<Mailbox>;

impl<G> PlainBackend<G> {
    pub fn open(config: &HostConfig) -> Result<PlainBackend<G>, Stop> {
        Ok(PlainBackend { pool: config.thread_pool()?, generator: PhantomData })
    }
}

impl<G: PlainBoard> Backend for PlainBackend<G> {
    fn description(&self) -> Description {
        let device = super::cpu::threads_in_words(self.pool.current_num_threads());
        Description { backend: G::NAME.to_owned(), device, software: false }
    }

    fn answer(&mut self, query: Query, watch: &Watch, _: &Audit) -> Result<Vec<Counts>, Stop> {
        let (Query { depth, metric, .. }, trees) = (query, query.roots.unpacked()?);
        let zeros = || vec![0; metric.columns(depth)];
        let count_tree = |roots: &Vec<Root>| {
            let fraction = 1.0 / (trees.len() * roots.len()) as f64;
            let by_root = roots.par_iter().map(|root| {
                let below = count_below(&G::of(&root.position.unpack()), depth, metric, fraction, watch)?;
                let mut counts = vec![0; metric.width()];
                counts[0] = 1;
                add_by_column(zeros(), root.weight, &[counts, below].concat())
            });
            by_root.try_reduce(zeros, |sum, counts| add_by_column(sum, 1, &counts))
        };
        self.pool.install(|| trees.par_iter().map(count_tree).collect())
    }
}

fn add_by_column(mut sum: Counts, weight: u128, counts: &[u128]) -> Result<Counts, Stop> {
    sum.iter_mut().zip(counts).try_for_each(|(total, &count)| add_weighted(total, weight, count))?;
    Ok(sum)
}

/// The plies from 1 on.
fn count_below(
    board: &impl PlainBoard,
    depth: u8,
    metric: Metric,
    fraction: f64,
    watch: &Watch,
) -> Result<Counts, Stop> {
    watch.check()?;
    let zeros = |plies: u8| vec![0; usize::from(plies) * metric.width()];
    if depth <= SERIAL_DEPTH {
        let mut counts = zeros(depth);
        match metric {
            Metric::Nodes => board.add_nodes_by_ply(&mut counts),
            Metric::Kinds => add_kinds_by_ply(board, &mut counts),
        }
        watch.advance(fraction, depth.checked_sub(1).map_or(1.0, |last| metric.nodes(&counts, last) as f64));
        return Ok(counts);
    }
    let children = board.children();
    let each = fraction / children.len() as f64;
    let by_child = children.par_iter().map(|child| count_below(child, depth - 1, metric, each, watch));
    let deeper = by_child.try_reduce(|| zeros(depth - 1), |sum, counts| add_by_column(sum, 1, &counts))?;
    let next = match metric {
        Metric::Nodes => vec![children.len() as u128],
        Metric::Kinds => board.stats_of_moves().columns().to_vec(),
    };
    Ok([next, deeper].concat())
}

/// So few plies cannot wrap.
fn add_kinds_by_ply(board: &impl PlainBoard, counts: &mut [u128]) {
    let Some((next, deeper)) = counts.split_at_mut_checked(Metric::Kinds.width()) else { return };
    next.iter_mut().zip(board.stats_of_moves().columns()).for_each(|(total, count)| *total += count);
    if !deeper.is_empty() {
        board.children().iter().for_each(|child| add_kinds_by_ply(child, deeper));
    }
}
