//! Naming a fault in one line.

use super::cause::{SHORT_GAME, needs_a_long_fen};
use super::compare::{MoveError, WrongMove};
use super::examiner::Mismatch;
use super::findings::Cause;
use super::question::{Question, StatedPosition};
use super::rule::{self, Kind};
use super::state::Flaw;
use super::totals::WrongMoves;
use crate::chess::{Move, MoveKind, Role};

/// How far a tree is searched for the kind of move that a fault needs.
const PLIES_SEARCHED: u8 = 3;

/// What is left in a minimal position is what the fault needs, so more can be said of one.
pub fn name(cause: Cause, mismatch: &Mismatch, named: &WrongMoves, is_minimal: bool) -> (Kind, String) {
    let question = &mismatch.question;
    let needed = || if is_minimal { needed_kind(question) } else { Kind::Other };
    let plain = |title: &str| (needed(), title.to_owned());
    if let Some(flaw) = mismatch.flaw().filter(|_| cause != Cause::History) {
        return of_flaw(flaw, question);
    }
    let (start, is_long) = (&question.start.position, question.moves.len() > SHORT_GAME);
    match (cause, question.moves.first()) {
        (Cause::Capacity, _) => {
            (Kind::Other, "capacity: moves are lost where there are many moves or pieces".to_owned())
        }
        (Cause::Clocks, _) => {
            (Kind::Other, "clocks: a count depends on the halfmove clock or the move number".to_owned())
        }
        (Cause::Moves, _) if is_long => (Kind::Other, "moves: a long game is misplayed".to_owned()),
        (Cause::Moves, _) if mismatch.nodes == Ok(start.count_legal_moves().into()) && question.moves.len() == 1 => {
            (Kind::Other, "moves: a move is passed over".to_owned())
        }
        (Cause::Moves, Some(&played)) => prefixed("moves", after_move(&question.start, played, named)),
        (Cause::Hash, _) => {
            prefixed("hash", of_key(if is_minimal && start.castling_rooks().any() { Kind::Castling } else { needed() }))
        }
        (Cause::Make, Some(_)) if question.end().position.repeats(start) => {
            (Kind::Other, "make: a count changes when a position repeats".to_owned())
        }
        (Cause::Fen, _) if is_minimal && needs_a_long_fen(start) => {
            (Kind::Other, "reading a FEN: a long one is misread".to_owned())
        }
        (Cause::Crash, _) if is_long => (Kind::Other, "crash: the engine ends in a long game".to_owned()),
        (Cause::Make, Some(&played)) => prefixed("make", after_move(&question.start, played, named)),
        (Cause::Generation | Cause::Make | Cause::Moves, _) => prefixed("generation", in_list(mismatch, named)),
        (Cause::Fen, _) => prefixed("reading a FEN", in_list(mismatch, named)),
        (Cause::Unmake, _) => prefixed("unmake", of_state(needed(), "is not restored when a move is taken back")),
        (Cause::MakeOrUnmake, _) => prefixed("make or unmake", of_state(needed(), "is wrong after a move")),
        (Cause::History, _) => (Kind::Other, "history: a count depends on earlier commands, or on chance".to_owned()),
        (Cause::Hang, _) => plain("hang: the engine stops answering"),
        (Cause::Crash, _) => plain("crash: the engine ends without an answer"),
        (Cause::Flood, _) => plain("flood: the engine writes without end"),
        (Cause::Nonsense, _) => plain("nonsense: the engine's answer cannot be read"),
    }
}

fn of_flaw(flaw: Flaw, question: &Question) -> (Kind, String) {
    let part = flaw.part();
    let title = match flaw {
        Flaw::Field(_) if question.moves.is_empty() => format!("reading a FEN: {part} is wrong"),
        Flaw::Field(_) => format!("make: {part} is wrong after a move"),
        Flaw::TwoKeys => "hash: a position has one key after a move, and another as a FEN".to_owned(),
        Flaw::KeyLacks(_) => format!("hash: the key lacks {part}"),
        Flaw::NotRestored(_) => format!("unmake: {part} is not restored when a move is taken back"),
    };
    let kind = match flaw {
        Flaw::Field(2) | Flaw::KeyLacks(2) | Flaw::NotRestored(Some(2)) => Kind::Castling,
        Flaw::Field(3) | Flaw::KeyLacks(3) | Flaw::NotRestored(Some(3)) => Kind::EnPassant,
        _ => Kind::Other,
    };
    (kind, title)
}

