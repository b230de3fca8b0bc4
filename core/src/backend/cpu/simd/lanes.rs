//! Several bitboards at once: one in each lane of a vector.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Sub};

use fearless_simd::prelude::*;

use super::masks::Masks;

/// The most lanes that any vector has.
pub const MAX_LANES: usize = 8;

/// What the kernels need from a vector. Every operation works lane by lane.
pub trait Lanes:
    Copy
    + Send
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + BitAnd<u64, Output = Self>
{
    /// The proof that the processor has the instructions.
    type Token: Copy + Send + Sync;
    const LEN: usize;

    /// Runs `work` compiled for these instructions; all that it calls must be inlined into it.
    fn enter<T>(token: Self::Token, work: impl FnOnce() -> T) -> T;
    fn token(self) -> Self::Token;
    fn splat(token: Self::Token, value: u64) -> Self;
    /// `values` has exactly `LEN` entries.
    fn load(token: Self::Token, values: &[u64]) -> Self;
    fn store(self, values: &mut [u64]);
    /// Toward h8 when `by` is positive, toward a1 otherwise.
    fn shift(self, by: i32) -> Self;
    /// Toward h8, each lane by its own distance. One of 64 gives any result.
    fn shift_each(self, by: Self) -> Self;
    fn count(self) -> Self;
    /// For a product below 2^32.
    fn times(self, other: Self) -> Self;
    /// The ranks in reverse order.
    fn flip(self) -> Self;
    /// `then` in the lanes that are not empty, `otherwise` in the rest.
    fn choose(self, then: Self, otherwise: Self) -> Self;
    /// How many lanes are not empty.
    fn live_lanes(self) -> usize;
    /// The lanes in which `live` is not empty, moved to the front.
    fn compress(self, live: Self) -> Self;
    /// Whether any lane is not empty.
    fn any(self) -> bool;

    /// `value` in every lane.
    #[inline(always)]
    fn constant(self, value: u64) -> Self {
        Self::splat(self.token(), value)
    }

    /// `self` in the lanes where `condition` is not empty, and nothing in the rest.
    #[inline(always)]
    fn only_if(self, condition: Self) -> Self {
        condition.choose(self, self.constant(0))
    }

    /// `self` in the lanes where `condition` is empty, and nothing in the rest.
    #[inline(always)]
    fn unless(self, condition: Self) -> Self {
        condition.choose(self.constant(0), self)
    }

    #[inline(always)]
    fn minus_one(self) -> Self {
        self - self.constant(1)
    }

    /// Takes the lowest square out of each lane.
    #[inline(always)]
    fn pop(&mut self) -> Self {
        let (all, below) = (*self, self.minus_one());
        *self = all & below;
        all & !below
    }
}

/// The processor's own vector of 64-bit lanes.
#[derive(Clone, Copy)]
pub struct Vector<S: Masks>(S::u64s);

impl<S: Masks> Lanes for Vector<S> {
    type Token = S;
    const LEN: usize = S::u64s::LEN;

    #[inline(always)]
    fn enter<T>(token: S, work: impl FnOnce() -> T) -> T {
        token.vectorize(work)
    }

    #[inline(always)]
    fn token(self) -> S {
        self.0.token()
    }

    #[inline(always)]
    fn splat(token: S, value: u64) -> Self {
        Vector(S::u64s::splat(token, value))
    }

    #[inline(always)]
    fn load(token: S, values: &[u64]) -> Self {
        Vector(S::u64s::from_slice(token, values))
    }

    #[inline(always)]
    fn store(self, values: &mut [u64]) {
        self.0.store_slice(values);
    }

    #[inline(always)]
    fn shift(self, by: i32) -> Self {
        Vector(if by > 0 { self.0 << by.unsigned_abs() } else { self.0 >> by.unsigned_abs() })
    }

    #[inline(always)]
    fn shift_each(self, by: Self) -> Self {
        Vector(self.0 << by.0)
    }

    #[inline(always)]
    fn count(self) -> Self {
        Vector(self.0.count_ones())
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Vector((self.0.bitcast::<S::u32s>() * other.0.bitcast::<S::u32s>()).bitcast())
    }

    #[inline(always)]
    fn flip(self) -> Self {
        Vector(self.0.swap_bytes())
    }

    #[inline(always)]
    fn choose(self, then: Self, otherwise: Self) -> Self {
        Vector(S::choose(self.0, then.0, otherwise.0))
    }

    #[inline(always)]
    fn live_lanes(self) -> usize {
        S::live_lanes(self.0)
    }

    #[inline(always)]
    fn compress(self, live: Self) -> Self {
        Vector(S::compress_lanes(self.0, live.0))
    }

    #[inline(always)]
    fn any(self) -> bool {
        S::any(self.0)
    }
}

/// One lane in an ordinary register, for processors without wide vectors.
#[derive(Clone, Copy)]
pub struct Scalar(u64);

impl Lanes for Scalar {
    type Token = ();
    const LEN: usize = 1;

    #[inline(always)]
    fn enter<T>((): (), work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn token(self) {}

    #[inline(always)]
    fn splat((): (), value: u64) -> Self {
        Scalar(value)
    }

    #[inline(always)]
    fn load((): (), values: &[u64]) -> Self {
        Scalar(values[0])
    }

    #[inline(always)]
    fn store(self, values: &mut [u64]) {
        values[0] = self.0;
    }

    #[inline(always)]
    fn shift(self, by: i32) -> Self {
        Scalar(if by > 0 { self.0 << by } else { self.0 >> by.unsigned_abs() })
    }

    #[inline(always)]
    fn shift_each(self, by: Self) -> Self {
        Scalar(self.0.wrapping_shl(by.0 as u32))
    }

    #[inline(always)]
    fn count(self) -> Self {
        Scalar(self.0.count_ones().into())
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Scalar(self.0.wrapping_mul(other.0))
    }

    #[inline(always)]
    fn flip(self) -> Self {
        Scalar(self.0.swap_bytes())
    }

    #[inline(always)]
    fn choose(self, then: Self, otherwise: Self) -> Self {
        if self.any() { then } else { otherwise }
    }

    #[inline(always)]
    fn live_lanes(self) -> usize {
        self.any().into()
    }

    #[inline(always)]
    fn compress(self, _: Self) -> Self {
        self
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0 != 0
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident, $scalar_method:ident) => {
        impl<S: Masks> $operator for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Vector(self.0.$method(other.0))
            }
        }

        impl $operator for Scalar {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Scalar(self.0.$scalar_method(other.0))
            }
        }
    };
}

operator!(Add, add, wrapping_add);
operator!(Sub, sub, wrapping_sub);
operator!(BitAnd, bitand, bitand);
operator!(BitOr, bitor, bitor);
operator!(BitXor, bitxor, bitxor);

impl<S: Masks> Not for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ self.constant(!0)
    }
}

impl Not for Scalar {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Scalar(!self.0)
    }
}

impl<S: Masks> BitAnd<u64> for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, mask: u64) -> Self {
        self & self.constant(mask)
    }
}

impl BitAnd<u64> for Scalar {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, mask: u64) -> Self {
        Scalar(self.0 & mask)
    }
}
