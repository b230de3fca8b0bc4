//! What was found for a record, and whether its claims hold.

use serde::Serialize;

use crate::chess::Move;
use crate::input::{Claims, Entry, Record};
use crate::jobs::{Account, Ran};
use crate::notation::uci::CastlingStyle;
use crate::search::mate::{Finding, Mate, Solution, Variations};

#[derive(Clone, Debug)]
pub struct MateResult {
    pub record: Record,
    /// Whether a part of its solution could not be read.
    pub is_line_cut: bool,
    /// None for a record that was skipped.
    pub finding: Option<Finding>,
    /// The first move of a mate whose keys are not known.
    pub first_move: Option<Move>,
    /// Those of its mate, if they were asked for.
    pub variations: Option<Variations>,
    pub max_moves: u8,
    /// Whether the user set `max_moves`.
    pub is_capped: bool,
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
    /// The length is right, but one of the record's best moves, or the first of its solution, is no key.
    WrongKey,
    /// A later move of its solution lets the mate go.
    WrongLine,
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

    /// The length of a mate that is proved, though perhaps not the shortest.
    pub fn at_most(&self) -> Option<i32> {
        if let Some(Finding::Unknown { at_most, .. }) = self.finding { at_most } else { self.proven() }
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
        let Claims { best_moves, line, .. } = &self.record.claims;
        let undercuts =
            |moves: i32| moves.signum() != claimed.signum() || moves.unsigned_abs() < claimed.unsigned_abs();
        if self.proven().is_some_and(|moves| moves != claimed)
            || self.at_most().is_some_and(undercuts)
            || self.none_within().is_some_and(is_ruled_out)
        {
            return Some(Claim::WrongLength);
        }
        Some(match self.mate().map(|mate| mate.solution) {
            None if self.proven().is_some() && best_moves.is_empty() && line.is_empty() && !self.is_line_cut => {
                Claim::Holds
            }
            _ if !self.false_keys().is_empty() => Claim::WrongKey,
            None | Some(Solution::Unchecked) => Claim::Unchecked,
            Some(Solution::WrongAt(_)) => Claim::WrongLine,
            Some(Solution::Sound) if self.is_line_cut => Claim::Unchecked,
            Some(Solution::Sound) => Claim::Holds,
        })
    }

    pub fn account(&self) -> Account {
        let length = self.record.claims.mate.map_or(0, i32::unsigned_abs);
        let is_beyond_reach = length == 0 && self.proven().is_none() || length > self.max_moves.into();
        match self.claim() {
            None => Account::default(),
            Some(Claim::Unchecked) if self.finding.is_none() || self.is_capped && is_beyond_reach => Account::capped(1),
            Some(Claim::Unchecked) => Account::unchecked(1),
            Some(claim) => Account::of([claim == Claim::Holds]),
        }
    }

    /// The record's best moves that are not keys, and the first move of its solution if that is none.
    pub fn false_keys(&self) -> Vec<Move> {
        let (Claims { best_moves, line, .. }, Some(mate)) = (&self.record.claims, self.mate()) else {
            return Vec::new();
        };
        let first = line.first().filter(|first| mate.solution == Solution::WrongAt(0) && !best_moves.contains(first));
        best_moves.iter().chain(first).copied().filter(|played| !mate.keys.contains(played)).collect()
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
    /// Those of `unknown` in which a mate is proved.
    pub bounded: u64,
    pub skipped: u64,
    pub wrong_claims: u64,
    /// Records that have one or more.
    pub second_solutions: u64,
    pub duals: u64,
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
        self.bounded += u64::from(result.mate().is_none() && result.at_most().is_some());
        self.duals += u64::from(result.variations.as_ref().is_some_and(|variations| variations.duals() > 0));
        self.wrong_claims += result.account().failed;
        self.second_solutions += u64::from(!result.second_solutions().is_empty());
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct MateSummary {
    #[serde(flatten)]
    pub tally: Tally,
    /// The backend's yes-or-no answers that the cross-check went over.
    pub cross_checked: u64,
    #[serde(flatten)]
    pub ran: Ran,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Position;

    #[test]
    fn a_bound_can_refute_a_claim_and_never_confirms_one() {
        let judge = |claimed, proven| {
            let result = MateResult {
                record: Record {
                    position: Position::start(),
                    claims: Claims { mate: Some(claimed), ..Claims::default() },
                },
                is_line_cut: false,
                finding: Some(Finding::Unknown { none_within: 6, proven, at_most: proven.or(Some(9)) }),
                first_move: None,
                variations: None,
                max_moves: 12,
                is_capped: true,
                style: CastlingStyle::KingTakesRook,
                seconds: 0.0,
            };
            result.account()
        };
        for claimed in [7, 8, 9] {
            assert_eq!(judge(claimed, None), Account::unchecked(1));
        }
        for claimed in [6, 10, 13, -8, 0] {
            assert_eq!(judge(claimed, None), Account::of([false]));
        }
        assert_eq!(judge(7, Some(7)), Account::of([true]));
    }
}
