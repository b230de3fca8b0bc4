//! The plan: what is counted, and the hash of each unit.

use plyforge_core::backend::Metric;
use serde::{Deserialize, Serialize};

use super::sealed::{self, Unreadable, damaged};
use crate::chess::{CastlingMode, MAX_DEPTH};
use crate::jobs::Count;
use crate::notation::{fen, uci};

const FORMAT: &str = "plyforge-plan";

/// It holds no time and no version of the program: one question gives one plan, anywhere.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub fen: String,
    pub depth: u8,
    /// The ply of the units' positions.
    pub ply: u8,
    /// The first moves, each a branch with its own total; without them the tree is one branch.
    pub moves: Option<Vec<String>>,
    /// Whether the kinds of move are counted too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stats: bool,
    /// The distinct positions at `ply`.
    pub positions: u64,
    /// The sum of their weights, which is perft(`ply`).
    pub paths: Count,
    /// The hash of each unit's file.
    pub units: Vec<String>,
    /// The file's checksum, by which results name their plan.
    #[serde(skip)]
    pub hash: String,
}

/// The deepest that units may have. The kinds of a move cannot be told from where it leads, except at the first ply.
pub fn last_ply(depth: u8, stats: bool) -> u8 {
    depth - u8::from(stats && depth > 1)
}

impl Plan {
    pub fn parse(bytes: &[u8]) -> Result<Plan, Unreadable> {
        let (plan, hash): (Plan, _) = sealed::open(FORMAT, bytes)?;
        let (root, _) = fen::parse(&plan.fen, CastlingMode::Chess960).map_err(damaged)?;
        if plan.depth > MAX_DEPTH || plan.ply > last_ply(plan.depth, plan.stats) {
            return Err(damaged("its ply or its depth is out of range"));
        }
        if let Some(moves) = &plan.moves {
            let mut named: Vec<_> = moves.iter().map(|text| uci::find(&root, text)).collect();
            let mut legal: Vec<_> = root.legal_moves().into_iter().map(Some).collect();
            named.sort_unstable();
            legal.sort_unstable();
            if named != legal {
                return Err(damaged("its moves are not those of its position"));
            }
        }
        Ok(Plan { hash, ..plan })
    }

    /// Sets the hash, and gives the file's text.
    pub fn seal(&mut self) -> String {
        let (text, hash) = sealed::seal(FORMAT, self.stats, self);
        self.hash = hash;
        text
    }

    pub fn metric(&self) -> Metric {
        if self.stats { Metric::Kinds } else { Metric::Nodes }
    }

    pub fn branches(&self) -> usize {
        self.moves.as_ref().map_or(1, Vec::len)
    }
}
