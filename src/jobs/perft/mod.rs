//! Counting one position.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use plyforge_core::backend::{Counts, Identity, Metric, Statistic, Stats, Stop, Tree, Watch};
use serde::Serialize;

use super::{Count, Ran};
use crate::backend::Counter;
use crate::chess::{Move, Position};
use crate::notation::fen;
use crate::notation::uci::{self, CastlingStyle};

/// Moves that are counted apart are taken more at a time, until that takes this long.
const LEAST_TIME_AT_ONCE: Duration = Duration::from_millis(100);
/// For the progress: statistics and distinct positions, over a count of the same ply.
const COST_OF_STATISTICS: f64 = 4.0;
const COST_OF_DISTINCT: f64 = 50.0;

/// Nodes by UCI move.
pub type Divide = BTreeMap<String, Count>;

pub struct Request {
    pub position: Position,
    /// Each gets a result.
    pub plies: RangeInclusive<u8>,
    pub style: CastlingStyle,
    pub divide: bool,
    pub stats: bool,
    /// What is counted of the distinct positions.
    pub distinct: Vec<Identity>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PerftResult {
    pub fen: String,
    pub depth: u8,
    pub nodes: Count,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub divide: Option<Divide>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unique: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagrams: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<NamedStats>,
    /// By UCI move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub divide_stats: Option<BTreeMap<String, NamedStats>>,
    pub warnings: Vec<String>,
}

impl PerftResult {
    /// From what was counted below each of `moves` or, without them, below the position as the one branch.
    pub fn of_branches(
        (fen, depth): (String, u8),
        moves: Option<&[String]>,
        branches: &[Stats],
        metric: Metric,
    ) -> Result<PerftResult, Stop> {
        let mut total = Stats::default();
        branches.iter().try_for_each(|branch| total.add_weighted(1, branch))?;
        let by_move = || moves.map(|moves| moves.iter().cloned().zip(branches));
        let has_stats = metric == Metric::Kinds;
        Ok(PerftResult {
            fen,
            depth,
            nodes: Count(total.nodes),
            divide: by_move().map(|moves| moves.map(|(name, branch)| (name, Count(branch.nodes))).collect()),
            stats: has_stats.then_some(NamedStats(total)),
            divide_stats: by_move()
                .filter(|_| has_stats)
                .map(|moves| moves.map(|(name, &it)| (name, NamedStats(it))).collect()),
            ..PerftResult::default()
        })
    }

    /// Without what was counted and not asked for.
    pub fn only(mut self, divide: bool, stats: bool) -> PerftResult {
        self.divide.take_if(|_| !divide);
        self.stats.take_if(|_| !stats);
        self.divide_stats.take_if(|_| !divide || !stats);
        self
    }
}

/// The kinds of move, written by name. The nodes are reported beside them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedStats(pub Stats);

impl NamedStats {
    pub fn iter(self) -> impl Iterator<Item = (Statistic, Count)> {
        Statistic::WRITTEN.into_iter().map(move |statistic| (statistic, Count(statistic.of(&self.0))))
    }
}

impl Serialize for NamedStats {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(statistic, count)| (statistic.name(), count)))
    }
}

#[derive(Debug, Serialize)]
pub struct PerftSummary {
    /// Of a divide that was interrupted.
    #[serde(skip_serializing_if = "Divide::is_empty")]
    pub finished_moves: Divide,
    #[serde(flatten)]
    pub ran: Ran,
}

