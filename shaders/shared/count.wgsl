// Counting moves set-wise. Two pieces never reach one square by the same step or along the same
// ray, so one population count for each direction counts them all.

fn count_moves(position: Packed) -> u32 {
    return count_legal_moves(position, find_legality(position));
}

fn count_legal_moves(position: Packed, legality: Legality) -> u32 {
    return count_straight_moves(position, legality) + count_diagonal_moves(position, legality)
        + count_knight_moves(position, legality) + count_pawn_moves(position, legality)
        + population(en_passant_capturers(position, legality))
        + population(king_steps(position, legality) | castling_targets(position, legality));
}

fn count_straight_moves(position: Packed, legality: Legality) -> u32 {
    let vacant = ~occupied_squares(position);
    let allowed = legality.allowed;
    let sliders = straight_sliders(position) & position.ours;
    let file = sliders & free_along(legality, legality.on_file);
    let rank = sliders & free_along(legality, legality.on_rank);
    return population(ray_north(file, vacant) & allowed) + population(ray_south(file, vacant) & allowed)
        + population(ray_east(rank, vacant) & allowed) + population(ray_west(rank, vacant) & allowed);
}

fn count_diagonal_moves(position: Packed, legality: Legality) -> u32 {
    let vacant = ~occupied_squares(position);
    let allowed = legality.allowed;
    let sliders = diagonal_sliders(position) & position.ours;
    let rising = sliders & free_along(legality, legality.on_rising);
    let falling = sliders & free_along(legality, legality.on_falling);
    return population(ray_north_east(rising, vacant) & allowed) + population(ray_south_west(rising, vacant) & allowed)
        + population(ray_north_west(falling, vacant) & allowed) + population(ray_south_east(falling, vacant) & allowed);
}

fn count_knight_moves(position: Packed, legality: Legality) -> u32 {
    let knights = all_knights(position) & position.ours & ~pin_squares(legality);
    return count_leaps(east(knights), 16u, legality.allowed) + count_leaps(west(knights), 16u, legality.allowed)
        + count_leaps(two_east(knights), 8u, legality.allowed) + count_leaps(two_west(knights), 8u, legality.allowed);
}

fn count_leaps(halfway: Bitboard, distance: u32, allowed: Bitboard) -> u32 {
    return population(halfway & shift_down(allowed, distance)) + population(halfway & shift_up(allowed, distance));
}

fn count_pawn_moves(position: Packed, legality: Legality) -> u32 {
    let targets = pawn_targets(position, legality, all_pawns(position) & position.ours);
    let promotions = (targets.single.y >> 24u) | ((targets.eastward.y >> 24u) << 8u) | (targets.westward.y & RANK_8.y);
    return population(targets.single | targets.double) + population(targets.eastward) + population(targets.westward)
        + 3u * countOneBits(promotions);
}
