//! A small number on every square at once: one bitboard for each binary digit, the lowest first.

use crate::backend::cpu::simd::lanes::Lanes;

#[derive(Clone, Copy)]
pub struct Numbers<L, const DIGITS: usize>(pub [L; DIGITS]);

/// The sum and the carry of three digits.
#[inline(always)]
fn full_add<L: Lanes>(a: L, b: L, c: L) -> (L, L) {
    (a ^ b ^ c, a & b | c & (a ^ b))
}

impl<L: Lanes> Numbers<L, 2> {
    /// On each square, how many of the sets hold it.
    #[inline(always)]
    pub fn of_three(a: L, b: L, c: L) -> Self {
        let (ones, twos) = full_add(a, b, c);
        Numbers([ones, twos])
    }
}

impl<L: Lanes> Numbers<L, 3> {
    #[inline(always)]
    pub fn of_four([a, b, c, d]: [L; 4]) -> Self {
        Numbers::of_three(a, b, c).plus(Numbers([d]))
    }
}

impl<L: Lanes> Numbers<L, 4> {
    #[inline(always)]
    pub fn of_eight([a, b, c, d, e, f, g, h]: [L; 8]) -> Self {
        let seven: Numbers<L, 3> = Numbers::of_three(a, b, c).plus_with_carry(Numbers::of_three(d, e, f), g);
        seven.plus(Numbers([h]))
    }
}

impl<L: Lanes, const DIGITS: usize> Numbers<L, DIGITS> {
    /// Past the last digit, a zero that the compiler folds away.
    #[inline(always)]
    fn digit(&self, place: usize) -> L {
        if place < DIGITS { self.0[place] } else { self.0[0].constant(0) }
    }

    /// The lowest `SUM` digits of the sum.
    #[inline(always)]
    pub fn plus<const OTHER: usize, const SUM: usize>(self, other: Numbers<L, OTHER>) -> Numbers<L, SUM> {
        self.plus_with_carry(other, self.0[0].constant(0))
    }

    /// The same, and one more on the squares of `carry`.
    #[inline(always)]
    pub fn plus_with_carry<const OTHER: usize, const SUM: usize>(
        self,
        other: Numbers<L, OTHER>,
        mut carry: L,
    ) -> Numbers<L, SUM> {
        let mut sum = [carry; SUM];
        for (place, digit) in sum.iter_mut().enumerate() {
            (*digit, carry) = full_add(self.digit(place), other.digit(place), carry);
        }
        Numbers(sum)
    }

    /// The sum, for numbers of which one is zero on each square.
    #[inline(always)]
    pub fn beside<const OTHER: usize>(mut self, other: Numbers<L, OTHER>) -> Self {
        for (place, digit) in self.0.iter_mut().enumerate() {
            *digit = *digit | other.digit(place);
        }
        self
    }

    /// Zero except on `squares`.
    #[inline(always)]
    pub fn within(mut self, squares: L) -> Self {
        for digit in &mut self.0 {
            *digit = *digit & squares;
        }
        self
    }

    /// The number on a single square.
    #[inline(always)]
    pub fn on(&self, square: L) -> L {
        let mut number = square.constant(0);
        for (place, &digit) in self.0.iter().enumerate() {
            number = number | square.constant(1 << place).only_if(digit & square);
        }
        number
    }

    /// The sum of the numbers on `squares`.
    #[inline(always)]
    pub fn sum_over(&self, squares: L) -> L {
        let mut sum = squares.constant(0);
        for &digit in self.0.iter().rev() {
            sum = sum + sum + (digit & squares).count();
        }
        sum
    }
}

/// The squares that at least one of some sets holds, and those that at least two do.
#[derive(Clone, Copy)]
pub struct Overlap<L> {
    pub once: L,
    pub twice: L,
}

impl<L: Lanes> Overlap<L> {
    #[inline(always)]
    pub fn of(squares: L) -> Overlap<L> {
        Overlap { once: squares, twice: squares.constant(0) }
    }

    #[inline(always)]
    pub fn add(&mut self, squares: L) {
        self.twice = self.twice | self.once & squares;
        self.once = self.once | squares;
    }

    /// What the sets hold once `squares`, which is part of them, is taken out.
    #[inline(always)]
    pub fn without(&self, squares: L) -> L {
        self.twice | self.once & !squares
    }
}
