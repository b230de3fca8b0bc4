//! What kind of move an engine has got wrong, and which rule forbids an illegal one.

use super::pseudo_legal;
use super::question::StatedPosition;
use crate::chess::{Bitboard, Move, MoveKind, Position, Role, Wing, attacks};

/// The part of the rules that a move falls under, the rarest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Kind {
    EnPassant,
    Castling,
    Promotion,
    PinnedPiece,
    InCheck,
    KingMove,
    PawnMove,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Rule {
    pub kind: Kind,
    /// Follows "extra" or "missing", as in `castling through check`.
    pub description: &'static str,
}

pub const NO_PIECE: Rule = Rule { kind: Kind::Other, description: "move of a piece that is not there" };

pub fn of_legal(position: &Position, played: Move) -> Rule {
    let is_pinned = position.pinned(position.turn()).contains(played.from);
    let is_capture = position.captured_by(played).is_some();
    let (kind, description) = match played.kind {
        MoveKind::EnPassant if position.is_check() => (Kind::EnPassant, "en passant capture that answers a check"),
        MoveKind::EnPassant if is_pinned => (Kind::EnPassant, "en passant capture along a pin"),
        MoveKind::EnPassant => (Kind::EnPassant, "en passant capture"),
        MoveKind::Castle => (Kind::Castling, legal_castling(position, played)),
        MoveKind::Promotion(Role::Queen) if is_capture => (Kind::Promotion, "promotion by capture"),
        MoveKind::Promotion(Role::Queen) => (Kind::Promotion, "promotion"),
        MoveKind::Promotion(_) => (Kind::Promotion, "underpromotion"),
        MoveKind::Plain if is_pinned => (Kind::PinnedPiece, "move of a pinned piece along its pin"),
        MoveKind::Plain if position.is_check() => match (played.role, is_capture) {
            (Role::King, _) => (Kind::InCheck, "king move out of check"),
            (_, true) => (Kind::InCheck, "capture of a checking piece"),
            (_, false) => (Kind::InCheck, "block of a check"),
        },
        MoveKind::Plain => match played.role {
            Role::King => (Kind::KingMove, "king move"),
            Role::Pawn if is_capture => (Kind::PawnMove, "pawn capture"),
            Role::Pawn if is_double_push(played) => (Kind::PawnMove, "double pawn push"),
            Role::Pawn => (Kind::PawnMove, "pawn push"),
            Role::Knight => (Kind::Other, "knight move"),
            Role::Bishop => (Kind::Other, "bishop move"),
            Role::Rook => (Kind::Other, "rook move"),
            Role::Queen => (Kind::Other, "queen move"),
        },
    };
    Rule { kind, description }
}

pub fn is_double_push(played: Move) -> bool {
    played.role == Role::Pawn && played.from.rank().abs_diff(played.to.rank()) == 2
}

fn legal_castling(position: &Position, castle: Move) -> &'static str {
    let rook_path = attacks::between(castle.from, castle.to) | Bitboard::of(castle.to);
    if is_attacked(position, rook_path, position.board().occupied()) {
        "castling where only the rook's path is attacked"
    } else {
        "castling"
    }
}

fn is_attacked(position: &Position, squares: Bitboard, occupied: Bitboard) -> bool {
    squares.into_iter().any(|square| position.board().attackers(square, !position.turn(), occupied).any())
}

pub fn of_illegal(stated: &StatedPosition, attempt: Move) -> Rule {
    let position = &stated.position;
    let should_promote = attempt.role == Role::Pawn && Bitboard::BACK_RANKS.contains(attempt.to);
    let promotes_soundly = attempt.promotion().map(|role| should_promote && Role::PROMOTIONS.contains(&role));
    let (kind, description) = match attempt.kind {
        MoveKind::Castle => (Kind::Castling, illegal_castling(position, attempt)),
        MoveKind::EnPassant => (Kind::EnPassant, illegal_en_passant(stated, attempt)),
        _ if position.board().by_color(position.turn()).contains(attempt.to) => {
            (Kind::Other, "capture of a piece of its own side")
        }
        _ if !pseudo_legal::reach(position, attempt.from, attempt.role).contains(attempt.to) => out_of_reach(attempt),
        _ if promotes_soundly == Some(false) => (Kind::Promotion, "promotion that the rules do not have"),
        _ if promotes_soundly.is_none() && should_promote => (Kind::Promotion, "pawn move that does not promote"),
        _ if attempt.role == Role::King => unsafe_king_move(position, attempt),
        _ if position.checkers().has_several() => (Kind::InCheck, "move that leaves a double check standing"),
        _ if breaks_pin(position, attempt) => (Kind::PinnedPiece, "move of a pinned piece off its pin"),
        _ => (Kind::InCheck, "move that leaves the king in check"),
    };
    Rule { kind, description }
}

fn breaks_pin(position: &Position, attempt: Move) -> bool {
    let us = position.turn();
    position.pinned(us).contains(attempt.from) && !attacks::line(position.king(us), attempt.from).contains(attempt.to)
}

fn out_of_reach(attempt: Move) -> (Kind, &'static str) {
    let is_straight = attempt.from.file() == attempt.to.file();
    match attempt.role {
        _ if attempt.from.file().abs_diff(attempt.to.file()) > 5
            && attacks::line(attempt.from, attempt.to).is_empty() =>
        {
            (Kind::Other, "move that wraps round the edge of the board")
        }
        Role::Pawn if is_straight && is_double_push(attempt) => (Kind::PawnMove, "double pawn push that is not open"),
        Role::Pawn => (Kind::PawnMove, "move that a pawn cannot make"),
        _ => (Kind::Other, "move that the piece cannot make"),
    }
}

