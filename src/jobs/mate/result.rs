//! What was found for a record, and whether its claims hold.

use serde::Serialize;

use crate::chess::Move;
use crate::input::{Entry, Record};
use crate::jobs::Ran;
use crate::notation::uci::CastlingStyle;
use crate::search::mate::{Finding, Mate};

#[derive(Clone, Debug)]
pub struct MateResult {
    pub record: Record,
    /// None for a record that was skipped.
    pub finding: Option<Finding>,
    pub max_moves: u8,
    pub style: CastlingStyle,
    pub seconds: f64,
}

/// What became of a record's claim of mate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    Holds,
    /// The shortest mate has another length or is the other side's, or there is none that short.
    WrongLength,
    /// The length is right, but one of the record's best moves is no key.
    WrongKey,
    /// The search did not get that far.
    Unchecked,
}

impl MateResult {
    pub fn mate(&self) -> Option<&Mate> {
        match &self.finding {
            Some(Finding::Mate(mate)) => Some(mate),
            _ => None,
        }
    }

    /// The length of the shortest mate, even if time ran out before its keys were known.
    pub fn proven(&self) -> Option<i32> {
        match self.finding.as_ref()? {
            Finding::Mate(mate) => Some(mate.moves),
            Finding::None => None,
            Finding::Unknown { proven, .. } => *proven,
        }
    }

    /// The number of moves in which neither side can force mate, when no mate was found in full.
    pub fn none_within(&self) -> Option<u8> {
        match self.finding.as_ref()? {
            Finding::Mate(_) => None,
            Finding::None => Some(self.max_moves),
            Finding::Unknown { none_within, .. } => Some(*none_within),
        }
    }

    /// A claim of 0 is what tablebases write for a draw, so only a mate can refute it.
    pub fn claim(&self) -> Option<Claim> {
        let claimed = self.record.claims.mate?;
        let is_ruled_out = |within: u8| (1..=u32::from(within)).contains(&claimed.unsigned_abs());
        Some(if self.proven().is_some_and(|moves| moves != claimed) || self.none_within().is_some_and(is_ruled_out) {
            Claim::WrongLength
        } else if self.mate().is_none() {
            Claim::Unchecked
        } else if self.false_keys().is_empty() {
            Claim::Holds
        } else {
            Claim::WrongKey
        })
    }

    /// The record's best moves that are not keys.
    pub fn false_keys(&self) -> Vec<Move> {
        let named = self.record.claims.best_moves.iter().copied();
        named.filter(|played| self.mate().is_some_and(|mate| !mate.keys.contains(played))).collect()
    }

    /// The keys that the record does not name or, if it names none of them, all but the first.
    pub fn second_solutions(&self) -> Vec<Move> {
        let Some(mate) = self.mate().filter(|mate| mate.moves > 0) else { return Vec::new() };
        let claims = &self.record.claims;
        let is_named = |key: &Move| claims.best_moves.contains(key) || claims.line.first() == Some(key);
        let intended = usize::from(!mate.keys.iter().any(is_named));
        mate.keys.iter().copied().filter(|key| !is_named(key)).skip(intended).collect()
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    pub records: u64,
    pub errors: u64,
    pub mates: u64,
    pub none: u64,
    pub unknown: u64,
    pub skipped: u64,
    pub wrong_claims: u64,
    /// Records that have one or more.
    pub second_solutions: u64,
}

impl Tally {
    pub fn add(&mut self, entry: &Entry<MateResult>) {
        self.records += 1;
        let Ok(result) = &entry.content else { return self.errors += 1 };
        *match result.finding {
            Some(Finding::Mate(_)) => &mut self.mates,
            Some(Finding::None) => &mut self.none,
            Some(Finding::Unknown { .. }) => &mut self.unknown,
            None => &mut self.skipped,
        } += 1;
        self.wrong_claims += u64::from(matches!(result.claim(), Some(Claim::WrongLength | Claim::WrongKey)));
        self.second_solutions += u64::from(!result.second_solutions().is_empty());
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct MateSummary {
    #[serde(flatten)]
    pub tally: Tally,
    /// The backend's yes-or-no answers that the cross-check confirmed.
    pub cross_checked: u64,
    #[serde(flatten)]
    pub ran: Ran,
}
