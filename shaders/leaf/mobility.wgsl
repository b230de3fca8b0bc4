// How a move of theirs changes the number of moves of our pieces, the king apart, provided that it
// changes no pin and gives no check. "We" reply; they move, down the board.
//
// Each square gets a cost: the moves that we lose when a piece of theirs comes to stand on it,
// and regain when one leaves. A move then changes our count by cost(origin) - cost(destination),
// unless the two squares are *coupled*: one piece of ours reaches both, so their costs do not add.
// The commonest of those moves get a correction.
#import shared/attacks shared/bits shared/count shared/legality shared/position leaf/axes leaf/bit_sliced

struct Mobility {
    // The moves of our sliders as things stand.
    slider_moves: MoveCounter,
    // What a move adds to our count: cost where it starts (on their pieces), and -cost - 1 where it ends.
    change: BitSliced,
    // What our sliders reach along each axis, and so couple.
    coupled_on_file: Bitboard,
    coupled_on_rank: Bitboard,
    coupled_on_rising: Bitboard,
    coupled_on_falling: Bitboard,
}

// On each of `squares`: the moves that a slider of ours would have from there in one direction.
fn run_lengths(position: Packed, axis: u32, upward: bool, squares: Bitboard) -> BitSliced {
    let landing = select(landing_down(axis), landing_up(axis), upward);
    let vacant = ~occupied_squares(position) & landing;
    let one = step_along(axis, !upward, ~our_pieces(position) & landing);
    let two = step_along(axis, !upward, one & vacant);
    let three = step_along(axis, !upward, two & vacant);
    let four = step_along(axis, !upward, three & vacant);
    let five = step_along(axis, !upward, four & vacant);
    let six = step_along(axis, !upward, five & vacant);
    let seven = step_along(axis, !upward, six & vacant);
    let is_odd = one ^ two ^ three ^ four ^ five ^ six ^ seven;
    return BitSliced(is_odd & squares, (two ^ four ^ six) & squares, four & squares, EMPTY, EMPTY, EMPTY);
}

struct AxisCost {
    // A ray's squares beyond a new blocker, or all the moves of a slider that is taken.
    lost: BitSliced,
    up: Bitboard,
    down: Bitboard,
}

fn axis_cost(position: Packed, axis: u32, sliders: Bitboard) -> AxisCost {
    let vacant = ~occupied_squares(position);
    let open = ~our_pieces(position);
    let up = axis_ray_up(axis, sliders, vacant);
    let down = axis_ray_down(axis, sliders, vacant);
    let both = sum(
        run_lengths(position, axis, true, sliders | (up & open)),
        run_lengths(position, axis, false, sliders | (down & open)),
        EMPTY,
    );
    // A line has only seven other squares.
    return AxisCost(BitSliced(both.ones, both.twos, both.fours, EMPTY, EMPTY, EMPTY), up, down);
}

struct Costs {
    lost: BitSliced,
    // The pieces of ours that could take back on a square.
    gained: BitSliced,
}

fn pair_cost(position: Packed, one: AxisCost, other: AxisCost) -> Costs {
    let ours = our_pieces(position);
    let three = sum_of_three(one.up & ours, one.down & ours, other.up & ours);
    return Costs(sum(one.lost, other.lost, EMPTY), sum(three, BitSliced(), other.down & ours));
}

fn pair_moves(position: Packed, one: AxisCost, other: AxisCost) -> FourSets {
    let open = ~our_pieces(position);
    return FourSets(one.up & open, one.down & open, other.up & open, other.down & open);
}

// The pushes that a blocker stops, and the moves of a pawn that is taken, in four sets that are summed.
fn pawn_losses(position: Packed, legality: Legality) -> PawnTargets {
    let pawns = all_pawns(position) & position.ours;
    let open = ~our_pieces(position);
    let moves = pawn_targets(position, legality, pawns);
    let ahead = north(pawns & free_along(legality, legality.on_file)) & open;
    let before_double = ahead & RANK_3 & south(~occupied_squares(position));
    return PawnTargets(
        ahead | south(moves.single),
        before_double | (north(moves.single & RANK_3) & open) | shift_down(moves.double, 16u),
        shift_down(moves.eastward, 9u),
        shift_down(moves.westward, 7u),
    );
}

