// Bitboards as two words: `x` holds ranks 1 to 4 and `y` ranks 5 to 8.
// `& | ^ ~` and `select` work as they are. Shifts, arithmetic and `==` act on each word alone.

alias Bitboard = vec2<u32>;

const EMPTY = Bitboard(0u);
const FULL = Bitboard(0xffffffffu);
const FILE_A = Bitboard(0x01010101u);
const FILE_B = Bitboard(0x02020202u);
const FILE_G = Bitboard(0x40404040u);
const FILE_H = Bitboard(0x80808080u);
const RANK_1 = Bitboard(0xffu, 0u);
const RANK_3 = Bitboard(0xff0000u, 0u);
const RANK_4 = Bitboard(0xff000000u, 0u);
const RANK_6 = Bitboard(0u, 0xff00u);
const RANK_8 = Bitboard(0u, 0xff000000u);

fn is_empty(squares: Bitboard) -> bool {
    return (squares.x | squares.y) == 0u;
}

fn has_any(squares: Bitboard) -> bool {
    return (squares.x | squares.y) != 0u;
}

fn has_several(squares: Bitboard) -> bool {
    return has_any(without_lowest(squares));
}

fn population(squares: Bitboard) -> u32 {
    return countOneBits(squares.x) + countOneBits(squares.y);
}

fn only_if(condition: bool, squares: Bitboard) -> Bitboard {
    return select(EMPTY, squares, condition);
}

fn square_bit(square: u32) -> Bitboard {
    let bit = 1u << (square & 31u);
    return select(Bitboard(0u, bit), Bitboard(bit, 0u), square < 32u);
}

// `squares` must not be empty.
fn lowest_square(squares: Bitboard) -> u32 {
    let is_low = squares.x != 0u;
    let word = select(squares.y, squares.x, is_low);
    return countOneBits(~word & (word - 1u)) + select(32u, 0u, is_low);
}

fn without_lowest(squares: Bitboard) -> Bitboard {
    return squares & (squares - Bitboard(1u, u32(squares.x == 0u)));
}

fn lowest_bit(squares: Bitboard) -> Bitboard {
    return squares ^ without_lowest(squares);
}

// Toward h8, by 1 to 31 squares.
fn shift_up(squares: Bitboard, distance: u32) -> Bitboard {
    return Bitboard(squares.x << distance, (squares.y << distance) | (squares.x >> (32u - distance)));
}

// Toward a1, by 1 to 31 squares.
fn shift_down(squares: Bitboard, distance: u32) -> Bitboard {
    return Bitboard((squares.x >> distance) | (squares.y << (32u - distance)), squares.y >> distance);
}

// The same, by 1 to 63 squares. Rays avoid these, which take longer to compile.
fn long_shift_up(squares: Bitboard, distance: u32) -> Bitboard {
    return select(Bitboard(0u, squares.x << (distance & 31u)), shift_up(squares, distance), distance < 32u);
}

fn long_shift_down(squares: Bitboard, distance: u32) -> Bitboard {
    return select(Bitboard(squares.y >> (distance & 31u), 0u), shift_down(squares, distance), distance < 32u);
}

fn north(squares: Bitboard) -> Bitboard {
    return shift_up(squares, 8u);
}

fn south(squares: Bitboard) -> Bitboard {
    return shift_down(squares, 8u);
}

fn east(squares: Bitboard) -> Bitboard {
    return (squares << vec2(1u)) & ~FILE_A;
}

fn west(squares: Bitboard) -> Bitboard {
    return (squares >> vec2(1u)) & ~FILE_H;
}

fn sideways(squares: Bitboard) -> Bitboard {
    return east(squares) | west(squares);
}

// Rank 1 becomes rank 8.
fn flip(squares: Bitboard) -> Bitboard {
    let pairs = ((squares.yx >> vec2(8u)) & vec2(0x00ff00ffu)) | ((squares.yx & vec2(0x00ff00ffu)) << vec2(8u));
    return (pairs >> vec2(16u)) | (pairs << vec2(16u));
}
