// Sorts a parent's moves in three. For most, the number of replies follows from the number after a
// pass and the costs of two squares, so they are summed set-wise and never made. For some, that
// holds of all but the king's replies. The rest need every reply counted.
//
// Everything here is seen from the side that replies: the pieces that move are "theirs".

// Enough for any position with a game's first pieces. AMD's compiler keeps a shorter list in registers.
const LIST_ROOM = 22u;

// Sets of moves to make: two words of destinations, and a stem as in `PieceMoves`. Those that need
// every reply counted fill it from the start, and those that need only the king's from the end.
var<private> listed: array<vec3<u32>, LIST_ROOM>;

// In a stem, this says that the origin is a distance from the destination.
const RELATIVE = 1u << 31u;

struct Sorted {
    moves: u32,
    // All the replies that have been summed set-wise.
    replies: u32,
    sets: u32,
    king_sets: u32,
    // As in `Legality`, after a pass.
    on_rank: Bitboard,
    unsorted: Movers,
}

// Pieces whose moves are wanted. A queen is in both sets, and its two kinds of move are sorted apart.
struct Movers {
    straight: Bitboard,
    others: Bitboard,
}

struct Outlook {
    passed: Packed,
    // The replies after a pass, plus the one that `Mobility.change` is short by.
    base: u32,
    king_replies: u32,
    on_rank: Bitboard,
    mobility: Mobility,
    hazards: Hazards,
}

fn look_ahead(parent: Packed) -> Outlook {
    let passed = after_pass(parent);
    let found = survey(passed);
    let legality = found.legality;
    let mobility = find_mobility(passed, legality);
    let pawns = pawn_targets(passed, legality, all_pawns(passed) & passed.ours);
    let king = king_steps(passed, legality) | castling_targets(passed, legality);
    var census = enrol(mobility.slider_moves, steep_knight_moves(passed, legality));
    census = enrol(census, flat_knight_moves(passed, legality));
    let replies = headcount(enrol(census, pawn_and_king_moves(pawns, king))) + count_underpromotions(pawns);
    return Outlook(passed, replies + 1u, population(king), legality.on_rank, mobility, found.hazards);
}

fn list_set(sorted: ptr<function, Sorted>, destinations: Bitboard, stem: u32) {
    if may_have(destinations) {
        listed[(*sorted).sets] = vec3(destinations, stem);
        (*sorted).sets += u32(has_any(destinations));
    }
}

// For the two sets of one more piece.
fn has_room(sorted: Sorted) -> bool {
    return sorted.sets + sorted.king_sets + 2u <= LIST_ROOM;
}

// `risky` and `sees_zone` are the hazards of this piece in particular.
fn sort_piece(
    sorted: ptr<function, Sorted>,
    outlook: Outlook,
    origin: Bitboard,
    piece: u32,
    targets: Bitboard,
    risky: Bitboard,
    sees_zone: Bitboard,
) {
    let hazards = outlook.hazards;
    let summed = only_if(is_empty(origin & hazards.origins), targets & ~(risky | hazards.destinations));
    let near_zone = sees_zone | hazards.shields;
    let for_king = summed & select(near_zone, FULL, has_any(origin & near_zone));
    let change = outlook.mobility.change;
    (*sorted).moves += population(targets);
    (*sorted).replies += population(summed) * (outlook.base + number_on(change, origin)) + sum_over(change, summed)
        - population(for_king) * outlook.king_replies;

    let stem = new_move(lowest_square(origin), 0u, piece, PLAIN);
    list_set(sorted, targets ^ summed, stem);
    if may_have(for_king) {
        listed[LIST_ROOM - 1u - (*sorted).king_sets] = vec3(for_king, stem);
        (*sorted).king_sets += u32(has_any(for_king));
    }
}

