// Sliders by tables: a look-up for each piece and line, which is less work where pieces are few.
// One 32-bit multiplication gathers a line's occupancy, and the tables fit any first-level cache.
#import shared/attacks shared/bits shared/legality shared/position leaf/axes leaf/bit_sliced leaf/leaf

struct Tables {
    // By square: its rising and its falling diagonal.
    diagonals: array<vec4<u32>, 64>,
    // By place on a line and the six inner squares' occupancy: the attacks along file A, and
    // those along a rank, copied to every rank.
    up_file: array<Bitboard, 512>,
    across: array<u32, 512>,
}

@group(2) @binding(0) var<storage, read> tables: Tables;

// For a line that meets each file at most once.
fn line_attacks(square: u32, line: Bitboard, occupied: Bitboard) -> Bitboard {
    let blockers = line & occupied;
    return line & vec2(tables.across[(square & 7u) * 64u + (((blockers.x | blockers.y) * 0x02020202u) >> 26u)]);
}

fn file_attacks(square: u32, occupied: Bitboard) -> Bitboard {
    let file = (occupied >> vec2(square & 7u)) & FILE_A;
    let inner = (((file.x | (file.y << 4u)) * 0x01020408u) >> 25u) & 63u;
    return tables.up_file[(square & 56u) * 8u + inner] << vec2(square & 7u);
}

// A slider's attacks along its two axes: file and rank, or rising and falling.
fn look_up_attacks(is_straight: bool, square: u32, occupied: Bitboard) -> vec4<u32> {
    if is_straight {
        let rank = square_bit(square & 56u) * 0xffu;
        return vec4(file_attacks(square, occupied), line_attacks(square, rank, occupied));
    }
    let lines = tables.diagonals[square];
    return vec4(line_attacks(square, lines.xy, occupied), line_attacks(square, lines.zw, occupied));
}

struct Threats {
    checkers: Bitboard,
    attacked: Bitboard,
    between: vec4<u32>,
}

fn slider_threats(is_straight: bool, child: Packed, king: KingLines, lines: vec4<u32>, sliders: Bitboard) -> Threats {
    let occupied = occupied_squares(child) & ~king.square;
    var seen = vec4(0u);
    if has_any(sliders & (lines.xy | lines.zw)) {
        seen = look_up_attacks(is_straight, lowest_square(king.square), occupied);
    }
    var threats = Threats((seen.xy | seen.zw) & sliders, EMPTY, vec4(0u));
    for (var left = sliders; has_any(left); left = without_lowest(left)) {
        let slider = lowest_bit(left);
        let reach = look_up_attacks(is_straight, lowest_square(left), occupied);
        threats.attacked |= reach.xy | reach.zw;
        // Only the king's ray toward the slider counts.
        let side = select(~king.below, king.below, has_any(slider & king.below));
        threats.between |= reach & seen & side.xyxy;
    }
    return threats;
}

fn find_threats(child: Packed, king: KingLines) -> Legality {
    let theirs = ~child.ours;
    let straight = slider_threats(true, child, king, vec4(king.file, king.rank), straight_sliders(child) & theirs);
    let diagonals = vec4(king.rising, king.falling);
    let diagonal = slider_threats(false, child, king, diagonals, diagonal_sliders(child) & theirs);
    var legality = Legality(
        straight.checkers | diagonal.checkers | leaper_checkers(child),
        EMPTY,
        straight.attacked | diagonal.attacked | their_leaper_attacks(child),
        straight.between.xy, straight.between.zw, diagonal.between.xy, diagonal.between.zw,
    );
    legality.allowed = allowed_squares(child, legality.checkers, pin_squares(legality));
    return legality;
}

// `pins` holds the members of `legality` for the sliders' two axes.
fn count_by_piece(is_straight: bool, child: Packed, legality: Legality, pins: vec4<u32>, sliders: Bitboard) -> u32 {
    var count = 0u;
    for (var left = sliders; has_any(left); left = without_lowest(left)) {
        let slider = lowest_bit(left);
        let reach = look_up_attacks(is_straight, lowest_square(left), occupied_squares(child));
        let targets = only_if(has_any(slider & free_along(legality, pins.xy)), reach.xy)
            | only_if(has_any(slider & free_along(legality, pins.zw)), reach.zw);
        count += population(targets & legality.allowed);
    }
    return count;
}

fn count_slider_moves(child: Packed, legality: Legality) -> MoveCounter {
    let straight_pins = vec4(legality.on_file, legality.on_rank);
    let diagonal_pins = vec4(legality.on_rising, legality.on_falling);
    let count = count_by_piece(true, child, legality, straight_pins, straight_sliders(child) & child.ours)
        + count_by_piece(false, child, legality, diagonal_pins, diagonal_sliders(child) & child.ours);
    return MoveCounter(count, 0u, 0u, 0u);
}

fn attacks_by_piece(is_straight: bool, sliders: Bitboard, occupied: Bitboard) -> Bitboard {
    var reach = vec4(0u);
    for (var left = sliders; has_any(left); left = without_lowest(left)) {
        reach |= look_up_attacks(is_straight, lowest_square(left), occupied);
    }
    return reach.xy | reach.zw;
}

fn slider_attacks(child: Packed, vacant: Bitboard) -> Bitboard {
    return attacks_by_piece(true, straight_sliders(child) & ~child.ours, ~vacant)
        | attacks_by_piece(false, diagonal_sliders(child) & ~child.ours, ~vacant);
}
