// Bit-sliced arithmetic, with a small number on every square at once: one bitboard for each binary digit,
// in two's complement. Digits that are known to be zero are folded away by the compiler.
#import shared/bits shared/count

struct BitSliced {
    ones: Bitboard,
    twos: Bitboard,
    fours: Bitboard,
    eights: Bitboard,
    sixteens: Bitboard,
    sign: Bitboard,
}

fn majority(a: Bitboard, b: Bitboard, c: Bitboard) -> Bitboard {
    return (a & b) | (c & (a ^ b));
}

fn sum_of_three(a: Bitboard, b: Bitboard, c: Bitboard) -> BitSliced {
    return BitSliced(a ^ b ^ c, majority(a, b, c), EMPTY, EMPTY, EMPTY, EMPTY);
}

// a + b, and one more on the squares of `extra`.
fn sum(a: BitSliced, b: BitSliced, extra: Bitboard) -> BitSliced {
    let twos = majority(a.ones, b.ones, extra);
    let fours = majority(a.twos, b.twos, twos);
    let eights = majority(a.fours, b.fours, fours);
    let sixteens = majority(a.eights, b.eights, eights);
    let sign = majority(a.sixteens, b.sixteens, sixteens);
    return BitSliced(
        a.ones ^ b.ones ^ extra,
        a.twos ^ b.twos ^ twos,
        a.fours ^ b.fours ^ fours,
        a.eights ^ b.eights ^ eights,
        a.sixteens ^ b.sixteens ^ sixteens,
        a.sign ^ b.sign ^ sign,
    );
}

// Turns n into -n - 1 on `squares`.
fn complement(a: BitSliced, squares: Bitboard) -> BitSliced {
    return BitSliced(
        a.ones ^ squares, a.twos ^ squares, a.fours ^ squares,
        a.eights ^ squares, a.sixteens ^ squares, a.sign ^ squares,
    );
}

// The number on one square, modulo 2^32.
fn number_on(a: BitSliced, square: Bitboard) -> u32 {
    return select(0u, 1u, has_any(a.ones & square)) | select(0u, 2u, has_any(a.twos & square))
        | select(0u, 4u, has_any(a.fours & square)) | select(0u, 8u, has_any(a.eights & square))
        | select(0u, 16u, has_any(a.sixteens & square)) | select(0u, 0xffffffe0u, has_any(a.sign & square));
}

fn on_squares(a: BitSliced, squares: Bitboard) -> BitSliced {
    return BitSliced(
        a.ones & squares, a.twos & squares, a.fours & squares,
        a.eights & squares, a.sixteens & squares, a.sign & squares,
    );
}

// Adds 1 on `squares`, to numbers below 7.
fn increment(a: BitSliced, squares: Bitboard) -> BitSliced {
    let carries = a.ones & squares;
    return BitSliced(a.ones ^ squares, a.twos ^ carries, a.fours | (a.twos & carries), EMPTY, EMPTY, EMPTY);
}

// A population count is one instruction on hardware and a dozen in software, which therefore adds
// digits first and counts fewer words.

// The sum of the numbers on `squares`, modulo 2^32.
fn sum_over(numbers: BitSliced, squares: Bitboard) -> u32 {
    let a = on_squares(numbers, squares);
    if HARDWARE == 1u {
        return population(a.ones) + 2u * population(a.twos) + 4u * population(a.fours) + 8u * population(a.eights)
            + 16u * population(a.sixteens) - 32u * population(a.sign);
    }
    let both = sum(a, BitSliced(a.ones.yx, a.twos.yx, a.fours.yx, a.eights.yx, a.sixteens.yx, a.sign.yx), EMPTY);
    let is_negative = majority(a.sign, a.sign.yx, both.sign ^ a.sign ^ a.sign.yx ^ FULL);
    return countOneBits(both.ones.x) + 2u * countOneBits(both.twos.x) + 4u * countOneBits(both.fours.x)
        + 8u * countOneBits(both.eights.x) + 16u * countOneBits(both.sixteens.x) + 32u * countOneBits(both.sign.x)
        - 64u * countOneBits(is_negative.x);
}

// A carry-save counter of moves. Its value is `counted`, plus 1, 2 or 4 for each bit of the other three.
struct MoveCounter {
    counted: u32,
    ones: u32,
    twos: u32,
    fours: u32,
}

// Adds two words to `digits`, and returns the carries.
fn add_words(digits: ptr<function, u32>, words: vec2<u32>) -> u32 {
    let carries = majority(vec2(*digits), words.xx, words.yy).x;
    *digits ^= words.x ^ words.y;
    return carries;
}

fn add_sets(counter: MoveCounter, sets: FourSets) -> MoveCounter {
    if HARDWARE == 1u {
        return MoveCounter(counter.counted + population_of_four(sets), 0u, 0u, 0u);
    }
    var ones = counter.ones;
    var twos = counter.twos;
    var fours = counter.fours;
    let first = add_words(&twos, vec2(add_words(&ones, sets.a), add_words(&ones, sets.b)));
    let second = add_words(&twos, vec2(add_words(&ones, sets.c), add_words(&ones, sets.d)));
    let eights = add_words(&fours, vec2(first, second));
    return MoveCounter(counter.counted + 8u * countOneBits(eights), ones, twos, fours);
}

fn total_moves(counter: MoveCounter) -> u32 {
    return counter.counted + countOneBits(counter.ones) + 2u * countOneBits(counter.twos)
        + 4u * countOneBits(counter.fours);
}
