// A small number on every square at once: one bitboard for each binary digit, in two's complement.
// Digits that are known to be zero cost nothing once the compiler has folded them.

struct Numbers {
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

fn sum_of_three(a: Bitboard, b: Bitboard, c: Bitboard) -> Numbers {
    return Numbers(a ^ b ^ c, majority(a, b, c), EMPTY, EMPTY, EMPTY, EMPTY);
}

// a + b, and one more on the squares of `extra`.
fn sum(a: Numbers, b: Numbers, extra: Bitboard) -> Numbers {
    let twos = majority(a.ones, b.ones, extra);
    let fours = majority(a.twos, b.twos, twos);
    let eights = majority(a.fours, b.fours, fours);
    let sixteens = majority(a.eights, b.eights, eights);
    let sign = majority(a.sixteens, b.sixteens, sixteens);
    return Numbers(
        a.ones ^ b.ones ^ extra,
        a.twos ^ b.twos ^ twos,
        a.fours ^ b.fours ^ fours,
        a.eights ^ b.eights ^ eights,
        a.sixteens ^ b.sixteens ^ sixteens,
        a.sign ^ b.sign ^ sign,
    );
}

// Turns n into -n - 1 on `squares`.
fn complement(a: Numbers, squares: Bitboard) -> Numbers {
    return Numbers(
        a.ones ^ squares, a.twos ^ squares, a.fours ^ squares,
        a.eights ^ squares, a.sixteens ^ squares, a.sign ^ squares,
    );
}

// The number on one square, modulo 2^32.
fn number_on(a: Numbers, square: Bitboard) -> u32 {
    return select(0u, 1u, has_any(a.ones & square)) | select(0u, 2u, has_any(a.twos & square))
        | select(0u, 4u, has_any(a.fours & square)) | select(0u, 8u, has_any(a.eights & square))
        | select(0u, 16u, has_any(a.sixteens & square)) | select(0u, 0xffffffe0u, has_any(a.sign & square));
}

fn on_squares(a: Numbers, squares: Bitboard) -> Numbers {
    return Numbers(
        a.ones & squares, a.twos & squares, a.fours & squares,
        a.eights & squares, a.sixteens & squares, a.sign & squares,
    );
}

// A population count is one instruction on hardware and a dozen in software, which therefore adds
// digits first and counts fewer words.

// The sum of the numbers on `squares`, modulo 2^32.
fn sum_over(numbers: Numbers, squares: Bitboard) -> u32 {
    let a = on_squares(numbers, squares);
    if HARDWARE == 1u {
        return population(a.ones) + 2u * population(a.twos) + 4u * population(a.fours) + 8u * population(a.eights)
            + 16u * population(a.sixteens) - 32u * population(a.sign);
    }
    let both = sum(a, Numbers(a.ones.yx, a.twos.yx, a.fours.yx, a.eights.yx, a.sixteens.yx, a.sign.yx), EMPTY);
    let is_negative = majority(a.sign, a.sign.yx, both.sign ^ a.sign ^ a.sign.yx ^ FULL);
    return countOneBits(both.ones.x) + 2u * countOneBits(both.twos.x) + 4u * countOneBits(both.fours.x)
        + 8u * countOneBits(both.eights.x) + 16u * countOneBits(both.sixteens.x) + 32u * countOneBits(both.sign.x)
        - 64u * countOneBits(is_negative.x);
}

// A count of moves: `settled`, and the bits of three words at their place values.
struct Census {
    settled: u32,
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

fn enrol(census: Census, sets: FourSets) -> Census {
    if HARDWARE == 1u {
        return Census(census.settled + population_of_four(sets), 0u, 0u, 0u);
    }
    var ones = census.ones;
    var twos = census.twos;
    var fours = census.fours;
    let first = add_words(&twos, vec2(add_words(&ones, sets.a), add_words(&ones, sets.b)));
    let second = add_words(&twos, vec2(add_words(&ones, sets.c), add_words(&ones, sets.d)));
    let eights = add_words(&fours, vec2(first, second));
    return Census(census.settled + 8u * countOneBits(eights), ones, twos, fours);
}

fn headcount(census: Census) -> u32 {
    return census.settled + countOneBits(census.ones) + 2u * countOneBits(census.twos)
        + 4u * countOneBits(census.fours);
}
