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

struct SliderHazards {
    // From where such a slider attacks the zone.
    sees_zone: Bitboard,
    // From where it checks or pins.
    sees_king: Bitboard,
}

struct LineHazards {
    origins: Bitboard,
    destinations: Bitboard,
    shields: Bitboard,
    slider: SliderHazards,
}

// In one direction from our king: its ray to the first piece and to the second, the zone's rays,
// and the rays of their sliders that come the other way.
fn line_hazards(ours: Bitboard, first: Bitboard, second: Bitboard, zone: Bitboard, incoming: Bitboard) -> LineHazards {
    let is_pin = has_any(first & ours & incoming);
    let may_open = has_any(second & incoming);
    return LineHazards(
        only_if(may_open, second),
        only_if(is_pin, second),
        zone & incoming,
        SliderHazards(zone, select(first, second, has_any(first & ours))),
    );
}

fn join_hazards(one: LineHazards, other: LineHazards) -> LineHazards {
    let slider = SliderHazards(
        one.slider.sees_zone | other.slider.sees_zone,
        one.slider.sees_king | other.slider.sees_king,
    );
    let shields = one.shields | other.shields;
    return LineHazards(one.origins | other.origins, one.destinations | other.destinations, shields, slider);
}

fn axis_hazards(position: Packed, axis: u32, sliders: Bitboard, zone: Bitboard) -> LineHazards {
    let ours = our_pieces(position);
    let king = all_kings(position) & position.ours;
    let vacant = ~occupied_squares(position) | king;
    let up = cast_up(axis, king, vacant);
    let down = cast_down(axis, king, vacant);
    let further_up = cast_up(axis, king | up, vacant);
    let further_down = cast_down(axis, king | down, vacant);
    return join_hazards(
        line_hazards(ours, up, further_up, cast_up(axis, zone, vacant), cast_down(axis, sliders, vacant)),
        line_hazards(ours, down, further_down, cast_down(axis, zone, vacant), cast_up(axis, sliders, vacant)),
    );
}

// The king's path and all the squares that matter, unless a piece of ours is in the way.
fn castling_paths(king: u32, rook: u32, king_to: u32, rook_to: u32, ours: u32) -> vec2<u32> {
    let king_path = span(king, king_to);
    let both_paths = king_path | span(rook, rook_to);
    return select(vec2(0u), vec2(king_path, both_paths), rook != 0u && (both_paths & ours & ~(king | rook)) == 0u);
}

fn find_hazards(position: Packed) -> Hazards {
    let ours = our_pieces(position);
    let king = all_kings(position) & position.ours;
    let rooks = castling_rooks(position).x & ours.x;
    let paths = castling_paths(king.x, rooks & ~(king.x - 1u), 0x40u, 0x20u, ours.x)
        | castling_paths(king.x, rooks & (king.x - 1u), 0x04u, 0x08u, ours.x);
    let zone = (king_attacks(king) & ~ours) | (Bitboard(paths.x, 0u) & ~king);
    // No slider matters to a square that a pawn, knight or king attacks anyway.
    let contested = zone & ~their_step_attacks(position);

    var straight = LineHazards();
    let rook_movers = straight_sliders(position) & ~position.ours;
    if may_have(rook_movers) {
        straight = join_hazards(
            axis_hazards(position, FILE, rook_movers, contested), axis_hazards(position, RANK, rook_movers, contested));
    }
    var diagonal = LineHazards();
    let bishop_movers = diagonal_sliders(position) & ~position.ours;
    if may_have(bishop_movers) {
        diagonal = join_hazards(
            axis_hazards(position, RISING, bishop_movers, contested),
            axis_hazards(position, FALLING, bishop_movers, contested));
    }

    // Each move of a pawn that is about to promote counts four times.
    let promoters = all_pawns(position) & position.ours & south(RANK_8);
    let always = Bitboard(paths.y, 0u) | promoters | north(promoters | sideways(promoters));
    return Hazards(
        straight.origins | diagonal.origins | always,
        straight.destinations | diagonal.destinations | always,
        zone,
        straight.shields | diagonal.shields | (king_attacks(king) & ours),
        straight.slider,
        diagonal.slider,
    );
}
