//! A generator of one position at a time as a backend: no vectors, no merging and no skipped moves.

use std::marker::PhantomData;

use rayon::prelude::*;

use super::{Audit, Backend, Counts, Description, HostConfig, Stats, Stop, Tree, Watch, add_weighted};
use crate::chess::Position;
use crate::reference::{self, Mailbox};

/// Subtrees up to this depth are too small to share among threads.
const SERIAL_DEPTH: u8 = 3;

/// A position that knows its own moves.
pub trait Generator: Send + Sync + Sized {
    const NAME: &'static str;

    fn of(position: &Position) -> Self;
    fn children(&self) -> Vec<Self>;
    /// Adds the nodes at each ply below this one to `nodes`, whose first entry is ply 1.
    fn add_nodes_by_ply(&self, nodes: &mut [u128]);
    fn stats_of_moves(&self) -> Stats;
}

impl Generator for Mailbox {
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
        super::stats::reference_stats(self)
    }
}

/// The rules' own generator, a second opinion on counts too large for the reference.
impl Generator for Position {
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
        super::cpu::stats_of_moves(self)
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

impl<G: Generator> Backend for PlainBackend<G> {
    fn description(&self) -> Description {
        let device = super::cpu::threads_in_words(self.pool.current_num_threads());
        Description { backend: G::NAME.to_owned(), device, software: false }
    }

    fn count(&mut self, trees: &[Tree], watch: &Watch, _: &Audit) -> Result<Vec<Counts>, Stop> {
        let count_tree = |tree: &Tree| {
            let share = 1.0 / (trees.len() * tree.roots.len()) as f64;
            let by_root = tree.roots.par_iter().map(|root| {
                let counts = count(&G::of(&root.position.unpack()), tree.depth, share, watch)?;
                add_by_ply(vec![0; counts.len()], root.weight, &counts)
            });
            by_root.try_reduce(|| vec![0; usize::from(tree.depth) + 1], |sum, counts| add_by_ply(sum, 1, &counts))
        };
        self.pool.install(|| trees.par_iter().map(count_tree).collect())
    }

    fn stats(&mut self, tree: &Tree, watch: &Watch, _: &Audit) -> Result<Stats, Stop> {
        let mut total = Stats::default();
        for root in &tree.roots {
            let board = G::of(&root.position.unpack());
            let share = 1.0 / tree.roots.len() as f64;
            total.add_weighted(root.weight, &self.pool.install(|| stats(&board, tree.depth, share, watch))?)?;
        }
        Ok(total)
    }
}

fn add_by_ply(mut sum: Counts, weight: u128, counts: &[u128]) -> Result<Counts, Stop> {
    sum.iter_mut().zip(counts).try_for_each(|(total, &nodes)| add_weighted(total, weight, nodes))?;
    Ok(sum)
}

fn count(board: &impl Generator, depth: u8, share: f64, watch: &Watch) -> Result<Counts, Stop> {
    watch.check()?;
    let mut counts = vec![0; usize::from(depth)];
    if depth <= SERIAL_DEPTH {
        board.add_nodes_by_ply(&mut counts);
        watch.advance(share, counts.last().map_or(1.0, |&nodes| nodes as f64));
    } else {
        let children = board.children();
        let by_child = children.par_iter().map(|child| count(child, depth - 1, share / children.len() as f64, watch));
        counts = by_child.try_reduce(|| counts.clone(), |sum, counts| add_by_ply(sum, 1, &counts))?;
    }
    counts.insert(0, 1);
    Ok(counts)
}

fn stats(board: &impl Generator, depth: u8, share: f64, watch: &Watch) -> Result<Stats, Stop> {
    watch.check()?;
    let total = match depth {
        0 => Stats { nodes: 1, ..Stats::default() },
        1 => board.stats_of_moves(),
        _ => {
            let children = board.children();
            let by_child =
                children.par_iter().map(|child| stats(child, depth - 1, share / children.len() as f64, watch));
            by_child.try_reduce(Stats::default, |mut sum, stats| sum.add_weighted(1, &stats).map(|()| sum))?
        }
    };
    if depth == 2 {
        watch.advance(share, total.nodes as f64);
    }
    Ok(total)
}
