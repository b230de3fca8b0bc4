// The last two plies of the mate prover, which are searched in registers.
#import shared/attacks shared/bits shared/count shared/legality shared/make shared/moves shared/position shared/proof
#import analysis/mate_node

// Defences that are tried on the spot. Few nodes need more, and they would hold up their neighbours.
const QUICK_DEFENCES = 2u;

fn is_checkmate(position: Packed) -> bool {
    let legality = find_legality(position);
    return has_any(legality.checkers) && count_legal_moves(position, legality) == 0u;
}

// What our pieces attack, looking through each other and their king. No ordinary move lets a
// piece that stays attack more: a captured blocker is replaced by its captor.
fn guardable_squares(position: Packed) -> Bitboard {
    let ours = position.ours;
    let vacant = ~their_pieces(position) | their_king(position);
    return our_pawn_attacks(all_pawns(position) & ours) | knight_attacks(all_knights(position) & ours)
        | king_attacks(all_kings(position) & ours) | straight_attacks(straight_sliders(position) & ours, vacant)
        | diagonal_attacks(diagonal_sliders(position) & ours, vacant);
}

// Moves a line up by `ranks`, which may be 0 or negative.
fn shift_ranks(line: Bitboard, ranks: i32) -> Bitboard {
    let distance = 8u * u32(abs(ranks));
    return select(select(long_shift_down(line, distance), long_shift_up(line, distance), ranks > 0), line, ranks == 0);
}

// By piece, the squares from which it would check and guard every flight that no other piece could.
struct MatingSquares {
    pawn: Bitboard,
    knight: Bitboard,
    bishop: Bitboard,
    rook: Bitboard,
    queen: Bitboard,
}

fn find_mating_squares(
    position: Packed, unguardable: Bitboard, diagonal: Bitboard, straight: Bitboard,
) -> MatingSquares {
    let king = their_king(position);
    // The king would take a piece that landed beside it with no guard.
    let free = ~our_pieces(position) & ~unguardable;
    var flights = unguardable & ~their_pieces(position);
    var mating = MatingSquares(
        only_if(is_empty(flights), their_pawn_attacks(king) & free),
        knight_attacks(king) & free, diagonal & free, straight & free, (diagonal | straight) & free);
    while has_any(flights) {
        let square = lowest_square(flights);
        let file = i32(square & 7u);
        let rank = i32(square >> 3u);
        let straights = (FILE_A << vec2(square & 7u)) | shift_ranks(RANK_1, rank);
        let diagonals = shift_ranks(Bitboard(0x08040201u, 0x80402010u), rank - file)
            | shift_ranks(Bitboard(0x10204080u, 0x01020408u), rank + file - 7);
        mating.knight &= knight_attacks(lowest_bit(flights));
        mating.bishop &= diagonals;
        mating.rook &= straights;
        mating.queen &= diagonals | straights;
        flights = without_lowest(flights);
    }
    return mating;
}

// The pieces, of either side, that may be able to reach one of their mating squares.
fn mate_candidates(position: Packed, mating: MatingSquares) -> Bitboard {
    let vacant = ~occupied_squares(position);
    let behind = south(mating.pawn);
    return (all_pawns(position) & (behind | south(behind) | sideways(behind)))
        | (all_knights(position) & knight_attacks(mating.knight))
        | (diagonal_sliders(position) & diagonal_attacks(mating.bishop | queen_squares(position, mating), vacant))
        | (straight_sliders(position) & straight_attacks(mating.rook | queen_squares(position, mating), vacant));
}

fn queen_squares(position: Packed, mating: MatingSquares) -> Bitboard {
    return only_if(has_any(diagonal_sliders(position) & straight_sliders(position) & position.ours), mating.queen);
}

fn squares_for(piece: u32, mating: MatingSquares) -> Bitboard {
    return only_if(piece == PAWN, mating.pawn) | only_if(piece == KNIGHT, mating.knight)
        | only_if(piece == BISHOP, mating.bishop) | only_if(piece == ROOK, mating.rook)
        | only_if(piece == QUEEN, mating.queen);
}

fn mates_in_one(position: Packed) -> bool {
    let king = their_king(position);
    let vacant = ~occupied_squares(position);
    let diagonal = diagonal_attacks(king, vacant);
    let straight = straight_attacks(king, vacant);
    let guardable = guardable_squares(position);
    let mating = find_mating_squares(position, king_attacks(king) & ~guardable, diagonal, straight);

    // Promotions, discoveries, en passant and castling can mate from anywhere.
    let unrestricted = (all_pawns(position) & south(RANK_8)) | only_if(has_any(guardable & king), diagonal | straight);
    let special_targets = en_passant_mark(position) | (castling_rooks(position) & position.ours);
    let special_movers = (all_pawns(position) & their_pawn_attacks(en_passant_mark(position)))
        | only_if(special_targets.x != 0u, all_kings(position));
    var pieces = (mate_candidates(position, mating) | unrestricted | special_movers) & our_pieces(position);

    let legality = find_legality(position);
    var moves = PieceMoves(EMPTY, 0u);
    var mates = false;
    while !mates && has_any(pieces | moves.targets) {
        if is_empty(moves.targets) {
            let piece = lowest_bit(pieces);
            pieces ^= piece;
            moves = piece_moves(position, legality, piece);
            let promising = squares_for(move_piece(moves.partial_move), mating) | special_targets;
            moves.targets &= select(promising, FULL, has_any(piece & unrestricted));
        }
        if has_any(moves.targets) {
            mates = is_checkmate(make_move(position, take_move(position, &moves)));
        }
    }
    return mates;
}

// For defenders with no ply to go.
@compute @workgroup_size(WORKGROUP_SIZE)
fn find_unmated(id: Invocation) {
    let node = node_of(id);
    if node == NO_NODE { return; }
    succeed_if(!is_checkmate(nodes[node].position), node);
    finish_item();
}

// For attackers.
@compute @workgroup_size(WORKGROUP_SIZE)
fn find_mates(id: Invocation) {
    let node = node_of(id);
    if node == NO_NODE { return; }
    succeed_if(mates_in_one(nodes[node].position), node);
    finish_item();
}

// For defenders with two plies to go. The defences that fail are noted as ranked.
@compute @workgroup_size(WORKGROUP_SIZE)
fn try_defences(id: Invocation) {
    let node = node_of(id);
    if node == NO_NODE { return; }
    let position = nodes[node].position;
    let legality = find_legality(position);
    var cursor = list_moves(position);
    var failed = vec4(NO_MOVE);
    var holds = false;
    for (var tried = 0u; tried < QUICK_DEFENCES && !holds; tried++) {
        let played = next_move(position, legality, &cursor);
        if played == NO_MOVE {
            holds = tried == 0u && is_empty(legality.checkers);
            break;
        }
        holds = !mates_in_one(make_move(position, played));
        failed = vec4(played, failed.xyz);
        // Another piece is likelier to help than another move of the same one.
        cursor.moves.targets = only_if(is_empty(cursor.pieces), cursor.moves.targets);
    }
    nodes[node].ranked = failed;
    succeed_if(holds, node);
    finish_item();
}