/// One traversal gives the nodes and the statistics of all plies, and another the distinct positions.
/// The moves of a divide are in `finished`, with their nodes at the last ply, as soon as they are known.
pub fn run(
    request: &Request,
    counter: &mut Counter,
    watch: &Watch,
    finished: &mut Divide,
) -> Result<Vec<PerftResult>, Stop> {
    let Request { position, ref plies, style, .. } = *request;
    let (metric, cost) = if request.stats { (Metric::Kinds, COST_OF_STATISTICS) } else { (Metric::Nodes, 1.0) };
    let whole_cost = cost + COST_OF_DISTINCT * request.distinct.len() as f64;
    let (depth, counting) = (*plies.end(), &watch.part(cost / whole_cost));
    watch.set_stage("counting");

    let moves = position.legal_moves();
    let names = Vec::from_iter(moves.iter().map(|&played| uci::write(played, style)));
    let mut branches = Vec::new();
    if request.divide && depth > 0 {
        let outcome = count_moves(&mut branches, (&position, depth - 1, metric), counter, counting);
        finished
            .extend(names.iter().zip(&branches).map(|(name, it)| (name.clone(), Count(metric.nodes(it, depth - 1)))));
        outcome?;
    } else {
        branches = counter.count_trees(&[Tree::of(&position, depth)], metric, counting)?;
    }
    let at = |counts: &Counts, ply: u8| match metric {
        Metric::Nodes => Stats { nodes: metric.nodes(counts, ply), ..Stats::default() },
        Metric::Kinds => Stats::at(counts, ply),
    };
    let result = |ply: u8| {
        let title = (fen::write(&position), ply);
        let by_branch: Vec<Stats> = match ply {
            0 => return at_the_root(title.0, request.divide, metric),
            1 if request.divide => moves.iter().map(|&played| Stats::of_move(&position, played)).collect(),
            _ => branches.iter().map(|counts| at(counts, ply - u8::from(request.divide))).collect(),
        };
        PerftResult::of_branches(title, request.divide.then_some(&names), &by_branch, metric)
    };
    let mut results = plies.clone().map(result).collect::<Result<Vec<_>, _>>()?;

    for &identity in &request.distinct {
        let counts =
            counter.distinct(&position, plies.clone(), identity, &watch.part(COST_OF_DISTINCT / whole_cost))?;
        for (result, count) in results.iter_mut().zip(counts) {
            match identity {
                Identity::Positions => result.unique = Some(Count(count)),
                Identity::Diagrams => result.diagrams = Some(Count(count)),
            }
        }
    }
    Ok(results)
}

/// At depth 0 no move is played, so a divide is empty.
pub fn at_the_root(fen: String, divide: bool, metric: Metric) -> Result<PerftResult, Stop> {
    let mut result = PerftResult::of_branches((fen, 0), divide.then_some(&[]), &[], metric)?;
    result.nodes = Count(1);
    Ok(result)
}

/// The count below each legal move; at depth 0 no move is played.
pub fn divide(
    position: &Position,
    depth: u8,
    style: CastlingStyle,
    counter: &mut Counter,
    watch: &Watch,
) -> Result<Divide, Stop> {
    let Some(below) = depth.checked_sub(1) else { return Ok(Divide::new()) };
    let mut branches = Vec::new();
    count_moves(&mut branches, (position, below, Metric::Nodes), counter, watch)?;
    let named = |(played, counts): (Move, Counts)| (uci::write(played, style), Count(counts[usize::from(below)]));
    Ok(position.legal_moves().into_iter().zip(branches).map(named).collect())
}

/// Adds the counts below each move to `branches`. Moves that are merged with each other all end together. Others lose
/// nothing by taking turns.
fn count_moves(
    branches: &mut Vec<Counts>,
    (position, depth, metric): (&Position, u8, Metric),
    counter: &mut Counter,
    watch: &Watch,
) -> Result<(), Stop> {
    let trees = Vec::from_iter(position.legal_moves().iter().map(|&played| Tree::of(&position.after(played), depth)));
    let mut at_once = if counter.merges() { trees.len() } else { 1 };
    while branches.len() < trees.len() {
        let (started, next) = (Instant::now(), &trees[branches.len()..trees.len().min(branches.len() + at_once)]);
        branches.extend(counter.count_trees(next, metric, &watch.part(next.len() as f64 / trees.len() as f64))?);
        at_once *= if started.elapsed() < LEAST_TIME_AT_ONCE { 2 } else { 1 };
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{BackendChoice, Config};

    #[test]
    fn an_interrupted_divide_keeps_the_moves_that_are_finished() {
        let config = Config { backend: BackendChoice::Cpu, merge: false, ..Config::default() };
        let (mut counter, watch, mut finished) = (Counter::open(&config).unwrap(), Watch::default(), Divide::new());
        let (position, style) = (Position::start(), CastlingStyle::of(&Position::start(), Default::default()));
        let request = Request { position, plies: 7..=7, style, divide: true, stats: false, distinct: Vec::new() };
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| {
                while watch.progress().0 < 0.06 {
                    std::thread::sleep(Duration::from_millis(1));
                }
                watch.interrupt();
            });
            run(&request, &mut counter, &watch, &mut finished)
        });
        assert!(matches!(outcome, Err(Stop::Interrupted)) && (1..20).contains(&finished.len()), "{finished:?}");
        let (played, nodes) = finished.pop_first().unwrap();
        let tree = Tree::of(&position.after(uci::find(&position, &played).unwrap()), 6);
        assert_eq!(counter.count(&[tree], &Watch::default()).unwrap()[0][6], nodes.0);
    }
}
