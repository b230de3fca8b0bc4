//! The facts again, square by square and with the reference generator, to check the others.

use super::bitboards::{Facts, VALUES};
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square};
use crate::reference::Mailbox;

type Placed = (Square, Piece);

pub fn facts(position: &Position) -> Facts {
    let board = Mailbox::from(position);
    let pieces: Vec<Placed> =
        Square::all().filter_map(|square| Some((square, position.board().piece_at(square)?))).collect();
    let with_role = |role| pieces.iter().filter(move |(_, piece)| piece.role == role);
    let others: Vec<Placed> = pieces.iter().copied().filter(|(_, piece)| piece.role != Role::King).collect();
    let material = |color| pieces.iter().filter(move |(_, piece)| piece.color == color);
    let is_open =
        |square: &Square| square.rank() == 0 && with_role(Role::Pawn).all(|(at, _)| at.file() != square.file());
    Facts {
        legal_moves: board.successors().len() as u32,
        checkers: set(board.checkers()),
        pinned: set(with_role(Role::King).flat_map(|&king| pinned_to(king, position))),
        passed_pawns: set(with_role(Role::Pawn).filter(|&&pawn| is_passed(pawn, &pieces)).map(|&(square, _)| square)),
        open_files: set(Square::all().filter(is_open)),
        material: Color::ALL.map(|color| material(color).map(|(_, piece)| VALUES[piece.role.index()]).sum()),
        is_insufficient: is_insufficient(&others),
        is_two_knights: matches!(others[..], [(_, one), (_, other)] if one == other && one.role == Role::Knight),
    }
}

fn set(squares: impl IntoIterator<Item = Square>) -> Bitboard {
    Bitboard(squares.into_iter().map(|square| 1 << square.index()).sum())
}

fn pinned_to((from, king): Placed, position: &Position) -> impl Iterator<Item = Square> {
    let steps = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
    steps.into_iter().filter_map(move |(files, ranks): (i8, i8)| {
        let ray = (1..8).map(|distance| (from.file() as i8 + files * distance, from.rank() as i8 + ranks * distance));
        let mut met = ray
            .filter(|(file, rank)| (0..8).contains(file) && (0..8).contains(rank))
            .map(|(file, rank)| Square::at(file as u8, rank as u8))
            .filter_map(|square| Some((square, position.board().piece_at(square)?)));
        let ((square, first), (_, second)) = (met.next()?, met.next()?);
        let slider = if files == 0 || ranks == 0 { Role::Rook } else { Role::Bishop };
        let pins = second.color != king.color && [slider, Role::Queen].contains(&second.role);
        (first.color == king.color && pins).then_some(square)
    })
}

fn is_passed((square, pawn): Placed, pieces: &[Placed]) -> bool {
    !pieces.iter().any(|&(at, other)| {
        other == Piece { color: !pawn.color, role: Role::Pawn }
            && at.file().abs_diff(square.file()) <= 1
            && pawn.color.rank(at.rank()) > pawn.color.rank(square.rank())
    })
}

/// `others` are all the pieces but the kings.
fn is_insufficient(others: &[Placed]) -> bool {
    let all_bishops_on = |colour| {
        others.iter().all(|(square, piece)| piece.role == Role::Bishop && (square.file() + square.rank()) % 2 == colour)
    };
    matches!(others, [(_, Piece { role: Role::Knight, .. })]) || all_bishops_on(0) || all_bishops_on(1)
}
