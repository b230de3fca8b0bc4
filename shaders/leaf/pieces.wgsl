// Classifies the moves of their king, or of one knight or slider.
#import shared/attacks shared/bits shared/count shared/legality shared/position leaf/axes leaf/bit_sliced leaf/classes
#import leaf/mobility leaf/null_move

// Far from our king, castling is the sum of two moves. Each argument is the high word of a bitboard, as is the
// result: `rook`, if it has been summed.
fn sum_castling(
    classes: ptr<function, Classified>, null_move: NullMove, king: u32, rook: u32, king_to: u32, rook_to: u32,
) -> u32 {
    let hazards = null_move.hazards;
    let origins = king | rook;
    let destinations = king_to | rook_to;
    // No line passes through their back rank but the rank itself, and an attack along that forbids castling.
    let risky = (origins & destinations) | ((origins | destinations) & hazards.squares.y)
        | ((rook | rook_to) & (hazards.straight.sees_zone | hazards.straight.sees_king).y)
        | ((all_kings(null_move.passed) & null_move.passed.ours).y >> 8u);
    let is_summed = rook != 0u && risky == 0u;
    (*classes).ends = increment((*classes).ends, only_if(is_summed, Bitboard(0u, origins | destinations)));
    (*classes).moves += u32(is_summed);
    // `NullMove.base` allows for one destination.
    (*classes).replies += u32(is_summed);
    return select(0u, rook, is_summed);
}

fn classify_king(classes: ptr<function, Classified>, null_move: NullMove, all_targets: Bitboard) {
    let passed = null_move.passed;
    let mobility = null_move.mobility;
    let king = all_kings(passed) & ~passed.ours;
    // It lands on a piece of its own when it castles.
    let rooks = all_targets & their_pieces(passed);
    var targets = all_targets;
    if may_have(rooks) {
        targets.y ^= sum_castling(classes, null_move, king.y, rooks.y & ~(king.y - 1u), 1u << 30u, 1u << 29u);
        targets.y ^= sum_castling(classes, null_move, king.y, rooks.y & (king.y - 1u), 1u << 26u, 1u << 27u);
    }
    let attacked = mobility.coupled_on_file | mobility.coupled_on_rank
        | mobility.coupled_on_rising | mobility.coupled_on_falling;
    // It stays on a checker's line only by taking it.
    let risky = only_if(has_any(king & attacked), passed.ours) | rooks
        | coupled_by_captures(passed, king) | coupled_by_pushes(passed, king);
    let summed = summable(*classes, null_move.hazards, king, targets, risky);
    classify_piece(classes, null_move, king, KING, targets, summed, king_attacks(null_move.hazards.zone));
}

fn classify_knight(classes: ptr<function, Classified>, null_move: NullMove, legality: Legality, knight: Bitboard) {
    let checks = knight_attacks(all_kings(null_move.passed) & null_move.passed.ours);
    let targets = knight_targets(legality, knight);
    let summed = summable(*classes, null_move.hazards, knight, targets, checks);
    classify_piece(classes, null_move, knight, KNIGHT, targets, summed, knight_attacks(null_move.hazards.zone));
}

// `coupled` holds the destinations that are coupled with the origin. It returns those in class 1 or 2.
fn classify_slider(
    classes: ptr<function, Classified>,
    null_move: NullMove,
    slider: Bitboard,
    piece: u32,
    targets: Bitboard,
    coupled: Bitboard,
) -> Bitboard {
    let straight = null_move.hazards.straight;
    let diagonal = null_move.hazards.diagonal;
    let sees_zone = only_if(piece != BISHOP, straight.sees_zone) | only_if(piece != ROOK, diagonal.sees_zone);
    let sees_king = only_if(piece != BISHOP, straight.sees_king) | only_if(piece != ROOK, diagonal.sees_king);
    let summed = summable(*classes, null_move.hazards, slider, targets, sees_king | coupled);
    classify_piece(classes, null_move, slider, piece, targets, summed, sees_zone);
    return summed;
}

fn classify_straight(classes: ptr<function, Classified>, null_move: NullMove, legality: Legality, slider: Bitboard) {
    let vacant = ~occupied_squares(null_move.passed);
    let file = along_files(slider & free_along(legality, legality.on_file), vacant);
    let rank = along_ranks(slider & free_along(legality, legality.on_rank), vacant);
    let coupled = only_if(has_any(slider & null_move.mobility.coupled_on_file), file)
        | only_if(has_any(slider & null_move.mobility.coupled_on_rank), rank)
        | coupled_by_pushes(null_move.passed, slider);
    let piece = select(ROOK, QUEEN, has_any(slider & null_move.passed.diagonal));
    _ = classify_slider(classes, null_move, slider, piece, (file | rank) & legality.allowed, coupled);
}

// Bishops and queens often face each other, so one such line of each is summed with a correction.
fn classify_diagonal(classes: ptr<function, Classified>, null_move: NullMove, legality: Legality, slider: Bitboard) {
    let passed = null_move.passed;
    let vacant = ~occupied_squares(passed);
    let rising = slider & free_along(legality, legality.on_rising);
    let falling = slider & free_along(legality, legality.on_falling);
    let rays = FourSets(
        ray_north_east(rising, vacant), ray_south_west(rising, vacant),
        ray_north_west(falling, vacant), ray_south_east(falling, vacant),
    );
    let on_rising = has_any(slider & null_move.mobility.coupled_on_rising);
    let on_falling = has_any(slider & null_move.mobility.coupled_on_falling);
    let up = select(only_if(on_falling, rays.c), rays.a, on_rising);
    let down = select(only_if(on_falling, rays.d), rays.b, on_rising);
    let attackers = diagonal_sliders(passed) & passed.ours;
    let is_from_below = has_any(down & attackers);
    let coupled = only_if(is_from_below && has_any(up & attackers), up | down)
        | only_if(on_rising && on_falling, rays.c | rays.d) | coupled_by_captures(passed, slider);

    let piece = select(BISHOP, QUEEN, has_any(slider & passed.straight));
    let targets = (rays.a | rays.b | rays.c | rays.d) & legality.allowed;
    let on_line = classify_slider(classes, null_move, slider, piece, targets, coupled) & (up | down);
    if may_have(on_line) {
        (*classes).replies += correction_on_diagonal(passed, slider, on_line, select(down, up, is_from_below));
    }
}
