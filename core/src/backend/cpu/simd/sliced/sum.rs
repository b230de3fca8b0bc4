//! A number for each position, as a plane for each binary digit.

use super::plane::{Plane, apart};
use crate::backend::cpu::simd::lanes::Lanes;

/// Planes of one weight wait until there are so many, for a tree of carry-save adders.
const BATCH: usize = 16;

/// Takes moves, each as a plane of the positions that have it.
pub trait Sink<L, const N: usize> {
    /// Adds 2^`digit` moves.
    fn add(&mut self, digit: usize, plane: Plane<L, N>);
}

/// Notes only whether there is any move.
impl<L: Lanes, const N: usize> Sink<L, N> for Plane<L, N> {
    #[inline(always)]
    fn add(&mut self, _: usize, plane: Plane<L, N>) {
        *self = *self | plane;
    }
}

/// A sum of many terms, modulo 2^`DIGITS`.
pub struct Sum<L, const N: usize, const DIGITS: usize> {
    digits: [Plane<L, N>; DIGITS],
    waiting: Box<[[Plane<L, N>; BATCH]; DIGITS]>,
    lens: [usize; DIGITS],
    /// To be taken from every position: -x is added as !x - 1.
    excess: usize,
}

impl<L: Lanes, const N: usize, const DIGITS: usize> Sink<L, N> for Sum<L, N, DIGITS> {
    #[inline(always)]
    fn add(&mut self, digit: usize, plane: Plane<L, N>) {
        if digit >= DIGITS {
            return;
        }
        let len = self.lens[digit];
        self.waiting[digit][len % BATCH] = plane;
        self.lens[digit] = len + 1;
        if len == BATCH - 1 {
            apart!(plane, self.compress(digit));
        }
    }
}

impl<L: Lanes, const N: usize, const DIGITS: usize> Sum<L, N, DIGITS> {
    pub fn new(none: Plane<L, N>) -> Self {
        Sum { digits: [none; DIGITS], waiting: Plane::<L, N>::boxed([none; BATCH]), lens: [0; DIGITS], excess: 0 }
    }

    #[inline(always)]
    pub fn change(&mut self, sign: Sign, digit: usize, plane: Plane<L, N>) {
        match sign {
            Sign::Plus => self.add(digit, plane),
            Sign::Minus => {
                self.excess += 1 << digit;
                self.add(digit, !plane);
            }
        }
    }

    /// By `plane` times a number that all positions share.
    #[inline(always)]
    pub fn change_times(&mut self, sign: Sign, mut times: u32, plane: Plane<L, N>) {
        while times != 0 {
            self.change(sign, times.trailing_zeros() as usize, plane);
            times &= times - 1;
        }
    }

    /// By `plane` times 2^`digit` times the number whose digits are `factor`.
    #[inline(always)]
    pub fn change_by_product(&mut self, sign: Sign, digit: usize, plane: Plane<L, N>, factor: &[Plane<L, N>]) {
        for (place, &other) in factor.iter().enumerate() {
            self.change(sign, digit + place, plane & other);
        }
    }

    /// Moves the sum to `digits`, and says how many of them are in use.
    #[inline(always)]
    pub fn take(&mut self, digits: &mut [Plane<L, N>; DIGITS]) -> usize {
        apart!(digits[0], {
            let (none, correction) = (digits[0].none(), std::mem::take(&mut self.excess).wrapping_neg());
            let mut used = 0;
            for (digit, result) in digits.iter_mut().enumerate() {
                if correction >> digit & 1 == 1 {
                    self.add(digit, none.all());
                }
                let (mut sum, len) = (std::mem::replace(&mut self.digits[digit], none), self.lens[digit]);
                for pair in (0..len).step_by(2) {
                    let one = self.waiting[digit][pair % BATCH];
                    let other = if pair + 1 < len { self.waiting[digit][(pair + 1) % BATCH] } else { none };
                    let carry = full_add(&mut sum, one, other);
                    self.add(digit + 1, carry);
                }
                (*result, self.lens[digit]) = (sum, 0);
                if sum.any() {
                    used = digit + 1;
                }
            }
            used
        })
    }

    #[inline(always)]
    fn compress(&mut self, mut digit: usize) {
        loop {
            let mut carries = self.digits[0];
            for vector in 0..N {
                let mut sums = [carries.vector(vector); 4];
                for (place, sum) in sums.iter_mut().enumerate() {
                    *sum = self.digits[(digit + place).min(DIGITS - 1)].vector(vector);
                }
                let [ones, twos, fours, eights] = &mut sums;
                let mut halves = [*ones; 2];
                for (half, terms) in halves.iter_mut().zip(self.waiting[digit].as_chunks::<8>().0) {
                    let mut quarters = [*ones; 2];
                    for (quarter, terms) in quarters.iter_mut().zip(terms.as_chunks::<4>().0) {
                        let low = full_add(ones, terms[0].vector(vector), terms[1].vector(vector));
                        let high = full_add(ones, terms[2].vector(vector), terms[3].vector(vector));
                        *quarter = full_add(twos, low, high);
                    }
                    *half = full_add(fours, quarters[0], quarters[1]);
                }
                carries.set_vector(vector, full_add(eights, halves[0], halves[1]));
                // From the top, so that what has no digit of its own is overwritten.
                for (place, sum) in sums.into_iter().enumerate().rev() {
                    self.digits[(digit + place).min(DIGITS - 1)].set_vector(vector, sum);
                }
            }
            self.lens[digit] = 0;
            digit += 4;
            if digit >= DIGITS {
                return;
            }
            self.waiting[digit][self.lens[digit] % BATCH] = carries;
            self.lens[digit] += 1;
            if self.lens[digit] < BATCH {
                return;
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Sign {
    Plus,
    Minus,
}

/// Adds two terms to `sum`, and returns the carry.
#[inline(always)]
fn full_add<T>(sum: &mut T, one: T, other: T) -> T
where
    T: Copy + std::ops::BitAnd<Output = T> + std::ops::BitOr<Output = T> + std::ops::BitXor<Output = T>,
{
    let either = one ^ other;
    let carry = one & other | *sum & either;
    *sum = *sum ^ either;
    carry
}

/// A count of fewer than 32 planes, with no more digits than so many need.
#[derive(Clone, Copy)]
pub struct SmallSum<L, const N: usize> {
    digits: [Plane<L, N>; 6],
    terms: u32,
}

impl<L: Lanes, const N: usize> SmallSum<L, N> {
    pub fn new(none: Plane<L, N>) -> Self {
        SmallSum { digits: [none; 6], terms: 0 }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.terms = 0;
    }

    #[inline(always)]
    pub fn add(&mut self, mut carry: Plane<L, N>) {
        let len = self.len();
        for digit in &mut self.digits[..len] {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
        self.digits[len] = carry;
        self.terms += 1;
    }

    #[inline(always)]
    pub fn digits(&self) -> &[Plane<L, N>] {
        &self.digits[..self.len()]
    }

    #[inline(always)]
    fn len(&self) -> usize {
        (u32::BITS - (self.terms % 32).leading_zeros()) as usize
    }
}
