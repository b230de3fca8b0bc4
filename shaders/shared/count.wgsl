// Counting moves set-wise. Two pieces never reach one square by the same step or along the same
// ray, so one population count for each direction counts them all.
#import shared/attacks shared/bits shared/legality shared/position

// Sets of moves, in each of which a square stands for one move.
struct FourSets {
    a: Bitboard,
    b: Bitboard,
    c: Bitboard,
    d: Bitboard,
}

fn population_of_four(sets: FourSets) -> u32 {
    return population(sets.a) + population(sets.b) + population(sets.c) + population(sets.d);
}

fn count_moves(position: Packed) -> u32 {
    return count_legal_moves(position, find_legality(position));
}

fn count_legal_moves(position: Packed, legality: Legality) -> u32 {
    let pawns = pawn_targets(position, legality, all_pawns(position) & position.ours);
    let king = king_steps(position, legality) | castling_targets(position, legality);
    return population_of_four(straight_moves(position, legality))
        + population_of_four(diagonal_moves(position, legality))
        + population_of_four(steep_knight_moves(position, legality))
        + population_of_four(flat_knight_moves(position, legality))
        + population_of_four(pawn_and_king_moves(pawns, king))
        + count_underpromotions(pawns) + count_en_passant(position, legality);
}

fn straight_moves(position: Packed, legality: Legality) -> FourSets {
    let vacant = ~occupied_squares(position);
    let allowed = legality.allowed;
    let sliders = straight_sliders(position) & position.ours;
    let file = sliders & free_along(legality, legality.on_file);
    let rank = sliders & free_along(legality, legality.on_rank);
    return FourSets(
        ray_north(file, vacant) & allowed, ray_south(file, vacant) & allowed,
        ray_east(rank, vacant) & allowed, ray_west(rank, vacant) & allowed,
    );
}

fn diagonal_moves(position: Packed, legality: Legality) -> FourSets {
    let vacant = ~occupied_squares(position);
    let allowed = legality.allowed;
    let sliders = diagonal_sliders(position) & position.ours;
    let rising = sliders & free_along(legality, legality.on_rising);
    let falling = sliders & free_along(legality, legality.on_falling);
    return FourSets(
        ray_north_east(rising, vacant) & allowed, ray_south_west(rising, vacant) & allowed,
        ray_north_west(falling, vacant) & allowed, ray_south_east(falling, vacant) & allowed,
    );
}

fn steep_knight_moves(position: Packed, legality: Legality) -> FourSets {
    let knights = all_knights(position) & position.ours & ~pin_squares(legality);
    return leaps(east(knights), west(knights), 16u, legality.allowed);
}

fn flat_knight_moves(position: Packed, legality: Legality) -> FourSets {
    let knights = all_knights(position) & position.ours & ~pin_squares(legality);
    return leaps(two_east(knights), two_west(knights), 8u, legality.allowed);
}

// Of knights that have made the sideways part of their move, those that can go on up or down.
fn leaps(eastward: Bitboard, westward: Bitboard, distance: u32, allowed: Bitboard) -> FourSets {
    let up = shift_down(allowed, distance);
    let down = shift_up(allowed, distance);
    return FourSets(eastward & up, eastward & down, westward & up, westward & down);
}

fn pawn_and_king_moves(pawns: PawnTargets, king: Bitboard) -> FourSets {
    return FourSets(pawns.single | pawns.double, pawns.eastward, pawns.westward, king);
}

fn count_underpromotions(pawns: PawnTargets) -> u32 {
    let last_ranks = vec3(pawns.single.y, pawns.eastward.y, pawns.westward.y) >> vec3(24u);
    return 3u * countOneBits(last_ranks.x | (last_ranks.y << 8u) | (last_ranks.z << 16u));
}

fn count_en_passant(position: Packed, legality: Legality) -> u32 {
    return countOneBits(en_passant_capturers(position, legality).y);
}
