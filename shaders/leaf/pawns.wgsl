// Classifies the moves of all their pawns at once.
#import shared/attacks shared/bits shared/legality shared/moves shared/position leaf/axes leaf/bit_sliced leaf/classes
#import leaf/list leaf/mobility leaf/null_move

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

// The pawns come first, so they set the sums and need not add to them.
fn classify_pawns(classes: ptr<function, Classified>, null_move: NullMove, targets: PawnTargets) {
    let passed = null_move.passed;
    let mobility = null_move.mobility;
    let hazards = null_move.hazards;
    let our_pawns = all_pawns(passed) & passed.ours;
    let may_be_pinned = our_pawns & hazards.squares;
    let sees_zone = our_pawn_attacks(hazards.zone) | hazards.blockers;
    let origins = ~(hazards.squares | sees_zone);
    let destinations = origins & ~(our_pawn_attacks(all_kings(passed) & passed.ours) | RANK_1);

    let pushers = origins & ~mobility.coupled_on_file;
    let single = targets.single & destinations & south(pushers) & ~north(may_be_pinned);
    let double = targets.double & destinations & shift_down(pushers, 2u * FILE) & ~sideways(may_be_pinned);
    // A capture on an empty square is en passant.
    let victims = destinations & passed.ours;
    let eastward = targets.eastward & victims & shift_down(origins & ~mobility.coupled_on_falling, FALLING);
    let westward = targets.westward & victims & shift_down(origins & ~mobility.coupled_on_rising, RISING);

    let pushes = sum_of_three(single | north(single), double | shift_up(double, 2u * FILE), EMPTY);
    (*classes).ends =
        increment(increment(pushes, eastward | shift_up(eastward, FALLING)), westward | shift_up(westward, RISING));
    (*classes).moves = population(single | double | eastward) + population(westward);
    // Where pawn takes pawn, the costs of both squares hold the capture the other way round.
    (*classes).replies = population(eastward & our_pawns) + population(westward & our_pawns)
        + correction_for_pushes(passed, single, double);

    let other_pushes = (targets.single ^ single) | (targets.double ^ double);
    var list = with_entry(List(), RELATIVE | new_move(FILE, 0u, PAWN, PLAIN), other_pushes);
    list = with_entry(list, RELATIVE | new_move(FALLING, 0u, PAWN, PLAIN), targets.eastward ^ eastward);
    (*classes).list = with_entry(list, RELATIVE | new_move(RISING, 0u, PAWN, PLAIN), targets.westward ^ westward);
}
