// Listing moves. Nothing is stored, so no position has too many.
//
// A move is a word: its two squares as the mover sees them, the piece that arrives, and its kind.
// Castling is king-takes-rook.
#import shared/bits shared/legality shared/position

const NO_MOVE = 0u;
const MOVE_TO_SHIFT = 6u;
const MOVE_PIECE_SHIFT = 12u;
const MOVE_KIND_SHIFT = 15u;

const PLAIN = 0u;
const PROMOTION = 1u;
const EN_PASSANT = 2u;
const CASTLE = 3u;

fn new_move(origin: u32, destination: u32, piece: u32, kind: u32) -> u32 {
    return origin | (destination << MOVE_TO_SHIFT) | (piece << MOVE_PIECE_SHIFT) | (kind << MOVE_KIND_SHIFT);
}

fn move_from(played: u32) -> u32 {
    return played & 63u;
}

fn move_to(played: u32) -> u32 {
    return (played >> MOVE_TO_SHIFT) & 63u;
}

// For a promotion, the new piece.
fn move_piece(played: u32) -> u32 {
    return (played >> MOVE_PIECE_SHIFT) & 7u;
}

fn move_kind(played: u32) -> u32 {
    return (played >> MOVE_KIND_SHIFT) & 3u;
}

// All the legal destinations of our piece on the one square of `piece`.
fn piece_targets(position: Packed, legality: Legality, piece: Bitboard) -> Bitboard {
    let pawn = pawn_targets(position, legality, piece & all_pawns(position));
    let en_passant = only_if(has_any(piece & en_passant_capturers(position, legality)), en_passant_mark(position));
    let king = king_steps(position, legality) | castling_targets(position, legality);
    return pawn.single | pawn.double | pawn.eastward | pawn.westward | en_passant
        | knight_targets(legality, piece & all_knights(position))
        | straight_targets(position, legality, piece & straight_sliders(position))
        | diagonal_targets(position, legality, piece & diagonal_sliders(position))
        | only_if(has_any(piece & all_kings(position)), king);
}

// The moves of one piece that have not been taken yet.
struct PieceMoves {
    targets: Bitboard,
    // A move without its destination. For a promotion, its piece is the next one to promote to.
    partial_move: u32,
}

fn piece_moves(position: Packed, legality: Legality, piece: Bitboard) -> PieceMoves {
    let targets = piece_targets(position, legality, piece);
    let mover = piece_on(position, piece);
    let promotes = mover == PAWN && has_any(targets & RANK_8);
    let kind = select(PLAIN, PROMOTION, promotes);
    return PieceMoves(targets, new_move(lowest_square(piece), 0u, select(mover, KNIGHT, promotes), kind));
}

// Knight, queen, rook, bishop and round again: the codes 5, 3, 2, 1.
fn next_promotion(piece: u32) -> u32 {
    return select(select(piece - 1u, QUEEN, piece == KNIGHT), KNIGHT, piece == BISHOP);
}

// Takes one move; there must be one left.
fn take_move(position: Packed, moves: ptr<function, PieceMoves>) -> u32 {
    let partial_move = (*moves).partial_move;
    let piece = move_piece(partial_move);
    let destination = lowest_bit((*moves).targets);
    let promotes = move_kind(partial_move) == PROMOTION;
    (*moves).partial_move ^= select(0u, (piece ^ next_promotion(piece)) << MOVE_PIECE_SHIFT, promotes);
    (*moves).targets ^= only_if(!promotes || piece == BISHOP, destination);

    let is_en_passant = piece == PAWN && has_any(destination & position.ours);
    let is_castle = has_any(destination & our_pieces(position));
    let kind = select(select(PLAIN, CASTLE, is_castle), EN_PASSANT, is_en_passant);
    return partial_move | new_move(0u, lowest_square(destination), 0u, kind);
}

// A place in the list of a position's moves. It is small enough to keep on a stack.
struct MoveCursor {
    pieces: Bitboard,
    moves: PieceMoves,
}

fn list_moves(position: Packed) -> MoveCursor {
    return MoveCursor(our_pieces(position), PieceMoves(EMPTY, 0u));
}

// The next legal move, or NO_MOVE. A whole list takes one loop iteration for each call and at
// most one more for each piece.
fn next_move(position: Packed, legality: Legality, cursor: ptr<function, MoveCursor>) -> u32 {
    var moves = (*cursor).moves;
    loop {
        if is_empty(moves.targets) && has_any((*cursor).pieces) {
            moves = piece_moves(position, legality, lowest_bit((*cursor).pieces));
            (*cursor).pieces = without_lowest((*cursor).pieces);
        }
        continuing {
            break if has_any(moves.targets) || is_empty((*cursor).pieces);
        }
    }
    var played = NO_MOVE;
    if has_any(moves.targets) {
        played = take_move(position, &moves);
    }
    (*cursor).moves = moves;
    return played;
}
