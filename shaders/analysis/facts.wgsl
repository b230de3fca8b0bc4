// Facts about positions, one for each invocation. Squares are as the side to move sees them.
#import shared/attacks shared/bits shared/count shared/legality shared/position shared/proof

struct RelativeFacts {
    checkers: Bitboard,
    pinned: Bitboard,
    passed_pawns: Bitboard,
    legal_moves: u32,
    our_material: u32,
    their_material: u32,
    // A bit for each file.
    open_files: u32,
    is_insufficient: u32,
    is_two_knights: u32,
}

@group(0) @binding(0) var<storage, read> positions: array<Packed>;
@group(0) @binding(1) var<storage, read_write> facts: array<RelativeFacts>;

fn material_of(position: Packed, side: Bitboard) -> u32 {
    let diagonal = diagonal_sliders(position) & side;
    let straight = straight_sliders(position) & side;
    return PAWN_VALUE * population(all_pawns(position) & side)
        + KNIGHT_VALUE * population(all_knights(position) & side) + BISHOP_VALUE * population(diagonal & ~straight)
        + ROOK_VALUE * population(straight & ~diagonal) + QUEEN_VALUE * population(diagonal & straight);
}

fn is_two_knights(position: Packed) -> bool {
    return population(occupied_squares(position)) == 4u && population(all_knights(position)) == 2u
        && population(our_pieces(position)) != 2u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn find_facts(id: Invocation) {
    let item = item_index(id);
    if item >= proof.end { return; }
    let position = positions[item];
    let legality = find_legality(position);
    let their_pins = flip(pin_squares(find_legality(after_pass(position))));
    facts[item] = RelativeFacts(
        legality.checkers,
        (pin_squares(legality) & our_pieces(position)) | (their_pins & their_pieces(position)),
        our_passed_pawns(position) | flip(our_passed_pawns(after_pass(position))),
        count_legal_moves(position, legality),
        material_of(position, position.ours),
        material_of(position, ~position.ours),
        ~ray_south(all_pawns(position), FULL).x & 0xffu,
        u32(has_insufficient_material(position)),
        u32(is_two_knights(position)),
    );
    finish_item();
}
