// The 32-byte position of core/src/frontier/packed.rs, seen from the side to move.
#import shared/bits

struct Packed {
    ours: Bitboard,
    diagonal: Bitboard,
    straight: Bitboard,
    special: Bitboard,
}

// A piece's code has a bit for each of the last three boards that holds it.
const DIAGONAL_BIT = 1u;
const STRAIGHT_BIT = 2u;
const SPECIAL_BIT = 4u;
const PAWN = SPECIAL_BIT;
const KNIGHT = DIAGONAL_BIT | SPECIAL_BIT;
const BISHOP = DIAGONAL_BIT;
const ROOK = STRAIGHT_BIT;
const QUEEN = DIAGONAL_BIT | STRAIGHT_BIT;
const KING = QUEEN | SPECIAL_BIT;

fn occupied_squares(position: Packed) -> Bitboard {
    return position.diagonal | position.straight | position.special;
}

fn our_pieces(position: Packed) -> Bitboard {
    return occupied_squares(position) & position.ours;
}

fn their_pieces(position: Packed) -> Bitboard {
    return occupied_squares(position) & ~position.ours;
}

// The en passant target square, if any. The capture may still be illegal.
fn en_passant_mark(position: Packed) -> Bitboard {
    return position.ours & ~occupied_squares(position);
}

// The sets below hold the pieces of both sides.

fn all_pawns(position: Packed) -> Bitboard {
    return position.special & ~position.diagonal & ~position.straight;
}

fn all_knights(position: Packed) -> Bitboard {
    return position.special & position.diagonal & ~position.straight;
}

fn all_kings(position: Packed) -> Bitboard {
    return position.special & position.diagonal & position.straight;
}

// Bishops and queens.
fn diagonal_sliders(position: Packed) -> Bitboard {
    return position.diagonal & ~position.special;
}

// Rooks and queens.
fn straight_sliders(position: Packed) -> Bitboard {
    return position.straight & ~(position.diagonal & position.special);
}

fn castling_rooks(position: Packed) -> Bitboard {
    return position.special & position.straight & ~position.diagonal;
}

// The piece on the one square of `bit`: PAWN to KING, or 0. A rook that may castle is a ROOK.
fn piece_on(position: Packed, bit: Bitboard) -> u32 {
    return select(0u, DIAGONAL_BIT, has_any(position.diagonal & bit))
        | select(0u, STRAIGHT_BIT, has_any(position.straight & bit))
        | select(0u, SPECIAL_BIT, has_any(position.special & ~castling_rooks(position) & bit));
}

// The position as the other side sees it if we pass.
fn after_pass(position: Packed) -> Packed {
    let theirs = their_pieces(position);
    return Packed(flip(theirs), flip(position.diagonal), flip(position.straight), flip(position.special));
}

fn their_king(position: Packed) -> Bitboard {
    return all_kings(position) & ~position.ours;
}

// Bare kings, one knight, or only bishops on one colour.
fn has_insufficient_material(position: Packed) -> bool {
    let dark = Bitboard(0xaa55aa55u);
    let others = occupied_squares(position) & ~all_kings(position);
    let only_bishops = is_empty(others & (position.straight | position.special));
    let on_one_colour = is_empty(others & dark) || is_empty(others & ~dark);
    return (only_bishops && on_one_colour) || (is_empty(others & ~all_knights(position)) && !has_several(others));
}

fn same_position(one: Packed, other: Packed) -> bool {
    return is_empty(
        (one.ours ^ other.ours) | (one.diagonal ^ other.diagonal)
        | (one.straight ^ other.straight) | (one.special ^ other.special)
    );
}
