// The squares from and to which a move of theirs may give check or change a pin, and those where it
// may change no more than the moves of our king. A square too many only costs time.

struct Hazards {
    // For any piece.
    origins: Bitboard,
    destinations: Bitboard,
    // Where our king may step or castle, if it is not attacked there.
    zone: Bitboard,
    // Between a slider of theirs and the zone; and our pieces beside the king, which a capture adds to it.
    shields: Bitboard,
    straight: SliderHazards,
    diagonal: SliderHazards,
}

struct Survey {
    hazards: Hazards,
    // The same rays give this. The side that waits is never in check.
    legality: Legality,
}

struct SliderHazards {
    // From where such a slider attacks the zone.
    sees_zone: Bitboard,
    // From where it checks or pins.
    sees_king: Bitboard,
}

// In one direction from our king: its ray to the first piece and to the second, the zone's rays,
// and the rays of their sliders that come the other way. Returns our piece that is pinned there.
fn survey_line(
    found: ptr<function, Survey>,
    slider: ptr<function, SliderHazards>,
    ours: Bitboard,
    first: Bitboard,
    second: Bitboard,
    zone: Bitboard,
    incoming: Bitboard,
) -> Bitboard {
    let pinned = first & ours & incoming;
    (*found).legality.attacked |= incoming;
    (*found).hazards.origins |= only_if(has_any(second & incoming), second);
    (*found).hazards.destinations |= only_if(has_any(pinned), second);
    (*found).hazards.shields |= zone & incoming;
    (*slider).sees_zone |= zone;
    (*slider).sees_king |= select(first, second, has_any(first & ours));
    return pinned;
}

// One line is finished before the next is begun, which keeps few registers in use.
fn survey_axis(
    found: ptr<function, Survey>,
    slider: ptr<function, SliderHazards>,
    position: Packed,
    axis: u32,
    sliders: Bitboard,
    zone: Bitboard,
) -> Bitboard {
    let ours = our_pieces(position);
    let king = all_kings(position) & position.ours;
    let vacant = ~occupied_squares(position) | king;
    let up = cast_up(axis, king, vacant);
    let pinned_above = survey_line(
        found, slider, ours,
        up, cast_up(axis, king | up, vacant), cast_up(axis, zone, vacant), cast_down(axis, sliders, vacant),
    );
    let down = cast_down(axis, king, vacant);
    return pinned_above | survey_line(
        found, slider, ours,
        down, cast_down(axis, king | down, vacant), cast_down(axis, zone, vacant), cast_up(axis, sliders, vacant),
    );
}

// The king's path and all the squares that matter, unless a piece of ours is in the way.
fn castling_paths(king: u32, rook: u32, king_to: u32, rook_to: u32, ours: u32) -> vec2<u32> {
    let king_path = span(king, king_to);
    let both_paths = king_path | span(rook, rook_to);
    return select(vec2(0u), vec2(king_path, both_paths), rook != 0u && (both_paths & ours & ~(king | rook)) == 0u);
}

// The hazards that owe nothing to their sliders.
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
    return Hazards(always, always, zone, king_attacks(king) & ours, SliderHazards(), SliderHazards());
}

fn survey(position: Packed) -> Survey {
    let legality = Legality(EMPTY, ~our_pieces(position), their_step_attacks(position), EMPTY, EMPTY, EMPTY, EMPTY);
    var found = Survey(fixed_hazards(position), legality);
    // No slider matters to a square that a pawn, knight or king attacks anyway.
    let contested = found.hazards.zone & ~legality.attacked;

    let straight = straight_sliders(position) & ~position.ours;
    if may_have(straight) {
        var slider = SliderHazards();
        found.legality.on_file = survey_axis(&found, &slider, position, FILE, straight, contested);
        found.legality.on_rank = survey_axis(&found, &slider, position, RANK, straight, contested);
        found.hazards.straight = slider;
    }
    let diagonal = diagonal_sliders(position) & ~position.ours;
    if may_have(diagonal) {
        var slider = SliderHazards();
        found.legality.on_rising = survey_axis(&found, &slider, position, RISING, diagonal, contested);
        found.legality.on_falling = survey_axis(&found, &slider, position, FALLING, diagonal, contested);
        found.hazards.diagonal = slider;
    }
    return found;
}
