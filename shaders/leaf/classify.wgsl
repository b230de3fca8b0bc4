// Puts the moves of a parent in their classes, piece by piece.
#import shared/bits shared/legality shared/position leaf/bit_sliced leaf/classes leaf/list leaf/null_move leaf/pawns
#import leaf/pieces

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
    classes.king_replies = null_move.king_replies;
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
                break if is_empty(knights) || !has_room(classes.list);
            }
        }
    }
    // A slider that its own pieces shut in takes no turn.
    let open = ~their_pieces(null_move.passed);
    let beside = sideways(open);
    var diagonal = diagonal_sliders(null_move.passed) & theirs & movers.others & (north(beside) | south(beside));
    if has_any(diagonal) && has_room(classes.list) {
        loop {
            classify_diagonal(&classes, null_move, legality, lowest_bit(diagonal));
            continuing {
                diagonal = without_lowest(diagonal);
                break if is_empty(diagonal) || !has_room(classes.list);
            }
        }
    }
    var straight = straight_sliders(null_move.passed) & theirs & movers.straight & (beside | north(open) | south(open));
    if has_any(straight) && has_room(classes.list) {
        loop {
            classify_straight(&classes, null_move, legality, lowest_bit(straight));
            continuing {
                straight = without_lowest(straight);
                break if is_empty(straight) || !has_room(classes.list);
            }
        }
    }
    classes.left_over = Movers(straight, knights | diagonal);
    let change = null_move.mobility.change;
    classes.replies += classes.moves * null_move.base + sum_over(change, classes.ends.ones)
        + 2u * sum_over(change, classes.ends.twos) + 4u * sum_over(change, classes.ends.fours);
    return classes;
}
