// The position after a null move, and all that is known of its replies.
#import shared/bits shared/count shared/legality shared/position leaf/bit_sliced leaf/hazards leaf/mobility

struct NullMove {
    passed: Packed,
    // The replies after a pass, plus 1 to cancel the -1 in `Mobility.change`.
    base: u32,
    king_replies: u32,
    on_rank: Bitboard,
    mobility: Mobility,
    hazards: Hazards,
}

fn make_null_move(parent: Packed) -> NullMove {
    let passed = after_pass(parent);
    let found = find_king_safety(passed);
    let legality = found.legality;
    // This comes first so that `legality.attacked` needs no register while the costs are summed.
    let king = king_steps(passed, legality) | castling_targets(passed, legality);
    let mobility = find_mobility(passed, legality);
    let pawns = pawn_targets(passed, legality, all_pawns(passed) & passed.ours);
    var counter = add_sets(mobility.slider_moves, steep_knight_moves(passed, legality));
    counter = add_sets(counter, flat_knight_moves(passed, legality));
    let replies = total_moves(add_sets(counter, pawn_and_king_moves(pawns, king))) + count_underpromotions(pawns);
    return NullMove(passed, replies + 1u, population(king), legality.on_rank, mobility, found.hazards);
}
