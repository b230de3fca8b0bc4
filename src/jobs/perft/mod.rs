//! Counting one position.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Count, Ran};
use crate::backend::{Counter, Disagreement, Stats, Stop, Tree, Watch, add_weighted};
use crate::chess::Position;
use crate::notation::fen;
use crate::notation::uci::{self, CastlingStyle};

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
    /// By UCI move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub divide: Option<BTreeMap<String, Count>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unique: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "stats_by_name")]
    pub stats: Option<Stats>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct PerftSummary {
    #[serde(flatten)]
    pub ran: Ran,
}

/// The kinds of move by name; the node count is reported beside them.
pub fn named_stats(stats: &Stats) -> impl Iterator<Item = (&'static str, Count)> {
    Stats::NAMES.into_iter().zip(stats.columns().map(Count)).skip(1)
}

fn stats_by_name<S: serde::Serializer>(stats: &Option<Stats>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(stats.iter().flat_map(named_stats))
}

/// Statistics and distinct positions each take a traversal of their own, far slower than the count.
pub fn run(request: &Request, counter: &mut Counter, watch: &Watch) -> Result<PerftResult, Stop> {
    let Request { position, depth, style, .. } = *request;
    let tree = Tree::of(&position, depth);
    let mut result = PerftResult { fen: fen::write(&position), depth, ..PerftResult::default() };
    let has_slower_part = request.stats || request.unique;
    let count_watch = if has_slower_part { watch.muted() } else { watch.clone() };

    if request.divide {
        result.divide = Some(divide(&position, depth, style, counter, &count_watch)?);
    }
    match &result.divide {
        Some(divide) if depth > 0 => {
            divide.values().try_for_each(|nodes| add_weighted(&mut result.nodes.0, 1, nodes.0))?
        }
        _ => result.nodes.0 = counter.count(std::slice::from_ref(&tree), &count_watch)?[0][usize::from(depth)],
    }
    if request.stats {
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
) -> Result<BTreeMap<String, Count>, Stop> {
    let Some(below) = depth.checked_sub(1) else { return Ok(BTreeMap::new()) };
    let moves = position.legal_moves();
    let trees: Vec<Tree> = moves.iter().map(|&played| Tree::of(&position.after(played), below)).collect();
    let by_move = moves.iter().zip(counter.count(&trees, watch)?);
    Ok(by_move.map(|(&played, counts)| (uci::write(played, style), Count(counts[usize::from(below)]))).collect())
}
