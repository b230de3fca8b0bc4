// Makes the listed moves and counts the replies to each. How slider moves are counted is left to
// fills.wgsl or tables.wgsl, which both define:
//
//   fn find_threats(child: Packed, king: KingLines) -> Legality
//   fn count_slider_moves(child: Packed, king: KingLines, legality: Legality) -> u32

// The king that replies stands still, so this is worked out once for all of a parent's children.
struct KingLines {
    square: Bitboard,
    // All the squares with a lower number.
    below: Bitboard,
    file: Bitboard,
    rank: Bitboard,
    rising: Bitboard,
    falling: Bitboard,
}

fn find_king_lines(passed: Packed) -> KingLines {
    let king = all_kings(passed) & passed.ours;
    let below = king - Bitboard(1u, u32(king.x == 0u));
    return KingLines(
        king, below, along_files(king, FULL), along_ranks(king, FULL), along_rising(king, FULL), along_falling(king, FULL),
    );
}

fn count_replies(child: Packed, king: KingLines) -> u32 {
    let legality = find_threats(child, king);
    var count = count_slider_moves(child, king, legality) + count_pawn_moves(child, legality)
        + population(king_attacks(king.square) & ~our_pieces(child) & ~legality.attacked);
    if may_have(all_knights(child) & child.ours) {
        count += count_knight_moves(child, legality);
    }
    if may_have(castling_rooks(child) & child.ours) {
        count += countOneBits(castling_targets(child, legality).x);
    }
    if may_have(en_passant_mark(child)) {
        count += countOneBits(en_passant_capturers(child, legality).y);
    }
    return count;
}

fn make_listed_move(passed: Packed, destination: Bitboard, stem: u32, piece: u32) -> Packed {
    let is_relative = (stem & RELATIVE) != 0u;
    let named = square_bit(move_from(stem) + select(0u, lowest_square(destination), is_relative));
    let occupied = occupied_squares(passed);
    // A push from an empty square is a double push from the one behind it.
    let origin = select(named, Bitboard(0u, named.y << 8u), is_empty(named & occupied));
    let is_en_passant = is_relative && move_from(stem) != FILE && is_empty(destination & occupied);
    let is_castle = has_any(destination & their_pieces(passed));
    return make_their_move(passed, origin, destination, piece, select(select(PLAIN, CASTLE, is_castle), EN_PASSANT, is_en_passant));
}

// The replies to the first `sets` sets of the list.
fn count_listed(passed: Packed, sets: u32) -> u32 {
    if sets == 0u {
        return 0u;
    }
    let king = find_king_lines(passed);
    var replies = 0u;
    var left = sets;
    var moves = vec3(0u);
    var promotion = KNIGHT;
    loop {
        if is_empty(moves.xy) {
            left -= 1u;
            moves = listed[left];
        }
        let destination = lowest_bit(moves.xy);
        let promotes = move_piece(moves.z) == PAWN && (destination.x & RANK_1.x) != 0u;
        let piece = select(move_piece(moves.z), promotion, promotes);
        replies += count_replies(make_listed_move(passed, destination, moves.z, piece), king);
        moves ^= vec3(only_if(!promotes || promotion == BISHOP, destination), 0u);
        promotion = select(promotion, next_promotion(promotion), promotes);
        continuing {
            break if is_empty(moves.xy) && left == 0u;
        }
    }
    return replies;
}
