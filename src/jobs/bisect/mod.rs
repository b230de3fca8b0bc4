//! Comparing an engine with us on one position, depth by depth.

mod oracle;

use plyforge_core::backend::{Stop, Watch};
use serde::Serialize;

pub use oracle::Oracle;

use super::{Count, Ran};
use crate::diagnosis::{Diagnosis, Examiner, FULL_SHRINKING_TIME, Generator, Question, ShrinkBudget, diagnose};
use crate::engine::perft::{Client, Protocol};

#[derive(Debug, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Outcome {
    Agree { fen: String, nodes: Count, path: [String; 0], missing: [String; 0], extra: [String; 0] },
    Differ(Box<Diagnosis>),
}

#[derive(Debug, Serialize)]
pub struct BisectResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The FEN that `path` starts from.
    pub root: String,
    /// The depth that agrees, or the first that does not.
    pub depth: u8,
    pub warnings: Vec<String>,
}

/// Which engine was tested, and what gave our counts.
#[derive(Debug, Serialize)]
pub struct EngineSummary {
    pub engine: String,
    /// None if the engine did not start.
    pub protocol: Option<Protocol>,
    #[serde(flatten)]
    pub ran: Ran,
}

/// Compares at each depth up to that of `question`, which must be 1 or more.
pub fn run(question: &Question, client: &mut Client, oracle: &Oracle, watch: &Watch) -> Result<BisectResult, Stop> {
    if question.start.position.is_chess960() && !client.dialect().can_be_given_chess960() {
        let reason = format!("this is a Chess960 position, and {}", client.dialect().lack_of_chess960());
        return Err(Stop::Usage(format!("{reason} (--castling chess960 sends it all the same)")));
    }
    let (deepest, as_fen) = (question.depth, Question::of(question.end(), question.depth));
    let question = if client.plays_moves() { question } else { &as_fen };
    let mut examiner = Examiner::new(client, oracle, watch);
    let result = |outcome, depth| BisectResult { outcome, root: question.start.fen(), depth, warnings: Vec::new() };
    let mut nodes = 0;
    for depth in 1..=deepest {
        match examiner.count(&question.at_depth(depth))? {
            Ok(counted) => nodes = counted,
            Err(mismatch) => {
                let diagnosis = diagnose(examiner, *mismatch, deepest, &ShrinkBudget::new(FULL_SHRINKING_TIME))?;
                return Ok(result(Outcome::Differ(Box::new(diagnosis)), depth));
            }
        }
    }
    let agreement = Outcome::Agree { fen: question.end().fen(), nodes: Count(nodes), path: [], missing: [], extra: [] };
    Ok(result(agreement, question.depth))
}