fn of_key(kind: Kind) -> (Kind, String) {
    let lack = match kind {
        Kind::Castling => ", as if the key lacked a castling right",
        Kind::EnPassant => ", as if the key lacked the en passant square",
        Kind::Promotion => ", as if the key lacked what a pawn promotes to",
        _ => "",
    };
    (kind, format!("a count is taken from another position{lack}"))
}

fn prefixed(cause: &str, (kind, text): (Kind, String)) -> (Kind, String) {
    (kind, format!("{cause}: {text}"))
}

fn needed_kind(question: &Question) -> Kind {
    let end = question.end();
    let occurs = |kind| rule::occurs(kind, &end.position, question.depth.min(PLIES_SEARCHED));
    let is_needed = |&kind: &Kind| match kind {
        Kind::EnPassant => end.passed.is_some() || occurs(kind),
        Kind::Castling => end.position.castling_rooks().any(),
        Kind::Promotion => occurs(kind),
        // Nearly any tree holds a check or a pin somewhere.
        _ => question.depth == 1 && occurs(kind),
    };
    let kinds = [Kind::EnPassant, Kind::Promotion, Kind::Castling, Kind::PinnedPiece, Kind::InCheck];
    kinds.into_iter().find(is_needed).unwrap_or(Kind::Other)
}

fn in_list(mismatch: &Mismatch, named: &WrongMoves) -> (Kind, String) {
    let Some(lead) = named.moves.first() else {
        let amount = if mismatch.is_surplus() == Some(true) { "many" } else { "few" };
        return (Kind::Other, format!("too {amount} moves"));
    };
    let doubt = if named.is_guess { " (going by totals)" } else { "" };
    (lead.rule.kind, format!("{} {}{doubt}", lead.error.name(), lead.rule.description))
}

fn after_move(before: &StatedPosition, played: Move, named: &WrongMoves) -> (Kind, String) {
    let (position, rights) = (&before.position, before.position.castling_rooks());
    let shows = |kind, error| named.moves.iter().any(|wrong| (wrong.rule.kind, wrong.error) == (kind, error));
    // In Chess960, castling with a rook that is gone looks like the king's capture of its captor.
    let onto_captor = format!("{}{}", position.king(!position.turn()), played.to);
    let keeps_right = shows(Kind::Castling, MoveError::Extra)
        || named.moves.iter().any(|wrong| wrong.error != MoveError::Missing && wrong.text == onto_captor);
    let is_stale = |wrong: &WrongMove| before.passed.is_some_and(|square| wrong.text.ends_with(&square.to_string()));
    let keeps_square = shows(Kind::EnPassant, MoveError::Extra) && named.moves.iter().any(is_stale);
    let (kind, text) = match played.kind {
        _ if keeps_square => (Kind::EnPassant, "an en passant square is kept after the next move"),
        MoveKind::Castle => (Kind::Castling, "the position is wrong after castling"),
        MoveKind::EnPassant => (Kind::EnPassant, "the position is wrong after an en passant capture"),
        _ if keeps_right && rights.contains(played.to) => {
            (Kind::Castling, "a castling right is kept after the rook is captured")
        }
        _ if keeps_right && rights.contains(played.from) => {
            (Kind::Castling, "a castling right is kept after the rook moves")
        }
        _ if shows(Kind::Castling, MoveError::Extra) && played.role == Role::King => {
            (Kind::Castling, "a castling right is kept after the king moves")
        }
        _ if shows(Kind::Castling, MoveError::Missing)
            && named.moves.iter().all(|wrong| wrong.rule.kind == Kind::Castling) =>
        {
            (Kind::Castling, "a castling right is lost without cause")
        }
        MoveKind::Promotion(_) => (Kind::Promotion, "the position is wrong after a promotion"),
        _ if shows(Kind::EnPassant, MoveError::Missing) && rule::is_double_push(played) => {
            (Kind::EnPassant, "a double pawn push does not allow en passant")
        }

        _ if shows(Kind::EnPassant, MoveError::Extra) => (Kind::EnPassant, "an en passant square is set without cause"),
        _ if position.captured_by(played).is_some() => (Kind::Other, "the position is wrong after a capture"),
        _ => (Kind::Other, "the position is wrong after a quiet move"),
    };
    (kind, text.to_owned())
}

fn of_state(kind: Kind, complaint: &str) -> (Kind, String) {
    let state = match kind {
        Kind::Castling => "castling state",
        Kind::EnPassant => "en passant state",
        Kind::Promotion => "state around a promotion",
        _ => "state",
    };
    (kind, format!("{state} {complaint}"))
}
