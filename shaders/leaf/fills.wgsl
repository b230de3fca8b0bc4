// Sliders by fills: the same work however many there are, and no memory is read.
#import shared/attacks shared/bits shared/count shared/legality shared/position leaf/axes leaf/bit_sliced leaf/leaf

// The king's ray along `line`, which lies above it, up to the first piece.
fn king_ray_up(line: Bitboard, occupied: Bitboard) -> Bitboard {
    let blockers = line & occupied;
    return line & (blockers ^ (blockers - Bitboard(1u, u32(blockers.x == 0u))));
}

fn king_ray_down(line: Bitboard, occupied: Bitboard) -> Bitboard {
    let blockers = line & occupied;
    let beyond = FULL << firstLeadingBit(blockers | vec2(1u));
    return line & Bitboard(select(0u, beyond.x, blockers.y == 0u), beyond.y);
}

fn threats_along(axis: u32, child: Packed, king: KingLines, line: Bitboard, sliders: Bitboard) -> Axis {
    let occupied = occupied_squares(child);
    let up = axis_ray_up(axis, sliders, ~occupied | king.square);
    let down = axis_ray_down(axis, sliders, ~occupied | king.square);
    if may_have(sliders & line) {
        let king_up = king_ray_up(line & ~king.below, occupied);
        return intersect_rays(king_up, king_ray_down(line & king.below, occupied), up, down);
    }
    return Axis(EMPTY, up | down, EMPTY);
}

fn find_threats(child: Packed, king: KingLines) -> Legality {
    var legality = Legality(leaper_checkers(child), EMPTY, their_leaper_attacks(child), EMPTY, EMPTY, EMPTY, EMPTY);
    let straight = straight_sliders(child) & ~child.ours;
    if may_have(straight) {
        let file = threats_along(FILE, child, king, king.file, straight);
        let rank = threats_along(RANK, child, king, king.rank, straight);
        legality.checkers |= (file.seen | rank.seen) & straight;
        legality.attacked |= file.attacked | rank.attacked;
        legality.on_file = file.between;
        legality.on_rank = rank.between;
    }
    let diagonal = diagonal_sliders(child) & ~child.ours;
    if may_have(diagonal) {
        let rising = threats_along(RISING, child, king, king.rising, diagonal);
        let falling = threats_along(FALLING, child, king, king.falling, diagonal);
        legality.checkers |= (rising.seen | falling.seen) & diagonal;
        legality.attacked |= rising.attacked | falling.attacked;
        legality.on_rising = rising.between;
        legality.on_falling = falling.between;
    }
    legality.allowed = allowed_squares(child, legality.checkers, pin_squares(legality));
    return legality;
}

fn count_slider_moves(child: Packed, legality: Legality) -> MoveCounter {
    var counter = MoveCounter();
    if may_have(straight_sliders(child) & child.ours) {
        counter = add_sets(counter, straight_moves(child, legality));
    }
    if may_have(diagonal_sliders(child) & child.ours) {
        counter = add_sets(counter, diagonal_moves(child, legality));
    }
    return counter;
}

fn slider_attacks(child: Packed, vacant: Bitboard) -> Bitboard {
    var attacked = EMPTY;
    if may_have(straight_sliders(child) & ~child.ours) {
        attacked |= straight_attacks(straight_sliders(child) & ~child.ours, vacant);
    }
    if may_have(diagonal_sliders(child) & ~child.ours) {
        attacked |= diagonal_attacks(diagonal_sliders(child) & ~child.ours, vacant);
    }
    return attacked;
}
