//! Hashing positions for the searches' tables. A collision can cost a good move, never a legal one.

use crate::chess::{Color, Position, Role};

#[inline]
fn fold(one: u64, other: u64) -> u64 {
    let product = u128::from(one) * u128::from(other);
    product as u64 ^ (product >> 64) as u64
}

#[inline]
pub fn of(position: &Position) -> u64 {
    let board = position.board();
    let role = |role| board.by_role(role).0;
    let en_passant = position.en_passant().map_or(0, |square| 1 << square.index());
    // Pawns never stand on a back rank, which leaves those bits to the castling rights.
    let pawns = role(Role::Pawn) | position.castling_rooks().0;
    let words = [
        (pawns ^ 0x243f_6a88_85a3_08d3, board.by_color(Color::White).0 ^ 0x1319_8a2e_0370_7345),
        (board.diagonal_sliders().0 ^ 0xa409_3822_299f_31d1, board.straight_sliders().0 ^ 0x082e_fa98_ec4e_6c89),
        (role(Role::Knight) ^ 0x4528_21e6_38d0_1377, (role(Role::King) | en_passant) ^ 0xbe54_66cf_34e9_0c6d),
    ];
    let mixed = words.into_iter().fold(position.turn().index() as u64, |sum, (one, other)| sum ^ fold(one, other));
    fold(mixed, 0x9e37_79b9_7f4a_7c15)
}
