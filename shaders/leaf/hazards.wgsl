// Finds the moves whose replies cannot be had from mobility.wgsl alone. "We" reply; they move.
//
// A move from or to one of `squares` may give check or change a pin or a castling path, so all its replies
// are counted. A move that touches a line into our king's `zone` changes only our king's moves. The sets
// may be too large, which costs time and never changes a count.
#import shared/attacks shared/bits shared/legality shared/position leaf/axes

struct Hazards {
    squares: Bitboard,
    // Where our king may step or castle, if it is not attacked there.
    zone: Bitboard,
    // Between a slider of theirs and the zone; and our pieces beside the king, which a capture adds to it.
    blockers: Bitboard,
    straight: SliderHazards,
    diagonal: SliderHazards,
}

struct KingSafety {
    hazards: Hazards,
    // Ours after a null move, which the same rays give. We cannot be in check then.
    legality: Legality,
}

struct SliderHazards {
    // From where such a slider attacks the zone.
    sees_zone: Bitboard,
    // From where it checks or pins.
    sees_king: Bitboard,
}

// One direction from our king. `first` is its ray to the first piece, `second` the x-ray on to the next,
// `zone` the rays from its zone, and `incoming` their sliders' rays the other way. Returns our pinned piece.
fn scan_ray(
    found: ptr<function, KingSafety>,
    slider: ptr<function, SliderHazards>,
    position: Packed,
    first: Bitboard,
    second: Bitboard,
    zone: Bitboard,
    incoming: Bitboard,
) -> Bitboard {
    let ours = our_pieces(position);
    let pinned = first & ours & incoming;
    let through_ours = select(first, second, has_any(first & ours));
    (*found).legality.attacked |= incoming;
    (*found).hazards.squares |= only_if(has_any(pinned), second)
        | only_if(has_any(second & incoming), through_ours & their_pieces(position));
    (*found).hazards.blockers |= zone & incoming;
    (*slider).sees_zone |= zone;
    (*slider).sees_king |= through_ours;
    return pinned;
}

// One line is finished before the next is begun, which keeps few registers in use.
fn scan_axis(
    found: ptr<function, KingSafety>,
    slider: ptr<function, SliderHazards>,
    position: Packed,
    axis: u32,
    sliders: Bitboard,
    zone: Bitboard,
) -> Bitboard {
    let king = all_kings(position) & position.ours;
    let vacant = ~occupied_squares(position) | king;
    let up = axis_ray_up(axis, king, vacant);
    let pinned_above = scan_ray(
        found, slider, position, up, axis_ray_up(axis, king | up, vacant),
        axis_ray_up(axis, zone, vacant), axis_ray_down(axis, sliders, vacant),
    );
    let down = axis_ray_down(axis, king, vacant);
    return pinned_above | scan_ray(
        found, slider, position, down, axis_ray_down(axis, king | down, vacant),
        axis_ray_down(axis, zone, vacant), axis_ray_up(axis, sliders, vacant),
    );
}

// For one castling: the king's path, and that with the rook's. Both are empty if a piece of ours is in the way.
fn castling_paths(king: u32, rook: u32, king_to: u32, rook_to: u32, ours: u32) -> vec2<u32> {
    let king_path = span(king, king_to);
    let both_paths = king_path | span(rook, rook_to);
    return select(vec2(0u), vec2(king_path, both_paths), rook != 0u && (both_paths & ours & ~(king | rook)) == 0u);
}

// The hazards that do not depend on their sliders.
fn fixed_hazards(position: Packed) -> Hazards {
    let ours = our_pieces(position);
    let king = all_kings(position) & position.ours;
    let rooks = castling_rooks(position).x & ours.x;
    let paths = castling_paths(king.x, rooks & ~(king.x - 1u), 0x40u, 0x20u, ours.x)
        | castling_paths(king.x, rooks & (king.x - 1u), 0x04u, 0x08u, ours.x);
    let zone = (king_attacks(king) & ~ours) | (Bitboard(paths.x, 0u) & ~king);
    // Each move of a pawn that is about to promote counts four times.
    let promoters = all_pawns(position) & position.ours & south(RANK_8);
    let always = Bitboard(paths.y, 0u) | promoters | north(promoters | sideways(promoters));
    return Hazards(always, zone, king_attacks(king) & ours, SliderHazards(), SliderHazards());
}

fn find_king_safety(position: Packed) -> KingSafety {
    let legality = Legality(EMPTY, ~our_pieces(position), their_leaper_attacks(position), EMPTY, EMPTY, EMPTY, EMPTY);
    var found = KingSafety(fixed_hazards(position), legality);
    // No slider matters to a square that a pawn, knight or king attacks anyway.
    let contested = found.hazards.zone & ~legality.attacked;

    let straight = straight_sliders(position) & ~position.ours;
    if may_have(straight) {
        var slider = SliderHazards();
        found.legality.on_file = scan_axis(&found, &slider, position, FILE, straight, contested);
        found.legality.on_rank = scan_axis(&found, &slider, position, RANK, straight, contested);
        found.hazards.straight = slider;
    }
    let diagonal = diagonal_sliders(position) & ~position.ours;
    if may_have(diagonal) {
        var slider = SliderHazards();
        found.legality.on_rising = scan_axis(&found, &slider, position, RISING, diagonal, contested);
        found.legality.on_falling = scan_axis(&found, &slider, position, FALLING, diagonal, contested);
        found.hazards.diagonal = slider;
    }
    return found;
}
