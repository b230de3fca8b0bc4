//! Moves that an engine may believe in, legal or not.

use crate::chess::{Bitboard, Move, MoveKind, MoveList, MoveSet, Piece, Position, Role, Square, Wing, attacks};

const KING_HOME_FILE: u8 = 4;

/// What an engine means by `text`; none unless it starts from a piece of the side to move.
pub fn read(position: &Position, text: &str) -> Option<Move> {
    let (board, us) = (position.board(), position.turn());
    match text {
        "O-O" => return Some(castle(position, Wing::Kingside)),
        "O-O-O" => return Some(castle(position, Wing::Queenside)),
        _ => {}
    }
    let square = |range| Square::from_name(&text.get::<std::ops::Range<usize>>(range)?.to_lowercase());
    let (from, to) = (square(0..2)?, square(2..4)?);
    let role = board.piece_at(from).filter(|piece| piece.color == us)?.role;
    let is_along_home = role == Role::King && from.rank() == us.rank(0) && to.rank() == from.rank();
    let is_leap = is_along_home && from.file().abs_diff(to.file()) > 1;
    let kind = match text.chars().nth(4) {
        Some(letter) => MoveKind::Promotion(Role::from_letter(letter).unwrap_or(Role::King)),
        None if is_along_home && board.pieces(us, Role::Rook).contains(to) => MoveKind::Castle,
        None if is_leap && from.file() == KING_HOME_FILE && matches!(to.file(), 2 | 6) => {
            return Some(castle(position, Wing::of(from, to)));
        }
        None if is_leap => MoveKind::Castle,
        None if role == Role::Pawn && from.file() != to.file() && !board.occupied().contains(to) => MoveKind::EnPassant,
        None => MoveKind::Plain,
    };
    Some(Move { from, to, role, kind })
}

/// Castling with the rook that has the right, or else with the corner.
fn castle(position: &Position, wing: Wing) -> Move {
    let us = position.turn();
    let king = position.king(us);
    let rooks = position.castling_rooks() & position.board().by_color(us);
    let corner = Square::at(if wing == Wing::Kingside { 7 } else { 0 }, us.rank(0));
    let to = rooks.into_iter().find(|&rook| Wing::of(king, rook) == wing).unwrap_or(corner);
    Move { from: king, to, role: Role::King, kind: MoveKind::Castle }
}

/// The squares that the piece on `from` reaches by a plain move, if the king's safety is ignored.
pub fn reach(position: &Position, from: Square, role: Role) -> Bitboard {
    let (board, us) = (position.board(), position.turn());
    let attacked = attacks::of(Piece { color: us, role }, from, board.occupied());
    if role != Role::Pawn {
        return attacked & !board.by_color(us);
    }
    let single = Bitboard::of(from).forward(us) & !board.occupied();
    let double = single.forward(us) & !board.occupied() & Bitboard::rank(us.rank(3));
    single | double | attacked & board.by_color(!us)
}

/// The illegal moves that a generator lets through when it forgets a rule, or that one of
/// `former_rights` is lost.
pub fn illegal_moves(position: &Position, former_rights: Bitboard) -> Vec<Move> {
    let (board, us) = (position.board(), position.turn());
    let empty_rank = |rank| Bitboard::rank(us.rank(rank)) & !board.occupied();
    let mut moves = Vec::new();
    for role in Role::ALL {
        for from in board.pieces(us, role) {
            let mut of_piece = MoveList::new();
            MoveSet { from, targets: reach(position, from, role), role, kind: MoveKind::Plain }
                .append_to(&mut of_piece);
            if role == Role::Pawn {
                let targets = attacks::pawn(us, from) & empty_rank(5);
                MoveSet { from, targets, role, kind: MoveKind::EnPassant }.append_to(&mut of_piece);
                let blocker = Bitboard::of(from).forward(us) & board.occupied();
                MoveSet { from, targets: blocker.forward(us) & empty_rank(3), role, kind: MoveKind::Plain }
                    .append_to(&mut of_piece);
            }
            moves.extend(of_piece);
        }
    }
    let king = position.king(us);
    let home_rank = Bitboard::rank(us.rank(0));
    let corners = board.pieces(us, Role::Rook) & (Bitboard::file(0) | Bitboard::file(7));
    let rooks = former_rights | if king.file() == KING_HOME_FILE { corners } else { Bitboard::EMPTY };
    if home_rank.contains(king) {
        let castle = |to| Move { from: king, to, role: Role::King, kind: MoveKind::Castle };
        moves.extend((rooks & home_rank & !Bitboard::of(king)).into_iter().map(castle));
    }
    let legal = position.legal_moves();
    moves.retain(|attempt| !legal.contains(attempt));
    moves
}
