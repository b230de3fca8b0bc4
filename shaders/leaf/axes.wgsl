// Rays along an axis that is named by a constant: the distance of one step toward h8.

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

fn cast_up(axis: u32, sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return select(ray_up(sliders, vacant, axis, landing_up(axis)), ray_east(sliders, vacant), axis == RANK);
}

fn cast_down(axis: u32, sliders: Bitboard, vacant: Bitboard) -> Bitboard {
    return select(ray_down(sliders, vacant, axis, landing_down(axis)), ray_west(sliders, vacant), axis == RANK);
}

// One step, for squares from which it stays on the board.
fn step_along(axis: u32, upward: bool, squares: Bitboard) -> Bitboard {
    let along_rank = select(squares >> vec2(1u), squares << vec2(1u), upward);
    return select(select(nudge_down(squares, axis), nudge_up(squares, axis), upward), along_rank, axis == RANK);
}

// Guards work that is void without `pieces`. Siblings mostly agree, so hardware skips it; a
// software driver runs both sides of every branch, and is better off with none.
fn may_have(pieces: Bitboard) -> bool {
    return HARDWARE == 0u || has_any(pieces);
}
