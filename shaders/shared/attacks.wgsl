// The squares that whole sets of pieces attack, with no table and no loop.
// A ray holds the first square that is not `vacant`, and not the square that it starts from.
#import shared/bits shared/position

// A Kogge-Stone fill. `landing` is where a step can end without having crossed the board's edge.
fn ray_up(sliders: Bitboard, vacant: Bitboard, step: u32, landing: Bitboard) -> Bitboard {
    let one = vacant & landing;
    let two = one & shift_up(one, step);
    var reached = sliders | (one & shift_up(sliders, step));
    reached |= two & shift_up(reached, 2u * step);
    // Four steps always start in the low word and end in the high one.
    let four = two.y & ((two.y << (2u * step)) | (two.x >> (32u - 2u * step)));
    reached.y |= four & select(reached.x << ((4u * step) & 31u), reached.x >> 4u, step == 7u);
    return shift_up(reached, step) & landing;
}

fn ray_down(sliders: Bitboard, vacant: Bitboard, step: u32, landing: Bitboard) -> Bitboard {
    let one = vacant & landing;
    let two = one & shift_down(one, step);
    var reached = sliders | (one & shift_down(sliders, step));
    reached |= two & shift_down(reached, 2u * step);
    let four = two.x & ((two.x >> (2u * step)) | (two.y << (32u - 2u * step)));
    reached.x |= four & select(reached.y >> ((4u * step) & 31u), reached.y << 4u, step == 7u);
    return shift_down(reached, step) & landing;
}

fn ray_north(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_up(sliders, vacant, 8u, FULL);
}

fn ray_south(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_down(sliders, vacant, 8u, FULL);
}

fn ray_north_east(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_up(sliders, vacant, 9u, ~FILE_A);
}

fn ray_south_west(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_down(sliders, vacant, 9u, ~FILE_H);
}

fn ray_north_west(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_up(sliders, vacant, 7u, ~FILE_H);
}

fn ray_south_east(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_down(sliders, vacant, 7u, ~FILE_A);
}

// The o ^ (o - 2r) trick: a borrow runs along the rank to the first blocker; file H stops it at the edge.
fn ray_east(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    let blockers = ~vacant | sliders | FILE_H;
    return blockers ^ (blockers - east(sliders));
}

// No rank spans the two words, so each is shifted alone.
fn ray_west(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    let one = vacant & ~FILE_H;
    let two = one & (one >> vec2(1u));
    let four = two & (two >> vec2(2u));
    var reached = sliders | (one & (sliders >> vec2(1u)));
    reached |= two & (reached >> vec2(2u));
    reached |= four & (reached >> vec2(4u));
    return west(reached);
}

fn along_files(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_north(sliders, vacant) | ray_south(sliders, vacant);
}

fn along_ranks(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_east(sliders, vacant) | ray_west(sliders, vacant);
}

// Parallel to a1-h8.
fn along_rising(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_north_east(sliders, vacant) | ray_south_west(sliders, vacant);
}

// Parallel to a8-h1.
fn along_falling(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return ray_north_west(sliders, vacant) | ray_south_east(sliders, vacant);
}

fn straight_attacks(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return along_files(sliders, vacant) | along_ranks(sliders, vacant);
}

fn diagonal_attacks(sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return along_rising(sliders, vacant) | along_falling(sliders, vacant);
}

fn two_east(squares: Bitboard) -> Bitboard {
    return (squares << vec2(2u)) & ~(FILE_A | FILE_B);
}

fn two_west(squares: Bitboard) -> Bitboard {
    return (squares >> vec2(2u)) & ~(FILE_G | FILE_H);
}

fn knight_attacks(knights: Bitboard) -> Bitboard {
    let near = sideways(knights);
    let far = two_east(knights) | two_west(knights);
    return shift_up(near, 16u) | shift_down(near, 16u) | north(far) | south(far);
}

fn king_attacks(king: Bitboard) -> Bitboard {
    let beside = sideways(king);
    return beside | north(beside | king) | south(beside | king);
}

fn our_pawn_attacks(pawns: Bitboard) -> Bitboard {
    return north(sideways(pawns));
}

fn their_pawn_attacks(pawns: Bitboard) -> Bitboard {
    return south(sideways(pawns));
}

fn our_passed_pawns(position: Packed) -> Bitboard {
    let theirs = all_pawns(position) & ~position.ours;
    return all_pawns(position) & position.ours & ~ray_south(theirs | sideways(theirs), FULL);
}

// All that their pawns, knights and king attack.
fn their_leaper_attacks(position: Packed) -> Bitboard {
    let theirs = ~position.ours;
    return their_pawn_attacks(all_pawns(position) & theirs)
        | knight_attacks(all_knights(position) & theirs)
        | king_attacks(all_kings(position) & theirs);
}

// Their pawns and knights that give check.
fn leaper_checkers(position: Packed) -> Bitboard {
    let king = all_kings(position) & position.ours;
    let attackers = (our_pawn_attacks(king) & all_pawns(position)) | (knight_attacks(king) & all_knights(position));
    return attackers & ~position.ours;
}

// The pieces that give check to the side to move.
fn find_checkers(position: Packed) -> Bitboard {
    let king = all_kings(position) & position.ours;
    let vacant = ~occupied_squares(position);
    let sliders = (straight_attacks(king, vacant) & straight_sliders(position))
        | (diagonal_attacks(king, vacant) & diagonal_sliders(position));
    return (sliders & ~position.ours) | leaper_checkers(position);
}

fn is_in_check(position: Packed) -> bool {
    return has_any(find_checkers(position));
}
