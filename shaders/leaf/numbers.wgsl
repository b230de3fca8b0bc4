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
        a.ones ^ squares, a.twos ^ squares, a.fours ^ squares, a.eights ^ squares, a.sixteens ^ squares, a.sign ^ squares,
    );
}

// The sum of the numbers on `squares`, modulo 2^32.
fn sum_over(a: Numbers, squares: Bitboard) -> u32 {
    return population(a.ones & squares) + 2u * population(a.twos & squares) + 4u * population(a.fours & squares)
        + 8u * population(a.eights & squares) + 16u * population(a.sixteens & squares)
        - 32u * population(a.sign & squares);
}
