// Puts each move of a parent in one of three classes:
//
// 1. Its replies are those after a null move, changed by the costs of its two squares (mobility.wgsl).
//    Such moves are summed set-wise and never made.
// 2. The same, but for the king's replies, which are counted after making it.
// 3. It is made, and every reply is counted (hazards.wgsl says which).
//
// Everything here is seen from the side that replies: the pieces that move are "theirs".
#import shared/attacks shared/bits shared/count shared/legality shared/moves shared/position leaf/axes leaf/bit_sliced
#import leaf/hazards leaf/mobility

// Enough for any position with a game's first pieces. AMD's compiler keeps a shorter list in registers.
const LIST_CAPACITY = 22u;

// Sets of moves to make: two words of destinations, and a partial move as in `PieceMoves`.
// Class 3 fills it from the start, and class 2 from the end.
var<private> listed: array<vec3<u32>, LIST_CAPACITY>;

// In a partial move, this says that the origin is a distance from the destination.
const RELATIVE = 1u << 31u;

struct Classified {
    moves: u32,
    // All the replies that have been summed set-wise.
    replies: u32,
    // The entries of `listed` in class 3, and in class 2.
    sets: u32,
    king_sets: u32,
    // As in `Legality`, after a pass.
    on_rank: Bitboard,
    // The pieces whose moves did not fit the list.
    left_over: Movers,
}

// Pieces whose moves are wanted. A queen is in both sets, and its two kinds of move are classified apart.
struct Movers {
    straight: Bitboard,
    others: Bitboard,
}

// The position after a null move, and all that is known of its replies.
struct NullMove {
    passed: Packed,
    // The replies after a pass, plus 1 to cancel the -1 in `Mobility.change`.
    base: u32,
    king_replies: u32,
    on_rank: Bitboard,
    mobility: Mobility,
    hazards: Hazards,
}

fn make_null_move(parent: Packed) -> NullMove {
    let passed = after_pass(parent);
    let found = find_king_safety(passed);
    let legality = found.legality;
    // This comes first so that `legality.attacked` needs no register while the costs are summed.
    let king = king_steps(passed, legality) | castling_targets(passed, legality);
    let mobility = find_mobility(passed, legality);
    let pawns = pawn_targets(passed, legality, all_pawns(passed) & passed.ours);
    var counter = add_sets(mobility.slider_moves, steep_knight_moves(passed, legality));
    counter = add_sets(counter, flat_knight_moves(passed, legality));
    let replies = total_moves(add_sets(counter, pawn_and_king_moves(pawns, king))) + count_underpromotions(pawns);
    return NullMove(passed, replies + 1u, population(king), legality.on_rank, mobility, found.hazards);
}

fn list_set(classes: ptr<function, Classified>, destinations: Bitboard, partial_move: u32) {
    if may_have(destinations) {
        listed[(*classes).sets] = vec3(destinations, partial_move);
        (*classes).sets += u32(has_any(destinations));
    }
}

// For the two sets of one more piece.
fn has_room(classes: Classified) -> bool {
    return classes.sets + classes.king_sets + 2u <= LIST_CAPACITY;
}

// `risky` and `sees_zone` are the hazards of this piece in particular.
fn classify_piece(
    classes: ptr<function, Classified>,
    null_move: NullMove,
    origin: Bitboard,
    piece: u32,
    targets: Bitboard,
    risky: Bitboard,
    sees_zone: Bitboard,
) {
    let hazards = null_move.hazards;
    let summed = only_if(is_empty(origin & hazards.origins), targets & ~(risky | hazards.destinations));
    let near_zone = sees_zone | hazards.blockers;
    let for_king = summed & select(near_zone, FULL, has_any(origin & near_zone));
    let change = null_move.mobility.change;
    (*classes).moves += population(targets);
    (*classes).replies += population(summed) * (null_move.base + number_on(change, origin)) + sum_over(change, summed)
        - population(for_king) * null_move.king_replies;

    let partial_move = new_move(lowest_square(origin), 0u, piece, PLAIN);
    list_set(classes, targets ^ summed, partial_move);
    if may_have(for_king) {
        listed[LIST_CAPACITY - 1u - (*classes).king_sets] = vec3(for_king, partial_move);
        (*classes).king_sets += u32(has_any(for_king));
    }
}

