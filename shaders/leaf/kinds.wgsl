// Counts the kinds of the moves of each node of a level. Only moves that may give check are made.
#import shared/attacks shared/bits shared/count shared/legality shared/make shared/moves shared/position shared/proof
#import frontier/step frontier/totals

struct Kinds {
    // Moves, captures, en passant captures and castles.
    moves: vec4<u32>,
    promotions: u32,
    // Direct, single discovered, direct and discovered, and double discovered. The checks are without the mates.
    checks: vec4<u32>,
    mates: vec4<u32>,
}

// Where our pieces give check from, and those of them that may uncover one.
struct CheckSquares {
    straight: Bitboard,
    diagonal: Bitboard,
    knight: Bitboard,
    pawn: Bitboard,
    blockers: Bitboard,
}

fn find_check_squares(position: Packed) -> CheckSquares {
    let king = all_kings(position) & ~position.ours;
    let vacant = ~occupied_squares(position);
    let straight = straight_attacks(king, vacant);
    let diagonal = diagonal_attacks(king, vacant);
    let blockers = flip(pin_squares(find_legality(after_pass(position))));
    return CheckSquares(straight, diagonal, knight_attacks(king), their_pawn_attacks(king), blockers);
}

fn may_check(position: Packed, squares: CheckSquares, piece: Bitboard) -> Bitboard {
    return only_if(has_any(piece & squares.blockers), FULL)
        | only_if(has_any(piece & straight_sliders(position)), squares.straight)
        | only_if(has_any(piece & diagonal_sliders(position)), squares.diagonal)
        | only_if(has_any(piece & all_knights(position)), squares.knight)
        | only_if(has_any(piece & all_pawns(position)), squares.pawn | RANK_8)
        // En passant and castling end on a bit of `ours`.
        | position.ours;
}

fn count_check(kinds: ptr<function, Kinds>, position: Packed, played: u32) {
    let child = make_move(position, played);
    let legality = find_legality(child);
    let is_check = has_any(legality.checkers);
    let is_mate = is_check && count_legal_moves(child, legality) == 0u;
    // A check by the rook that has just castled is direct.
    let rook_to = select(3u, 5u, move_to(played) > move_from(played));
    let arrival = square_bit(select(move_to(played), rook_to, move_kind(played) == CASTLE) ^ 56u);
    let is_direct = has_any(legality.checkers & arrival);
    let is_double = has_several(legality.checkers);
    let kind = 2u * u32(is_double) + u32(!is_direct);
    let one = vec4<u32>(vec4(kind) == vec4(0u, 1u, 2u, 3u));
    (*kinds).checks += one * u32(is_check && !is_mate);
    (*kinds).mates += one * u32(is_mate);
}

fn count_set(kinds: ptr<function, Kinds>, position: Packed, moves: PieceMoves) {
    let promotes = move_kind(moves.partial_move) == PROMOTION;
    let times = select(1u, 4u, promotes);
    let all_moves = times * population(moves.targets);
    let en_passant = u32(move_piece(moves.partial_move) == PAWN && has_any(moves.targets & position.ours));
    let captures = times * population(moves.targets & their_pieces(position)) + en_passant;
    (*kinds).moves += vec4(all_moves, captures, en_passant, population(moves.targets & our_pieces(position)));
    (*kinds).promotions += select(0u, all_moves, promotes);
}

fn kinds_of_moves(position: Packed) -> Kinds {
    let legality = find_legality(position);
    let squares = find_check_squares(position);
    var kinds = Kinds();
    var pieces = our_pieces(position);
    loop {
        // Moving on to the next piece with a move to make keeps neighbouring lanes in step.
        var moves = PieceMoves();
        loop {
            moves = piece_moves(position, legality, lowest_bit(pieces));
            count_set(&kinds, position, moves);
            moves.targets &= may_check(position, squares, lowest_bit(pieces));
            continuing {
                pieces = without_lowest(pieces);
                break if has_any(moves.targets) || is_empty(pieces);
            }
        }
        if has_any(moves.targets) {
            loop {
                count_check(&kinds, position, take_move(position, &moves));
                continuing {
                    break if is_empty(moves.targets);
                }
            }
        }
        continuing {
            break if is_empty(pieces);
        }
    }
    return kinds;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn kinds(id: Invocation) {
    let item = run_of(id).first;
    if item >= params.end { return; }
    let position = from_stored(positions[item]);
    let found = kinds_of_moves(position);
    let label = labels[item];
    let columns = array(
        one_if_sound(position), found.moves.x, found.moves.y, found.moves.z, found.moves.w,
        found.promotions, found.checks.x, found.checks.y, found.checks.z, found.checks.w,
        found.mates.x, found.mates.y, found.mates.z, found.mates.w,
    );
    for (var column = 0u; column < 14u; column++) {
        add_to_total(id.group.x, label.x, column, mul_u64(label.y, columns[column]));
    }
    let middle = array(vec4(found.promotions, found.checks.xyz), vec4(found.checks.w, found.mates.xyz));
    offer_sample(id, item, array(found.moves, middle[0], middle[1], vec4(found.mates.w, 0u, 0u, 0u)));
    finish_items(1u);
}