// Pawn moves of one kind; returns those that are skipped.
fn skip_pawn_moves(
    sorted: ptr<function, Sorted>,
    outlook: Outlook,
    targets: Bitboard,
    distance: u32,
    safe: Bitboard,
    risky: Bitboard,
) -> Bitboard {
    let skipped = targets & nudge_down(safe, distance) & ~risky;
    (*sorted).moves += population(targets) + 3u * countOneBits(targets.x & RANK_1.x);
    (*sorted).replies += population(skipped) * outlook.base
        + sum_over(outlook.mobility.change, skipped | nudge_up(skipped, distance));
    return skipped;
}

fn sort_pawns(sorted: ptr<function, Sorted>, outlook: Outlook, targets: PawnTargets) {
    let passed = outlook.passed;
    let mobility = outlook.mobility;
    let our_pawns = all_pawns(passed) & passed.ours;
    let sees_zone = our_pawn_attacks(outlook.hazards.zone) | outlook.hazards.shields;
    let safe = ~(outlook.hazards.origins | sees_zone);
    let risky = outlook.hazards.destinations | sees_zone | our_pawn_attacks(all_kings(passed) & passed.ours) | RANK_1;

    let pushers = safe & ~mobility.tied_on_file;
    let single = skip_pawn_moves(sorted, outlook, targets.single, FILE, pushers, risky);
    let double = skip_pawn_moves(sorted, outlook, targets.double, 2u * FILE, pushers, risky | sideways(our_pawns));
    // A capture on an empty square is en passant.
    let risky_prey = risky | ~passed.ours;
    let falling = safe & ~mobility.tied_on_falling;
    let rising = safe & ~mobility.tied_on_rising;
    let eastward = skip_pawn_moves(sorted, outlook, targets.eastward, FALLING, falling, risky_prey);
    let westward = skip_pawn_moves(sorted, outlook, targets.westward, RISING, rising, risky_prey);
    // Where pawn takes pawn, the costs of both squares hold the capture the other way round.
    (*sorted).replies += population(eastward & our_pawns) + population(westward & our_pawns);

    list_set(sorted, (targets.single ^ single) | (targets.double ^ double), RELATIVE | new_move(FILE, 0u, PAWN, PLAIN));
    list_set(sorted, targets.eastward ^ eastward, RELATIVE | new_move(FALLING, 0u, PAWN, PLAIN));
    list_set(sorted, targets.westward ^ westward, RELATIVE | new_move(RISING, 0u, PAWN, PLAIN));
}

// The pawns of ours that attack `square`.
fn pawns_against(passed: Packed, square: Bitboard) -> Bitboard {
    return their_pawn_attacks(square) & all_pawns(passed) & passed.ours;
}

fn sort_king(sorted: ptr<function, Sorted>, outlook: Outlook, targets: Bitboard) {
    let passed = outlook.passed;
    let mobility = outlook.mobility;
    let king = all_kings(passed) & ~passed.ours;
    let sees_zone = king_attacks(outlook.hazards.zone);
    let tied = mobility.tied_on_file | mobility.tied_on_rank | mobility.tied_on_rising | mobility.tied_on_falling;
    // It lands on a piece of its own when it castles.
    let risky = pawns_against(passed, king) | their_pieces(passed) | only_if(has_any(king & tied), FULL);
    sort_piece(sorted, outlook, king, KING, targets, risky, sees_zone);
}

fn sort_knight(sorted: ptr<function, Sorted>, outlook: Outlook, legality: Legality, knight: Bitboard) {
    let checks = knight_attacks(all_kings(outlook.passed) & outlook.passed.ours);
    let sees_zone = knight_attacks(outlook.hazards.zone);
    sort_piece(sorted, outlook, knight, KNIGHT, knight_targets(legality, knight), checks, sees_zone);
}

// `tied` holds the destinations that have to do with the same piece of ours as the origin.
fn sort_slider(
    sorted: ptr<function, Sorted>,
    outlook: Outlook,
    slider: Bitboard,
    piece: u32,
    targets: Bitboard,
    tied: Bitboard,
) {
    let straight = outlook.hazards.straight;
    let diagonal = outlook.hazards.diagonal;
    let sees_zone = only_if(piece != BISHOP, straight.sees_zone) | only_if(piece != ROOK, diagonal.sees_zone);
    let sees_king = only_if(piece != BISHOP, straight.sees_king) | only_if(piece != ROOK, diagonal.sees_king);
    sort_piece(sorted, outlook, slider, piece, targets, sees_king | tied, sees_zone);
}