// Pawn moves that go `distance` squares down; sums and returns those of class 1.
fn skip_pawn_moves(
    classes: ptr<function, Classified>,
    null_move: NullMove,
    targets: Bitboard,
    distance: u32,
    safe: Bitboard,
    risky: Bitboard,
) -> Bitboard {
    let skipped = targets & shift_down(safe, distance) & ~risky;
    (*classes).moves += population(targets) + 3u * countOneBits(targets.x & RANK_1.x);
    (*classes).replies += population(skipped) * null_move.base
        + sum_over(null_move.mobility.change, skipped | shift_up(skipped, distance));
    return skipped;
}

fn classify_pawns(classes: ptr<function, Classified>, null_move: NullMove, targets: PawnTargets) {
    let passed = null_move.passed;
    let mobility = null_move.mobility;
    let our_pawns = all_pawns(passed) & passed.ours;
    let sees_zone = our_pawn_attacks(null_move.hazards.zone) | null_move.hazards.blockers;
    let safe = ~(null_move.hazards.origins | sees_zone);
    let risky = null_move.hazards.destinations | sees_zone | our_pawn_attacks(all_kings(passed) & passed.ours) | RANK_1;

    let pushers = safe & ~mobility.coupled_on_file;
    let single = skip_pawn_moves(classes, null_move, targets.single, FILE, pushers, risky);
    let double = skip_pawn_moves(classes, null_move, targets.double, 2u * FILE, pushers, risky | sideways(our_pawns));
    // A capture on an empty square is en passant.
    let risky_captures = risky | ~passed.ours;
    let falling = safe & ~mobility.coupled_on_falling;
    let rising = safe & ~mobility.coupled_on_rising;
    let eastward = skip_pawn_moves(classes, null_move, targets.eastward, FALLING, falling, risky_captures);
    let westward = skip_pawn_moves(classes, null_move, targets.westward, RISING, rising, risky_captures);
    // Where pawn takes pawn, the costs of both squares hold the capture the other way round.
    (*classes).replies += population(eastward & our_pawns) + population(westward & our_pawns);

    let pushes = (targets.single ^ single) | (targets.double ^ double);
    list_set(classes, pushes, RELATIVE | new_move(FILE, 0u, PAWN, PLAIN));
    list_set(classes, targets.eastward ^ eastward, RELATIVE | new_move(FALLING, 0u, PAWN, PLAIN));
    list_set(classes, targets.westward ^ westward, RELATIVE | new_move(RISING, 0u, PAWN, PLAIN));
}

// The pawns of ours that attack `square`.
fn pawn_attackers(passed: Packed, square: Bitboard) -> Bitboard {
    return their_pawn_attacks(square) & all_pawns(passed) & passed.ours;
}

fn classify_king(classes: ptr<function, Classified>, null_move: NullMove, targets: Bitboard) {
    let passed = null_move.passed;
    let mobility = null_move.mobility;
    let king = all_kings(passed) & ~passed.ours;
    let sees_zone = king_attacks(null_move.hazards.zone);
    let coupled = mobility.coupled_on_file | mobility.coupled_on_rank
        | mobility.coupled_on_rising | mobility.coupled_on_falling;
    // It lands on a piece of its own when it castles.
    let risky = pawn_attackers(passed, king) | their_pieces(passed) | only_if(has_any(king & coupled), FULL);
    classify_piece(classes, null_move, king, KING, targets, risky, sees_zone);
}

fn classify_knight(classes: ptr<function, Classified>, null_move: NullMove, legality: Legality, knight: Bitboard) {
    let checks = knight_attacks(all_kings(null_move.passed) & null_move.passed.ours);
    let sees_zone = knight_attacks(null_move.hazards.zone);
    classify_piece(classes, null_move, knight, KNIGHT, knight_targets(legality, knight), checks, sees_zone);
}

// `coupled` holds the destinations that are coupled with the origin.
fn classify_slider(
    classes: ptr<function, Classified>,
    null_move: NullMove,
    slider: Bitboard,
    piece: u32,
    targets: Bitboard,
    coupled: Bitboard,
) {
    let straight = null_move.hazards.straight;
    let diagonal = null_move.hazards.diagonal;
    let sees_zone = only_if(piece != BISHOP, straight.sees_zone) | only_if(piece != ROOK, diagonal.sees_zone);
    let sees_king = only_if(piece != BISHOP, straight.sees_king) | only_if(piece != ROOK, diagonal.sees_king);
    classify_piece(classes, null_move, slider, piece, targets, sees_king | coupled, sees_zone);
}

