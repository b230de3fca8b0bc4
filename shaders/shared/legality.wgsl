// What checks and pins leave the side to move, worked out without trying any move.
#import shared/attacks shared/bits shared/position

struct Legality {
    checkers: Bitboard,
    // Where a piece other than the king may land.
    allowed: Bitboard,
    // What they attack, looking through our king.
    attacked: Bitboard,
    // By axis: a piece of either side that stands alone between our king and a slider of theirs,
    // and the squares between our king and a slider that checks it.
    on_file: Bitboard,
    on_rank: Bitboard,
    on_rising: Bitboard,
    on_falling: Bitboard,
}

fn find_legality(position: Packed) -> Legality {
    let king = all_kings(position) & position.ours;
    let vacant = ~occupied_squares(position) | king;
    let straight = straight_sliders(position) & ~position.ours;
    let diagonal = diagonal_sliders(position) & ~position.ours;

    let file = intersect_rays(
        ray_north(king, vacant), ray_south(king, vacant), ray_north(straight, vacant), ray_south(straight, vacant));
    let rank = intersect_rays(
        ray_east(king, vacant), ray_west(king, vacant), ray_east(straight, vacant), ray_west(straight, vacant));
    let rising = intersect_rays(
        ray_north_east(king, vacant), ray_south_west(king, vacant),
        ray_north_east(diagonal, vacant), ray_south_west(diagonal, vacant));
    let falling = intersect_rays(
        ray_north_west(king, vacant), ray_south_east(king, vacant),
        ray_north_west(diagonal, vacant), ray_south_east(diagonal, vacant));

    let checkers = ((file.seen | rank.seen) & straight) | ((rising.seen | falling.seen) & diagonal)
        | leaper_checkers(position);
    let between = file.between | rank.between | rising.between | falling.between;
    let attacked = file.attacked | rank.attacked | rising.attacked | falling.attacked | their_leaper_attacks(position);
    let allowed = allowed_squares(position, checkers, between);
    return Legality(checkers, allowed, attacked, file.between, rank.between, rising.between, falling.between);
}

struct Axis {
    seen: Bitboard,
    attacked: Bitboard,
    between: Bitboard,
}

// Where a ray from our king meets an opposite ray of their sliders, there is a pin or a line of check.
fn intersect_rays(king_up: Bitboard, king_down: Bitboard, sliders_up: Bitboard, sliders_down: Bitboard) -> Axis {
    return Axis(king_up | king_down, sliders_up | sliders_down, (king_up & sliders_down) | (king_down & sliders_up));
}

fn allowed_squares(position: Packed, checkers: Bitboard, between: Bitboard) -> Bitboard {
    let answers = only_if(!has_several(checkers), checkers | (between & ~occupied_squares(position)));
    return select(answers, ~our_pieces(position), is_empty(checkers));
}

// Intersect this with our pieces to get those that are pinned.
fn pin_squares(legality: Legality) -> Bitboard {
    return legality.on_file | legality.on_rank | legality.on_rising | legality.on_falling;
}

// Where a piece of ours may move along one axis; `on_axis` is that axis's member of `legality`.
fn free_along(legality: Legality, on_axis: Bitboard) -> Bitboard {
    return ~pin_squares(legality) | on_axis;
}

fn king_steps(position: Packed, legality: Legality) -> Bitboard {
    return king_attacks(all_kings(position) & position.ours) & ~our_pieces(position) & ~legality.attacked;
}

// Our rooks that the king can castle with now. It all happens in the lowest byte.
fn castling_targets(position: Packed, legality: Legality) -> Bitboard {
    let king = all_kings(position).x & position.ours.x;
    // In Chess960 a rook may be all that shields the king's destination.
    let rooks = castling_rooks(position).x & position.ours.x & ~legality.on_rank.x;
    let others = occupied_squares(position).x & ~king;
    let kingside = castling_rook(king, rooks & ~(king - 1u), 0x40u, 0x20u, others, legality.attacked.x);
    let queenside = castling_rook(king, rooks & (king - 1u), 0x04u, 0x08u, others, legality.attacked.x);
    return Bitboard(kingside | queenside, 0u);
}

fn castling_rook(king: u32, rook: u32, king_to: u32, rook_to: u32, others: u32, attacked: u32) -> u32 {
    let king_path = span(king, king_to);
    let obstacles = ((king_path | span(rook, rook_to)) & others & ~rook) | (king_path & attacked);
    return select(0u, rook, obstacles == 0u);
}

// The squares of a rank from one bit to the other, both included.
fn span(one: u32, other: u32) -> u32 {
    return 2u * max(one, other) - min(one, other);
}

// Our pawns that may legally capture en passant.
fn en_passant_capturers(position: Packed, legality: Legality) -> Bitboard {
    let mark = en_passant_mark(position) & RANK_6;
    let victim = Bitboard(0u, mark.y >> 8u);
    let pawns = all_pawns(position) & position.ours;
    let capturers = pawns & ((west(victim) & free_along(legality, legality.on_rising))
        | (east(victim) & free_along(legality, legality.on_falling)));

    // Two pawns leave the rank at once; a second capturer would stay behind as a shield.
    let neighbours = pawns & sideways(victim);
    let vacant = ~occupied_squares(position) | victim | only_if(!has_several(neighbours), neighbours);
    let king = all_kings(position) & position.ours & Bitboard(0u, 0xffu);
    let discovered_checkers = (along_ranks(king, vacant) & straight_sliders(position) & ~position.ours)
        | (victim & (legality.on_rising | legality.on_falling));
    return only_if(is_empty(discovered_checkers) && has_any((mark | victim) & legality.allowed), capturers);
}

// Where our pawns may go, by direction; en passant is apart.
struct PawnTargets {
    single: Bitboard,
    double: Bitboard,
    eastward: Bitboard,
    westward: Bitboard,
}

fn pawn_targets(position: Packed, legality: Legality, pawns: Bitboard) -> PawnTargets {
    let vacant = ~occupied_squares(position);
    let victims = their_pieces(position) & legality.allowed;
    let single = north(pawns & free_along(legality, legality.on_file)) & vacant;
    return PawnTargets(
        single & legality.allowed,
        north(single & RANK_3) & vacant & legality.allowed,
        north(east(pawns & free_along(legality, legality.on_rising))) & victims,
        north(west(pawns & free_along(legality, legality.on_falling))) & victims,
    );
}

// Where `sliders` may go along ranks and files.
fn straight_targets(position: Packed, legality: Legality, sliders: Bitboard) -> Bitboard {
    let vacant = ~occupied_squares(position);
    let reach = along_files(sliders & free_along(legality, legality.on_file), vacant)
        | along_ranks(sliders & free_along(legality, legality.on_rank), vacant);
    return reach & legality.allowed;
}

fn diagonal_targets(position: Packed, legality: Legality, sliders: Bitboard) -> Bitboard {
    let vacant = ~occupied_squares(position);
    let reach = along_rising(sliders & free_along(legality, legality.on_rising), vacant)
        | along_falling(sliders & free_along(legality, legality.on_falling), vacant);
    return reach & legality.allowed;
}

fn knight_targets(legality: Legality, knights: Bitboard) -> Bitboard {
    return knight_attacks(knights & ~pin_squares(legality)) & legality.allowed;
}
