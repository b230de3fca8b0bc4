// Each move of a parent is in one of three classes:
//
// 1. Its replies are those after a null move, changed by the costs of its two squares (mobility.wgsl).
//    Such moves are summed set-wise and never made.
// 2. The same, but for the king's replies, which are counted after making it.
// 3. It is made, and every reply is counted (hazards.wgsl says which).
//
// Everything here is seen from the side that replies: the pieces that move are "theirs".
#import shared/bits shared/moves leaf/bit_sliced leaf/hazards leaf/list leaf/null_move

struct Classified {
    // The moves of classes 1 and 2, and their replies if the king's were those after a pass.
    moves: u32,
    replies: u32,
    // On each square, how many of those moves end there, or start there as a pawn's. `replies` gets these costs last.
    ends: BitSliced,
    list: List,
    // After a pass: the king's replies, and as in `Legality`.
    king_replies: u32,
    on_rank: Bitboard,
    // The pieces whose moves did not fit the list.
    left_over: Movers,
}

// Pieces whose moves are wanted. A queen is in both sets, and its two kinds of move are classified apart.
struct Movers {
    straight: Bitboard,
    others: Bitboard,
}

// Those of a piece's `targets` that are in class 1 or 2. `risky` holds the hazards of this piece in particular.
fn summable(classes: Classified, hazards: Hazards, origin: Bitboard, targets: Bitboard, risky: Bitboard) -> Bitboard {
    let has_seven_ends = classes.ends.ones & classes.ends.twos & classes.ends.fours;
    return only_if(is_empty(origin & hazards.squares), targets & ~(risky | hazards.squares | has_seven_ends));
}

fn classify_piece(
    classes: ptr<function, Classified>,
    null_move: NullMove,
    origin: Bitboard,
    piece: u32,
    targets: Bitboard,
    summed: Bitboard,
    sees_zone: Bitboard,
) {
    let near_zone = sees_zone | null_move.hazards.blockers;
    let for_king = summed & select(near_zone, FULL, has_any(origin & near_zone));
    let moves = population(summed);
    (*classes).moves += moves;
    (*classes).replies += moves * number_on(null_move.mobility.change, origin);
    (*classes).ends = increment((*classes).ends, summed);

    let partial_move = new_move(lowest_square(origin), 0u, piece, PLAIN);
    (*classes).list = with_king_replies(with_entry((*classes).list, partial_move, targets ^ summed), for_king);
}