fn classify_straight(classes: ptr<function, Classified>, null_move: NullMove, legality: Legality, slider: Bitboard) {
    let vacant = ~occupied_squares(null_move.passed);
    let file = along_files(slider & free_along(legality, legality.on_file), vacant);
    let rank = along_ranks(slider & free_along(legality, legality.on_rank), vacant);
    let coupled = only_if(has_any(slider & null_move.mobility.coupled_on_file), file)
        | only_if(has_any(slider & null_move.mobility.coupled_on_rank), rank);
    let piece = select(ROOK, QUEEN, has_any(slider & null_move.passed.diagonal));
    classify_slider(classes, null_move, slider, piece, (file | rank) & legality.allowed, coupled);
}

fn classify_diagonal(classes: ptr<function, Classified>, null_move: NullMove, legality: Legality, slider: Bitboard) {
    let vacant = ~occupied_squares(null_move.passed);
    let rising = along_rising(slider & free_along(legality, legality.on_rising), vacant);
    let falling = along_falling(slider & free_along(legality, legality.on_falling), vacant);
    let coupled = only_if(has_any(slider & null_move.mobility.coupled_on_rising), rising)
        | only_if(has_any(slider & null_move.mobility.coupled_on_falling), falling)
        | pawn_attackers(null_move.passed, slider);
    let piece = select(BISHOP, QUEEN, has_any(slider & null_move.passed.straight));
    classify_slider(classes, null_move, slider, piece, (rising | falling) & legality.allowed, coupled);
}

// The mover's pawn moves, en passant among the captures, as the other side sees them.
fn flipped_pawn_targets(parent: Packed, legality: Legality, pawns: Bitboard, within: Bitboard) -> PawnTargets {
    var targets = pawn_targets(parent, legality, pawns);
    if may_have(en_passant_mark(parent)) {
        let capturers = pawns & en_passant_capturers(parent, legality);
        targets.eastward |= north(east(capturers)) & en_passant_mark(parent);
        targets.westward |= north(west(capturers)) & en_passant_mark(parent);
    }
    return PawnTargets(
        flip(targets.single) & within, flip(targets.double) & within,
        flip(targets.eastward) & within, flip(targets.westward) & within,
    );
}

// Classifies the moves of `movers` that end `within`, until the list is full.
fn classify_moves(parent: Packed, movers: Movers, within: Bitboard) -> Classified {
    let null_move = make_null_move(parent);
    let own = find_legality(parent);
    let pawn_moves = flipped_pawn_targets(parent, own, all_pawns(parent) & parent.ours & flip(movers.others), within);
    let king_moves = flip(king_steps(parent, own) | castling_targets(parent, own)) & within;
    // Turning the board over swaps the two diagonals.
    let legality = Legality(
        EMPTY, flip(own.allowed) & within, EMPTY,
        flip(own.on_file), flip(own.on_rank), flip(own.on_falling), flip(own.on_rising),
    );
    let theirs = ~null_move.passed.ours;

    var classes = Classified();
    classes.on_rank = null_move.on_rank;
    classify_pawns(&classes, null_move, pawn_moves);
    let king = all_kings(null_move.passed) & theirs & movers.others;
    classify_king(&classes, null_move, only_if(has_any(king), king_moves));

    var knights = all_knights(null_move.passed) & theirs & movers.others;
    if has_any(knights) {
        loop {
            classify_knight(&classes, null_move, legality, lowest_bit(knights));
            continuing {
                knights = without_lowest(knights);
                break if is_empty(knights) || !has_room(classes);
            }
        }
    }
    var diagonal = diagonal_sliders(null_move.passed) & theirs & movers.others;
    if has_any(diagonal) && has_room(classes) {
        loop {
            classify_diagonal(&classes, null_move, legality, lowest_bit(diagonal));
            continuing {
                diagonal = without_lowest(diagonal);
                break if is_empty(diagonal) || !has_room(classes);
            }
        }
    }
    var straight = straight_sliders(null_move.passed) & theirs & movers.straight;
    if has_any(straight) && has_room(classes) {
        loop {
            classify_straight(&classes, null_move, legality, lowest_bit(straight));
            continuing {
                straight = without_lowest(straight);
                break if is_empty(straight) || !has_room(classes);
            }
        }
    }
    classes.left_over = Movers(straight, knights | diagonal);
    return classes;
}
