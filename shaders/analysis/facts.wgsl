// Facts about positions, one for each invocation. Squares are as the side to move sees them.

struct SeenFacts {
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
@group(0) @binding(1) var<storage, read_write> facts: array<SeenFacts>;

fn material_of(position: Packed, side: Bitboard) -> u32 {
    let diagonal = diagonal_sliders(position) & side;
    let straight = straight_sliders(position) & side;
    return PAWN_VALUE * population(all_pawns(position) & side)
        + KNIGHT_VALUE * population(all_knights(position) & side) + BISHOP_VALUE * population(diagonal & ~straight)
        + ROOK_VALUE * population(straight & ~diagonal) + QUEEN_VALUE * population(diagonal & straight);
}

fn find_passed_pawns(position: Packed) -> Bitboard {
    let ours = all_pawns(position) & position.ours;
    let theirs = all_pawns(position) & ~position.ours;
    return (ours & ~ray_south(theirs | sideways(theirs), FULL)) | (theirs & ~ray_north(ours | sideways(ours), FULL));
}

fn is_insufficient(position: Packed) -> bool {
    let others = occupied_squares(position) & ~all_kings(position);
    let only_bishops = is_empty(others & (position.straight | position.special));
    let colour = Bitboard(0xaa55aa55u);
    return (only_bishops && (is_empty(others & colour) || is_empty(others & ~colour)))
        || (!has_several(others) && has_any(all_knights(position)));
}

fn is_two_knights(position: Packed) -> bool {
    return population(occupied_squares(position)) == 4u && population(all_knights(position)) == 2u
        && population(our_pieces(position)) != 2u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn find_facts(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let item = item_index(group, groups, lane);
    if item >= proof.items { return; }
    let position = positions[item];
    let legality = find_legality(position);
    let their_pins = flip(pin_squares(find_legality(after_pass(position))));
    facts[item] = SeenFacts(
        legality.checkers,
        (pin_squares(legality) & our_pieces(position)) | (their_pins & their_pieces(position)),
        find_passed_pawns(position),
        count_legal_moves(position, legality),
        material_of(position, position.ours),
        material_of(position, ~position.ours),
        ~ray_south(all_pawns(position), FULL).x & 0xffu,
        u32(is_insufficient(position)),
        u32(is_two_knights(position)),
    );
    finish_item();
}
