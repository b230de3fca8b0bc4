//! Counting one position.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Count, Ran};
use crate::backend::{Counter, Stats, Stop, Tree, Watch, add_weighted};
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

pub fn run(request: &Request, counter: &mut Counter, watch: &Watch) -> Result<PerftResult, Stop> {
    let Request { position, depth, .. } = *request;
    let mut result = PerftResult { fen: fen::write(&position), depth, ..PerftResult::default() };
    if request.stats {
        result.stats = Some(counter.stats(&Tree::of(&position, depth), watch)?);
    }
    if request.divide && depth > 0 {
        let moves = position.legal_moves();
        let trees: Vec<Tree> = moves.iter().map(|&played| Tree::of(&position.after(played), depth - 1)).collect();
        let divide = result.divide.insert(BTreeMap::new());
        for (&played, counts) in moves.iter().zip(counter.count(&trees, watch)?) {
            let nodes = counts[usize::from(depth) - 1];
            add_weighted(&mut result.nodes.0, 1, nodes)?;
            divide.insert(uci::write(played, request.style), Count(nodes));
        }
    } else {
        result.nodes = Count(counter.count(&[Tree::of(&position, depth)], watch)?[0][usize::from(depth)]);
    }
    if request.unique {
        result.unique = Some(Count(counter.unique(&Tree::of(&position, depth), watch)?));
    }
    Ok(result)
}
