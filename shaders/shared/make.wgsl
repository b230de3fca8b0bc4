// Making a move.
#import shared/bits shared/moves shared/position

// The position after the legal move `played`, seen from the other side.
fn make_move(position: Packed, played: u32) -> Packed {
    let origin = square_bit(move_from(played) ^ 56u);
    let destination = square_bit(move_to(played) ^ 56u);
    return make_their_move(after_pass(position), origin, destination, move_piece(played), move_kind(played));
}

// The same, on a board that has been flipped already: the mover's back rank is the highest byte.
fn make_their_move(passed: Packed, origin: Bitboard, destination: Bitboard, piece: u32, kind: u32) -> Packed {
    let is_kingside = destination.y > origin.y;
    let king_to = Bitboard(0u, select(0x04000000u, 0x40000000u, is_kingside));
    let rook_to = only_if(kind == CASTLE, Bitboard(0u, select(0x08000000u, 0x20000000u, is_kingside)));
    let left = origin | destination | only_if(kind == EN_PASSANT, north(destination));

    var child = move_their_piece(passed, left, select(destination, king_to, kind == CASTLE), piece);
    child.straight |= rook_to;
    return child;
}

// Empties `left`, and puts a piece of the side that is not to move on `arrival`.
fn move_their_piece(position: Packed, left: Bitboard, arrival: Bitboard, piece: u32) -> Packed {
    let lost_rights = only_if(piece == KING, castling_rooks(position) & RANK_8);
    // A double push is marked only where one of our pawns stands ready.
    let is_double_push = piece == PAWN && ((left.y >> 16u) & arrival.y & 0xffu) != 0u;
    let is_exposed = has_any(sideways(arrival) & all_pawns(position) & position.ours);
    let mark = only_if(is_double_push && is_exposed, Bitboard(0u, arrival.y << 8u));
    let moved = replace_pieces(position, left, arrival, piece);
    return Packed(moved.ours | mark, moved.diagonal, moved.straight, moved.special & ~(lost_rights & ~arrival));
}

// The same, leaving castling rights and en passant aside.
fn replace_pieces(position: Packed, left: Bitboard, arrival: Bitboard, piece: u32) -> Packed {
    return Packed(
        position.ours & ~left,
        (position.diagonal & ~left) | only_if((piece & DIAGONAL_BIT) != 0u, arrival),
        (position.straight & ~left) | only_if((piece & STRAIGHT_BIT) != 0u, arrival),
        (position.special & ~left) | only_if((piece & SPECIAL_BIT) != 0u, arrival),
    );
}
