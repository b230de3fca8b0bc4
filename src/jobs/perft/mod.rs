//! Counting one position.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Count, Ran};
use crate::backend::{Counter, Disagreement, Statistic, Stats, Stop, Tree, Watch, add_weighted};
use crate::chess::Position;
use crate::notation::fen;
use crate::notation::uci::{self, CastlingStyle};

/// Moves that are counted apart are taken more at a time, until that takes this long.
const LEAST_TIME_AT_ONCE: Duration = Duration::from_millis(100);

/// Nodes by UCI move.
pub type Divide = BTreeMap<String, Count>;

pub struct Request {
    pub position: Position,
    pub depth: u8,
    pub style: CastlingStyle,
    pub divide: bool,
    pub stats: bool,
    pub unique: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct PerftResult {
    pub fen: String,
    pub depth: u8,
    pub nodes: Count,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub divide: Option<Divide>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unique: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "stats_by_name")]
    pub stats: Option<Stats>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct PerftSummary {
    /// Of a divide that was interrupted.
    #[serde(skip_serializing_if = "Divide::is_empty")]
    pub finished_moves: Divide,
    #[serde(flatten)]
    pub ran: Ran,
}

/// The kinds of move by name; the node count is reported beside them.
pub fn named_stats(stats: &Stats) -> impl Iterator<Item = (&'static str, Count)> {
    Statistic::WRITTEN.into_iter().map(|statistic| (statistic.name(), Count(statistic.of(stats))))
}

fn stats_by_name<S: serde::Serializer>(stats: &Option<Stats>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(stats.iter().flat_map(named_stats))
}

/// Statistics and distinct positions each take a traversal of their own, far slower than the count.
/// The moves of a divide are in `finished` as soon as they are known.
pub fn run(
    request: &Request,
    counter: &mut Counter,
    watch: &Watch,
    finished: &mut Divide,
) -> Result<PerftResult, Stop> {
    let Request { position, depth, style, .. } = *request;
    let tree = Tree::of(&position, depth);
    let mut result = PerftResult { fen: fen::write(&position), depth, ..PerftResult::default() };
    let has_slower_part = request.stats || request.unique;
    let count_watch = if has_slower_part { watch.muted() } else { watch.clone() };
    let stats_share = f64::from(request.stats) * if request.unique { 0.2 } else { 1.0 };
    watch.set_stage("counting");

    if request.divide {
        divide_into(finished, &position, depth, style, counter, &count_watch)?;
        result.divide = Some(finished.clone());
    }
    match &result.divide {
        Some(divide) if depth > 0 => {
            divide.values().try_for_each(|nodes| add_weighted(&mut result.nodes.0, 1, nodes.0))?
        }
        _ => result.nodes.0 = counter.count(std::slice::from_ref(&tree), &count_watch)?[0][usize::from(depth)],
    }
    if request.stats {
        watch.begin_step(0.0, stats_share);
        let stats = counter.stats(&tree, watch)?;
        if stats.nodes != result.nodes.0 {
            return Err(Stop::Disagreement(Box::new(Disagreement {
                fen: result.fen,
                what: format!("perft {depth}"),
                backend: "the statistics pass".to_owned(),
                answer: stats.nodes.to_string(),
                checker: "the plain count",
                checked_answer: result.nodes.to_string(),
            })));
        }
        result.stats = Some(stats);
    }
    if request.unique {
        watch.begin_step(stats_share, 1.0 - stats_share);
        result.unique = Some(Count(counter.unique(&tree, watch)?));
    }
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
    let mut divide = Divide::new();
    divide_into(&mut divide, position, depth, style, counter, watch).map(|()| divide)
}

/// Moves that are merged with each other all end together. Others lose nothing by taking turns.
fn divide_into(
    divide: &mut Divide,
    position: &Position,
    depth: u8,
    style: CastlingStyle,
    counter: &mut Counter,
    watch: &Watch,
) -> Result<(), Stop> {
    let Some(below) = depth.checked_sub(1) else { return Ok(()) };
    let moves = position.legal_moves();
    let trees: Vec<Tree> = moves.iter().map(|&played| Tree::of(&position.after(played), below)).collect();
    let share = |trees: usize| trees as f64 / moves.len() as f64;
    let (mut done, mut at_once) = (0, if counter.merges() { trees.len() } else { 1 });
    while done < trees.len() {
        let (started, next) = (Instant::now(), &trees[done..trees.len().min(done + at_once)]);
        watch.begin_step(share(done), share(next.len()));
        let by_move = moves[done..].iter().zip(counter.count(next, watch)?);
        divide.extend(by_move.map(|(&played, counts)| (uci::write(played, style), Count(counts[usize::from(below)]))));
        done += next.len();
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
        let request = Request { position, depth: 7, style, divide: true, stats: false, unique: false };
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
