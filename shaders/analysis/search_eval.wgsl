// The evaluation of src/search/play/eval.rs, whose weights the host declares.
#import shared/attacks shared/bits shared/position

// Middlegame and endgame.
alias Weight = vec2<i32>;

fn evaluate(position: Packed) -> i32 {
    let balance = our_score(position) - our_score(after_pass(position));
    let queens = diagonal_sliders(position) & straight_sliders(position);
    let minors = all_knights(position) | (diagonal_sliders(position) & ~queens);
    let phase = min(count_of(minors) + 2 * count_of(straight_sliders(position)) + 2 * count_of(queens), FULL_PHASE);
    let lead = (balance.x * phase + balance.y * (FULL_PHASE - phase)) / FULL_PHASE;
    let leader = select(~position.ours, position.ours, lead > 0);
    let is_drawish = is_empty(all_pawns(position) & leader) && abs(lead) < WINNING_LEAD;
    return clamp(select(lead, lead / 4, is_drawish) + TEMPO, -MAX_EVALUATION, MAX_EVALUATION);
}

fn our_score(position: Packed) -> Weight {
    let king = all_kings(position) & position.ours;
    let pawns = all_pawns(position) & position.ours;
    let queens = diagonal_sliders(position) & straight_sliders(position) & position.ours;
    let bishops = diagonal_sliders(position) & position.ours & ~queens;
    let rooks = straight_sliders(position) & position.ours & ~queens;
    let front = north(king | sideways(king));
    let victims = their_pieces(position) & ~all_pawns(position) & ~all_kings(position);

    let pieces = activity(position, all_knights(position) & position.ours, KNIGHT, KNIGHT_WEIGHTS)
        + activity(position, bishops, BISHOP, BISHOP_WEIGHTS)
        + activity(position, rooks, ROOK, ROOK_WEIGHTS)
        + activity(position, queens, QUEEN, QUEEN_WEIGHTS);
    let pressure = min(pieces.z, MAX_PRESSURE);
    let squared = pressure * pressure;
    return pawn_structure(position) + pieces.xy
        + Weight(select(squared / 6, squared / 2, has_any(queens)), pressure)
        + KING_WEIGHTS.centre * centrality(lowest_square(king))
        + SHELTER_PAWN * min(count_of((front | north(front)) & pawns), 3)
        + PAWN_THREAT * count_of(our_pawn_attacks(pawns) & victims)
        + ROOK_ON_OPEN_FILE * count_of(rooks & ~files_of(pawns))
        + BISHOP_PAIR * i32(has_several(bishops));
}

struct RoleWeights {
    material: Weight,
    centre: Weight,
    mobility: Weight,
    pressure: i32,
}

// The worth of `pieces`, which are all of one kind, and in `z` their pressure on the enemy king.
fn activity(position: Packed, pieces: Bitboard, kind: u32, weights: RoleWeights) -> vec3<i32> {
    let pawns = all_pawns(position);
    let free = ~(their_pawn_attacks(pawns & ~position.ours) | (pawns & position.ours));
    let zone = king_attacks(all_kings(position) & ~position.ours);
    let vacant = ~occupied_squares(position);
    var sum = vec3(0);
    var left = pieces;
    loop {
        let piece = lowest_bit(left);
        let reach = only_if(kind == KNIGHT, knight_attacks(piece))
            | only_if(kind == BISHOP || kind == QUEEN, diagonal_attacks(piece, vacant))
            | only_if(kind == ROOK || kind == QUEEN, straight_attacks(piece, vacant));
        let worth = weights.material + weights.centre * centrality(lowest_square(piece))
            + weights.mobility * count_of(reach & free);
        let pressure = select(0, weights.pressure + count_of(reach & zone), has_any(reach & zone));
        sum += vec3(worth, pressure) * i32(has_any(piece));
        left ^= piece;
        continuing {
            break if is_empty(left);
        }
    }
    return sum;
}

fn pawn_structure(position: Packed) -> Weight {
    let pawns = all_pawns(position) & position.ours;
    let our_king = lowest_square(all_kings(position) & position.ours);
    let their_king = lowest_square(all_kings(position) & ~position.ours);
    var sum = PAWN_WEIGHTS.material * count_of(pawns) + PAWN_WEIGHTS.centre * total_centrality(pawns)
        + ISOLATED_PAWN * count_of(pawns & ~sideways(files_of(pawns)));
    var passed = our_passed_pawns(position);
    while has_any(passed) {
        let stop = lowest_square(passed) + 8u;
        let gained = i32(stop / 8u) - 2;
        sum += PASSED_PAWN * (gained * gained * select(2, 1, has_any(square_bit(stop) & occupied_squares(position))));
        sum += KING_PROXIMITY * (gained * (steps_between(their_king, stop) - steps_between(our_king, stop)));
        passed = without_lowest(passed);
    }
    return sum;
}

fn count_of(squares: Bitboard) -> i32 {
    return i32(population(squares));
}

fn coordinates(square: u32) -> vec2<i32> {
    return vec2(i32(square & 7u), i32(square >> 3u));
}

fn centrality(square: u32) -> i32 {
    let from_edge = min(coordinates(square), vec2(7) - coordinates(square));
    return from_edge.x + from_edge.y;
}

// The steps from the edge are a number of two bits: files b, d, e and g have the low one, c to f the high.
fn total_centrality(squares: Bitboard) -> i32 {
    let odd = count_of(squares & Bitboard(0x5a5a5a5au)) + count_of(squares & Bitboard(0xff00ff00u, 0x00ff00ffu));
    let inner = count_of(squares & Bitboard(0x3c3c3c3cu)) + count_of(squares & Bitboard(0xffff0000u, 0x0000ffffu));
    return odd + 2 * inner;
}

fn steps_between(one: u32, other: u32) -> i32 {
    let apart = abs(coordinates(one) - coordinates(other));
    return max(apart.x, apart.y);
}

fn files_of(squares: Bitboard) -> Bitboard {
    return squares | along_files(squares, FULL);
}