fn sort_straight(sorted: ptr<function, Sorted>, outlook: Outlook, legality: Legality, slider: Bitboard) {
    let vacant = ~occupied_squares(outlook.passed);
    let file = along_files(slider & free_along(legality, legality.on_file), vacant);
    let rank = along_ranks(slider & free_along(legality, legality.on_rank), vacant);
    let tied = only_if(has_any(slider & outlook.mobility.tied_on_file), file)
        | only_if(has_any(slider & outlook.mobility.tied_on_rank), rank);
    let piece = select(ROOK, QUEEN, has_any(slider & outlook.passed.diagonal));
    sort_slider(sorted, outlook, slider, piece, (file | rank) & legality.allowed, tied);
}

fn sort_diagonal(sorted: ptr<function, Sorted>, outlook: Outlook, legality: Legality, slider: Bitboard) {
    let vacant = ~occupied_squares(outlook.passed);
    let rising = along_rising(slider & free_along(legality, legality.on_rising), vacant);
    let falling = along_falling(slider & free_along(legality, legality.on_falling), vacant);
    let tied = only_if(has_any(slider & outlook.mobility.tied_on_rising), rising)
        | only_if(has_any(slider & outlook.mobility.tied_on_falling), falling) | pawns_against(outlook.passed, slider);
    let piece = select(BISHOP, QUEEN, has_any(slider & outlook.passed.straight));
    sort_slider(sorted, outlook, slider, piece, (rising | falling) & legality.allowed, tied);
}

// The mover's pawn moves, en passant among the captures, as the other side sees them.
fn turned_pawn_targets(parent: Packed, legality: Legality, pawns: Bitboard, within: Bitboard) -> PawnTargets {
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

// Sorts the moves of `movers` that end `within`, until the list is full.
fn sort_moves(parent: Packed, movers: Movers, within: Bitboard) -> Sorted {
    let outlook = look_ahead(parent);
    let own = find_legality(parent);
    let pawn_moves = turned_pawn_targets(parent, own, all_pawns(parent) & parent.ours & flip(movers.others), within);
    let king_moves = flip(king_steps(parent, own) | castling_targets(parent, own)) & within;
    // Turning the board over swaps the two diagonals.
    let legality = Legality(
        EMPTY, flip(own.allowed) & within, EMPTY,
        flip(own.on_file), flip(own.on_rank), flip(own.on_falling), flip(own.on_rising),
    );
    let theirs = ~outlook.passed.ours;

    var sorted = Sorted();
    sorted.on_rank = outlook.on_rank;
    sort_pawns(&sorted, outlook, pawn_moves);
    sort_king(&sorted, outlook, only_if(has_any(all_kings(outlook.passed) & theirs & movers.others), king_moves));

    var knights = all_knights(outlook.passed) & theirs & movers.others;
    if has_any(knights) {
        loop {
            sort_knight(&sorted, outlook, legality, lowest_bit(knights));
            continuing {
                knights = without_lowest(knights);
                break if is_empty(knights) || !has_room(sorted);
            }
        }
    }
    var diagonal = diagonal_sliders(outlook.passed) & theirs & movers.others;
    if has_any(diagonal) && has_room(sorted) {
        loop {
            sort_diagonal(&sorted, outlook, legality, lowest_bit(diagonal));
            continuing {
                diagonal = without_lowest(diagonal);
                break if is_empty(diagonal) || !has_room(sorted);
            }
        }
    }
    var straight = straight_sliders(outlook.passed) & theirs & movers.straight;
    if has_any(straight) && has_room(sorted) {
        loop {
            sort_straight(&sorted, outlook, legality, lowest_bit(straight));
            continuing {
                straight = without_lowest(straight);
                break if is_empty(straight) || !has_room(sorted);
            }
        }
    }
    sorted.unsorted = Movers(straight, knights | diagonal);
    return sorted;
}
