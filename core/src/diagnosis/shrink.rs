//! Taking pieces and rights away for as long as a fault persists.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::cause::SHORT_GAME;
use super::descend::{Located, locate};
use super::examiner::{Examiner, Mismatch};
use super::findings::Cause;
use super::question::{Question, StatedPosition};
use super::rule::Kind;
use crate::backend::Stop;
use crate::chess::{Bitboard, CastlingMode, Color, Oddity, Role, Setup};

/// For a caller that has only one failure to shrink.
pub const FULL_SHRINKING_TIME: Duration = Duration::from_secs(20);

/// The time that may go into shrinking, for each kind of failure. A thousand failures of one kind
/// need no more than a few small examples.
pub struct ShrinkBudget {
    allowed: Duration,
    spent: Mutex<HashMap<String, Duration>>,
    /// What each kind turned out to be when it was shrunk.
    names: Mutex<HashMap<String, Name>>,
}

type Name = (Cause, (Kind, String));

impl ShrinkBudget {
    pub fn new(allowed: Duration) -> ShrinkBudget {
        ShrinkBudget { allowed, spent: Mutex::default(), names: Mutex::default() }
    }

    pub(super) fn remember(&self, kind: &str, name: Name) -> Name {
        self.names.lock().unwrap_or_else(PoisonError::into_inner).insert(kind.to_owned(), name.clone());
        name
    }

    pub(super) fn recall(&self, kind: &str) -> Option<Name> {
        self.names.lock().unwrap_or_else(PoisonError::into_inner).get(kind).cloned()
    }

    pub(super) fn is_spent(&self, kind: &str) -> bool {
        self.spend(kind, Duration::ZERO) >= self.allowed
    }

    /// Returns all that has been spent on `kind`.
    pub(super) fn spend(&self, kind: &str, time: Duration) -> Duration {
        let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        let total = spent.entry(kind.to_owned()).or_default();
        *total += time;
        *total
    }
}

/// The smallest position that shows the fault; none if the budget for `kind` is spent.
pub fn shrink(
    examiner: &mut Examiner,
    found: &Located,
    kind: &str,
    budget: &ShrinkBudget,
) -> Result<Option<Mismatch>, Stop> {
    if budget.is_spent(kind) {
        return Ok(None);
    }
    let started = Instant::now();
    let is_late = || started.elapsed() >= budget.allowed;
    let mut smallest = found.mismatch.clone();
    // Hardly a piece can be taken from a long game.
    if smallest.question.moves.len() > SHORT_GAME {
        return Ok(Some(smallest));
    }
    loop {
        let mut smaller = smallest.clone();
        for cut in cuts(&smallest.question).into_iter().take_while(|_| !is_late()) {
            if let Some(question) = cut.apply(&smaller.question) {
                smaller = examiner.examine(&question)?.filter(|next| is_same_fault(&smaller, next)).unwrap_or(smaller);
            }
        }
        if smaller.question == smallest.question {
            break;
        }
        // With fewer pieces the fault may show sooner, or turn out to be another one.
        let (again, _) = locate(examiner, smaller.into())?;
        let plays_moves = examiner.generator.plays_moves();
        if again.cause(plays_moves) != found.cause(plays_moves) {
            break;
        }
        smallest = again.mismatch;
    }
    budget.spend(kind, started.elapsed());
    Ok(Some(smallest))
}

fn is_same_fault(old: &Mismatch, new: &Mismatch) -> bool {
    let lead = old.wrong.as_ref().and_then(|wrong| wrong.first());
    old.fault_kind() == new.fault_kind()
        && match (lead, &new.wrong) {
            _ if old.question.depth > 1 || old.state.is_some() => true,
            (Some(lead), Some(wrong)) => {
                wrong.iter().any(|other| (&other.text, other.error) == (&lead.text, lead.error))
            }
            _ => old.is_surplus() == new.is_surplus(),
        }
}

#[derive(Clone, Copy)]
enum Cut {
    Pieces(Bitboard),
    CastlingRights(Bitboard),
    EnPassant,
    Clocks,
}

/// The boldest come first, because each that succeeds may cost a hang or a restart.
fn cuts(question: &Question) -> Vec<Cut> {
    let position = &question.start.position;
    let (board, rooks) = (position.board(), position.castling_rooks());
    let men = board.occupied() & !board.by_role(Role::King);
    let sides = Color::ALL.map(|color| men & board.by_color(color));
    let troops = sides.into_iter().flat_map(|side| Role::ALL.map(|role| side & board.by_role(role)));
    let groups = [men].into_iter().chain(sides).chain(troops).filter(|group| group.has_several());
    let pieces = groups.chain(men.into_iter().map(Bitboard::of)).map(Cut::Pieces);
    let rights = rooks.into_iter().map(|rook| Cut::CastlingRights(Bitboard::of(rook)));
    pieces.chain(rights).chain([Cut::EnPassant, Cut::Clocks]).collect()
}

impl Cut {
    /// None if nothing changes, the moves become illegal, or the position one that an engine may refuse.
    fn apply(self, question: &Question) -> Option<Question> {
        let old = question.start;
        let mut setup = Setup::from(&old.position);
        let mut passed = old.passed;
        match self {
            Cut::Pieces(squares) => squares.into_iter().for_each(|square| setup.board.clear(square)),
            Cut::CastlingRights(rooks) => {
                let mut kept = old.position.castling_rooks().into_iter().map(|rook| !rooks.contains(rook));
                setup.castling.retain(|_| kept.next().unwrap_or(true));
            }
            Cut::EnPassant => passed = None,
            Cut::Clocks => (setup.halfmove_clock, setup.fullmove_number) = (0, 1),
        }
        setup.en_passant = passed;
        let (position, oddities) = setup.validate(CastlingMode::Chess960).ok()?;
        let start = StatedPosition::stated(position, passed);
        let adds_check = (position.checkers() & !old.position.checkers()).any();
        if start == old || adds_check || oddities.contains(&Oddity::ImpossibleCheck) {
            return None;
        }
        let mut reached = position;
        for played in &question.moves {
            reached = reached.legal_moves().contains(played).then(|| reached.after(*played))?;
        }
        Some(Question { start, ..question.clone() })
    }
}
