// Gives each node its static value and writes its children, by the rules of src/search/play/tree.rs.
#import shared/attacks shared/bits shared/count shared/legality shared/make shared/moves shared/position shared/proof
#import analysis/search_eval analysis/search_node

@compute @workgroup_size(WORKGROUP_SIZE)
fn expand(id: Invocation) {
    let item = item_index(id);
    if item >= proof.end { return; }
    let index = work.first + item;
    var position = nodes[index].position;
    let legality = find_legality(position);
    let illegal_en_passant = only_if(is_empty(en_passant_capturers(position, legality)), en_passant_mark(position));
    if has_any(illegal_en_passant) {
        // Left in place, the mark would hide a repetition from the nodes below.
        position.ours ^= illegal_en_passant;
        nodes[index].position.ours = position.ours;
    }

    let is_check = has_any(legality.checkers);
    let can_move = count_legal_moves(position, legality) > 0u;
    var value = select(0, i32(work.ply) - MATE, is_check && !can_move);
    if can_move && !is_drawn(index, position) {
        let is_full_width = work.depth > 0 || (work.depth > -CAPTURE_PLIES && is_check);
        value = -INFINITE;
        if !is_full_width {
            value = evaluate(position);
        }
        add_children(index, position, legality, is_full_width);
    }
    atomicStore(&nodes[index].value, value);
    finish_item();
}

fn is_drawn(index: u32, position: Packed) -> bool {
    let clock = nodes[index].halfmove_clock;
    let reach = min(clock, work.ply);
    var repeats = false;
    // No position returns in fewer than four plies.
    if reach >= 4u {
        var earlier = index;
        var plies = 2u;
        // FXC crashes on a `for` loop here.
        loop {
            earlier = nodes[nodes[earlier].parent].parent;
            repeats = repeats || same_position(nodes[earlier].position, position);
            continuing {
                plies += 2u;
                break if plies > reach;
            }
        }
    }
    return repeats || clock >= 100u || has_insufficient_material(position);
}

fn add_children(parent: u32, position: Packed, legality: Legality, is_full_width: bool) {
    let is_exchange = work.depth <= -CAPTURE_PLIES;
    let last_target = square_bit(nodes[parent].last_target);
    var pieces = select(noisy_pieces(position, select(their_pieces(position), last_target, is_exchange)),
        our_pieces(position), is_full_width);
    var cheapest = NO_MOVE;
    var cheapest_rank = 6u;
    while has_any(pieces) {
        let piece = lowest_bit(pieces);
        pieces ^= piece;
        let mover = piece_on(position, piece);
        var moves = piece_moves(position, legality, piece);
        let sound = only_if(!is_exchange, sound_targets(position, legality, mover));
        moves.targets &= select(sound | last_target, FULL, is_full_width);
        while has_any(moves.targets) {
            let played = take_move(position, &moves);
            let is_wanted = is_full_width || move_kind(played) != PROMOTION || move_piece(played) == QUEEN;
            if is_wanted && !is_exchange {
                add_child(parent, position, played);
            } else if is_wanted && rank_of(mover) < cheapest_rank {
                cheapest = played;
                cheapest_rank = rank_of(mover);
            }
        }
    }
    if cheapest != NO_MOVE {
        add_child(parent, position, cheapest);
    }
}

// Our pieces that bear on `victims`, or that may promote or capture en passant.
fn noisy_pieces(position: Packed, victims: Bitboard) -> Bitboard {
    let vacant = ~occupied_squares(position);
    let pawns = their_pawn_attacks(victims | en_passant_mark(position)) | south(RANK_8);
    return position.ours & ((pawns & all_pawns(position))
        | (knight_attacks(victims) & all_knights(position))
        | (king_attacks(victims) & all_kings(position))
        | (diagonal_attacks(victims, vacant) & diagonal_sliders(position))
        | (straight_attacks(victims, vacant) & straight_sliders(position)));
}

// Where `mover` promotes, or takes a piece that is worth as much or is unguarded.
fn sound_targets(position: Packed, legality: Legality, mover: u32) -> Bitboard {
    let as_good = only_if(mover == KNIGHT || mover == BISHOP, ~all_pawns(position))
        | only_if(mover == ROOK, straight_sliders(position))
        | (straight_sliders(position) & diagonal_sliders(position));
    let for_pawns = their_pieces(position) | RANK_8 | en_passant_mark(position);
    return select(their_pieces(position) & (as_good | ~legality.attacked), for_pawns, mover == PAWN);
}

// From 0 for a pawn to 5 for the king.
fn rank_of(piece: u32) -> u32 {
    return u32(piece == KNIGHT) + 2u * u32(piece == BISHOP) + 3u * u32(piece == ROOK) + 4u * u32(piece == QUEEN)
        + 5u * u32(piece == KING);
}

fn add_child(parent: u32, position: Packed, played: u32) {
    let resets = (square_bit(move_from(played)) & all_pawns(position))
        | (square_bit(move_to(played)) & their_pieces(position));
    let index = atomicAdd(&work.top, 1u);
    if index < work.limit {
        nodes[index].position = make_move(position, played);
        nodes[index].parent = parent;
        nodes[index].halfmove_clock = select(nodes[parent].halfmove_clock + 1u, 0u, has_any(resets));
        nodes[index].last_target = move_to(played) ^ 56u;
    }
}
