// Rays along an axis that is named by a constant: the distance of one step toward h8.
#import shared/attacks shared/bits shared/position

const RANK = 1u;
const FALLING = 7u;
const FILE = 8u;
const RISING = 9u;

// Where a step toward h8 can end, and where one toward a1 can.
fn landing_up(axis: u32) -> Bitboard {
    return select(select(~FILE_A, ~FILE_H, axis == FALLING), FULL, axis == FILE);
}

fn landing_down(axis: u32) -> Bitboard {
    return select(select(~FILE_H, ~FILE_A, axis == FALLING), FULL, axis == FILE);
}

fn axis_ray_up(axis: u32, sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return select(ray_up(sliders, vacant, axis, landing_up(axis)), ray_east(sliders, vacant), axis == RANK);
}

fn axis_ray_down(axis: u32, sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return select(ray_down(sliders, vacant, axis, landing_down(axis)), ray_west(sliders, vacant), axis == RANK);
}

// One step, for squares from which it stays on the board.
fn step_along(axis: u32, upward: bool, squares: Bitboard) -> Bitboard {
    let along_rank = select(squares >> vec2(1u), squares << vec2(1u), upward);
    return select(select(shift_down(squares, axis), shift_up(squares, axis), upward), along_rank, axis == RANK);
}

// Guards work that has no effect without `pieces`. Neighbouring lanes hold sibling positions and mostly
// branch alike, so hardware skips it; a software driver runs both sides, and is better off with no branch.
fn may_have(pieces: Bitboard) -> bool {
    return HARDWARE == 0u || has_any(pieces);
}

// The king that replies stands still, so this is worked out once for all of a parent's children.
struct KingLines {
    square: Bitboard,
    // All the squares with a lower number.
    below: Bitboard,
    file: Bitboard,
    rank: Bitboard,
    rising: Bitboard,
    falling: Bitboard,
}

fn find_king_lines(passed: Packed) -> KingLines {
    let king = all_kings(passed) & passed.ours;
    let below = king - Bitboard(1u, u32(king.x == 0u));
    return KingLines(
        king, below,
        along_files(king, FULL), along_ranks(king, FULL), along_rising(king, FULL), along_falling(king, FULL),
    );
}