fn leaper_costs(position: Packed, legality: Legality) -> Costs {
    let ours = our_pieces(position);
    let knights = all_knights(position) & position.ours & ~pin_squares(legality);
    let pawns = all_pawns(position) & position.ours;
    // A pawn's losses never lie on a knight's square, so one bitboard can hold one of each.
    let layers = pawn_losses(position, legality);
    let e = east(~ours);
    let w = west(~ours);
    let ee = two_east(~ours);
    let ww = two_west(~ours);
    let lost = sum_of_eight(
        (shift_up(e, 16u) & knights) | layers.single, (shift_down(e, 16u) & knights) | layers.double,
        (shift_up(w, 16u) & knights) | layers.eastward, (shift_down(w, 16u) & knights) | layers.westward,
        north(ee) & knights, south(ee) & knights, north(ww) & knights, south(ww) & knights,
    );
    let leaps = sum_of_eight(
        shift_up(east(knights), 16u) & ours, shift_down(east(knights), 16u) & ours,
        shift_up(west(knights), 16u) & ours, shift_down(west(knights), 16u) & ours,
        north(two_east(knights)) & ours, south(two_east(knights)) & ours,
        north(two_west(knights)) & ours, south(two_west(knights)) & ours,
    );
    let eastward = north(east(pawns & free_along(legality, legality.on_rising)));
    let westward = north(west(pawns & free_along(legality, legality.on_falling)));
    return Costs(lost, sum(leaps, sum_of_three(eastward, EMPTY, EMPTY), westward));
}

fn sum_of_eight(
    a: Bitboard, b: Bitboard, c: Bitboard, d: Bitboard, e: Bitboard, f: Bitboard, g: Bitboard, h: Bitboard,
) -> BitSliced {
    return sum(sum(sum_of_three(a, b, c), sum_of_three(d, e, f), g), BitSliced(), h);
}

fn add_costs(one: Costs, other: Costs) -> Costs {
    return Costs(sum(one.lost, other.lost, EMPTY), sum(one.gained, other.gained, EMPTY));
}

fn find_mobility(position: Packed, legality: Legality) -> Mobility {
    var mobility = Mobility();
    var sliding = Costs();
    let straight = straight_sliders(position) & position.ours;
    if may_have(straight) {
        let file = axis_cost(position, FILE, straight & free_along(legality, legality.on_file));
        let rank = axis_cost(position, RANK, straight & free_along(legality, legality.on_rank));
        mobility.coupled_on_file = file.up | file.down;
        mobility.coupled_on_rank = rank.up | rank.down;
        mobility.slider_moves = add_sets(mobility.slider_moves, pair_moves(position, file, rank));
        sliding = pair_cost(position, file, rank);
    }
    let diagonal = diagonal_sliders(position) & position.ours;
    if may_have(diagonal) {
        let rising = axis_cost(position, RISING, diagonal & free_along(legality, legality.on_rising));
        let falling = axis_cost(position, FALLING, diagonal & free_along(legality, legality.on_falling));
        mobility.coupled_on_rising = rising.up | rising.down;
        mobility.coupled_on_falling = falling.up | falling.down;
        mobility.slider_moves = add_sets(mobility.slider_moves, pair_moves(position, rising, falling));
        sliding = add_costs(sliding, pair_cost(position, rising, falling));
    }

    // A cost lies between -18 and 31.
    let costs = add_costs(sliding, leaper_costs(position, legality));
    let cost = sum(costs.lost, complement(costs.gained, FULL), FULL);
    mobility.change = complement(cost, ~their_pieces(position));
    return mobility;
}

// The squares that are coupled with `origin` by the pushes of a pawn of ours.
fn coupled_by_pushes(position: Packed, origin: Bitboard) -> Bitboard {
    let single = north(all_pawns(position) & position.ours);
    let double = north(single & RANK_3);
    let blocker = origin & (single | double);
    return south(blocker) | shift_down(blocker, 16u) | (north(blocker) & double);
}

// The pawns of ours that attack `origin`: both squares' costs hold that capture.
fn coupled_by_captures(position: Packed, origin: Bitboard) -> Bitboard {
    return their_pawn_attacks(origin) & all_pawns(position) & position.ours;
}

// What the costs miss of their pawns' pushes, modulo 2^32, if no pawn of ours that they meet is pinned.
fn correction_for_pushes(position: Packed, single: Bitboard, double: Bitboard) -> u32 {
    let pawns = all_pawns(position) & position.ours;
    let en_passant = (double.y & east(pawns).y) | ((double.y & west(pawns).y) << 8u);
    // A pawn that steps up to one of ours does not give it back its double push.
    return countOneBits(en_passant) - countOneBits(single.x & north(pawns).x & RANK_3.x);
}

// For squares on different ranks: how many they are, and the sum of their ranks.
fn count_by_rank(squares: Bitboard) -> vec2<u32> {
    let flags = ((squares + vec2(0x7f7f7f7fu)) >> vec2(7u)) & FILE_A;
    return vec2((flags.x + flags.y) * 0x01010101u, flags.x * 0x00010203u + flags.y * 0x04050607u) >> vec2(24u);
}

// What the costs miss of `moves` along a diagonal on which one slider of ours attacks their `origin`, modulo 2^32.
// The origin's cost opens the whole ray `behind` it, but the mover opens only the squares that it retreats over.
fn correction_on_diagonal(position: Packed, origin: Bitboard, moves: Bitboard, behind: Bitboard) -> u32 {
    let retreats = count_by_rank(moves & behind);
    let distances = abs(i32(retreats.y - retreats.x * (lowest_square(origin) / 8u)));
    return u32(distances) - count_by_rank(moves).x * count_by_rank(behind & ~our_pieces(position)).x;
}