fn unsafe_king_move(position: &Position, attempt: Move) -> (Kind, &'static str) {
    let (board, them) = (position.board(), !position.turn());
    let attackers = board.attackers(attempt.to, them, board.occupied());
    if attackers.is_empty() {
        (Kind::InCheck, "king move back along the line of a check")
    } else if attackers == board.pieces(them, Role::King) {
        (Kind::KingMove, "king move next to the other king")
    } else {
        (Kind::KingMove, "king move into check")
    }
}

fn illegal_castling(position: &Position, castle: Move) -> &'static str {
    let (king, rook) = (castle.from, castle.to);
    let (king_to, rook_to) = Wing::of(king, rook).destinations(king.rank());
    let others = position.board().occupied() & !Bitboard::of(king) & !Bitboard::of(rook);
    let crossed = attacks::between(king, king_to);
    let needed = crossed | attacks::between(rook, rook_to) | Bitboard::of(king_to) | Bitboard::of(rook_to);
    if !(position.castling_rooks() & position.board().by_color(position.turn())).contains(rook) {
        "castling without the right"
    } else if (needed & others).any() {
        "castling past a piece that is in the way"
    } else if position.is_check() {
        "castling out of check"
    } else if is_attacked(position, crossed, others) {
        "castling through check"
    } else {
        "castling into check"
    }
}

fn illegal_en_passant(stated: &StatedPosition, capture: Move) -> &'static str {
    let (position, us) = (&stated.position, stated.position.turn());
    if !attacks::pawn(us, capture.from).contains(capture.to) {
        return "en passant capture by a pawn that is not beside the target";
    }
    if stated.passed != Some(capture.to) {
        return "en passant capture without the right";
    }
    let (king, victim) = (position.king(us), Bitboard::of(capture.to).forward(!us));
    let occupied = position.board().occupied() ^ Bitboard::of(capture.from) ^ victim ^ Bitboard::of(capture.to);
    let uncovered = position.board().attackers(king, !us, occupied) & !position.checkers();
    match uncovered.lowest() {
        None => "en passant capture that leaves the king in check",
        Some(attacker) if attacker.rank() == king.rank() => "en passant capture that exposes the king along a rank",
        Some(attacker) if attacker.file() == king.file() => "en passant capture that exposes the king along a file",
        Some(_) => "en passant capture that exposes the king along a diagonal",
    }
}

/// Whether a move of this kind comes in the first plies of a tree.
pub fn occurs(kind: Kind, position: &Position, depth: u8) -> bool {
    let shows = |&played: &Move| {
        of_legal(position, played).kind == kind || depth > 1 && occurs(kind, &position.after(played), depth - 1)
    };
    position.legal_moves().iter().any(shows)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{Square, random};
    use crate::notation::fen;

    #[test]
    fn the_broken_rule_is_named() {
        for (text, attempt, expected) in [
            ("8/8/8/K2pP2r/8/8/8/7k w - d6", "e5d6", "exposes the king along a rank"),
            ("4r2k/8/8/3pP3/8/8/8/4K3 w - d6", "e5d6", "exposes the king along a file"),
            ("7k/8/8/3pP3/8/8/8/4K3 w - -", "e5d6", "en passant capture without the right"),
            ("k4r2/8/8/8/8/8/8/4K2R w K -", "e1g1", "castling through check"),
            ("k4r2/8/8/8/8/8/8/4K2R w K -", "e1h1", "castling through check"),
            ("k5r1/8/8/8/8/8/8/4K2R w K -", "O-O", "castling into check"),
            ("k3r3/8/8/8/8/8/8/4K2R w K -", "e1g1", "castling out of check"),
            ("7k/8/8/8/8/8/8/RN2K3 w Q -", "e1c1", "in the way"),
            ("k7/8/8/8/8/8/8/4K2b w - -", "e1g1", "castling without the right"),
            ("k3r3/8/8/8/8/8/4N3/4K3 w - -", "e2c3", "pinned piece"),
            ("k3r3/8/8/8/8/8/4K3/N7 w - -", "e2e1", "back along the line"),
            ("k3r3/8/8/8/8/8/4K3/N7 w - -", "a1b3", "leaves the king in check"),
            ("k7/7P/8/8/8/8/8/K7 w - -", "h7h8", "does not promote"),
            ("k7/7P/8/8/8/8/8/K7 w - -", "h7h8k", "the rules do not have"),
            ("k7/8/8/8/8/7n/7P/K7 w - -", "h2h4", "not open"),
            ("k7/8/8/8/8/7N/8/K7 w - -", "h3a6", "wraps round"),
        ] {
            let stated =
                StatedPosition::stated(fen::position(text), text.rsplit(' ').next().and_then(Square::from_name));
            let rule = of_illegal(&stated, pseudo_legal::read(&stated.position, attempt).unwrap());
            assert!(rule.description.contains(expected), "{text} {attempt}: {rule:?}");
        }
    }

    #[test]
    fn a_pseudo_legal_move_is_never_out_of_reach() {
        for position in random::assorted(6).take(2000) {
            for attempt in pseudo_legal::illegal_moves(&position, position.castling_rooks()) {
                let rule = of_illegal(&position.into(), attempt);
                assert!(
                    !rule.description.contains("cannot make") && rule.kind != Kind::Other,
                    "{position:?} {attempt:?}"
                );
            }
        }
    }
}
