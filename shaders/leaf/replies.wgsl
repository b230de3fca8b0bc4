// Makes the listed moves and counts the replies to each. How slider moves are counted is left to
// the module's main file, fills.wgsl or tables.wgsl, which defines:
//
//   fn find_threats(child: Packed, king: KingLines) -> Legality
//   fn count_slider_moves(child: Packed, legality: Legality) -> MoveCounter
//   fn slider_attacks(child: Packed, vacant: Bitboard) -> Bitboard
#import shared/attacks shared/bits shared/count shared/legality shared/make shared/moves shared/position leaf/axes
#import leaf/bit_sliced leaf/classes leaf/list

fn count_replies(child: Packed, king: KingLines) -> u32 {
    let legality = find_threats(child, king);
    var counter = count_slider_moves(child, legality);
    if may_have(all_knights(child) & child.ours) {
        counter = add_sets(add_sets(counter, steep_knight_moves(child, legality)), flat_knight_moves(child, legality));
    }
    if may_have(en_passant_mark(child)) {
        counter.counted += count_en_passant(child, legality);
    }
    let pawns = pawn_targets(child, legality, all_pawns(child) & child.ours);
    let king_moves = king_replies(child, king_attacks(king.square), legality);
    return total_moves(add_sets(counter, pawn_and_king_moves(pawns, king_moves))) + count_underpromotions(pawns);
}

fn king_replies(child: Packed, neighbours: Bitboard, legality: Legality) -> Bitboard {
    var moves = neighbours & ~our_pieces(child) & ~legality.attacked;
    if may_have(castling_rooks(child) & child.ours) {
        moves |= castling_targets(child, legality);
    }
    return moves;
}

fn make_listed_move(passed: Packed, destination: Bitboard, partial_move: u32, piece: u32) -> Packed {
    let is_relative = (partial_move & RELATIVE) != 0u;
    let named = square_bit(move_from(partial_move) + select(0u, lowest_square(destination), is_relative));
    let occupied = occupied_squares(passed);
    // A push from an empty square is a double push from the one behind it.
    let origin = select(named, Bitboard(0u, named.y << 8u), is_empty(named & occupied));
    let is_en_passant = is_relative && move_from(partial_move) != FILE && is_empty(destination & occupied);
    let is_castle = has_any(destination & their_pieces(passed));
    let kind = select(select(PLAIN, CASTLE, is_castle), EN_PASSANT, is_en_passant);
    return make_their_move(passed, origin, destination, piece, kind);
}

// The moves of class 3, and their replies.
fn count_all_replies(passed: Packed, list: List) -> vec2<u32> {
    if list.for_all_replies == 0u { return vec2(0u); }
    let king = find_king_lines(passed);
    var counts = vec2(0u);
    var left = list.for_all_replies;
    var moves = vec3(0u);
    var promotion = KNIGHT;
    loop {
        if is_empty(moves.xy) {
            moves = take_entry(&left, ALL_REPLIES);
        }
        let destination = lowest_bit(moves.xy);
        let promotes = move_piece(moves.z) == PAWN && (destination.x & RANK_1.x) != 0u;
        let piece = select(move_piece(moves.z), promotion, promotes);
        counts += vec2(1u, count_replies(make_listed_move(passed, destination, moves.z, piece), king));
        moves ^= vec3(only_if(!promotes || promotion == BISHOP, destination), 0u);
        promotion = select(promotion, next_promotion(promotion), promotes);
        continuing {
            break if is_empty(moves.xy) && left == 0u;
        }
    }
    return counts;
}

// What the moves of class 2, which change no pin, add to the king's replies, modulo 2^32.
fn count_king_replies(passed: Packed, classes: Classified) -> u32 {
    if classes.list.for_king_replies == 0u { return 0u; }
    let neighbours = king_attacks(all_kings(passed) & passed.ours);
    var replies = 0u;
    var left = classes.list.for_king_replies;
    var moves = vec3(0u);
    loop {
        if is_empty(moves.xy) {
            moves = take_entry(&left, KING_REPLIES);
        }
        let destination = lowest_bit(moves.xy);
        let origin = square_bit(move_from(moves.z));
        let child = replace_pieces(passed, origin | destination, destination, move_piece(moves.z));
        let attacked = their_leaper_attacks(child) | slider_attacks(child, ~occupied_squares(child));
        let legality = Legality(EMPTY, EMPTY, attacked, EMPTY, classes.on_rank, EMPTY, EMPTY);
        replies += population(king_replies(child, neighbours, legality)) - classes.king_replies;
        moves ^= vec3(destination, 0u);
        continuing {
            break if is_empty(moves.xy) && left == 0u;
        }
    }
    return replies;
}

// All the moves that were classified, and their replies.
fn count_classified(passed: Packed, classes: Classified) -> vec2<u32> {
    let replies = classes.replies + count_king_replies(passed, classes);
    return vec2(classes.moves, replies) + count_all_replies(passed, classes.list);
}
