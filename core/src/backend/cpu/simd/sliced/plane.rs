//! One bit for each position of a family.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::backend::cpu::simd::lanes::{Lanes, MAX_LANES};

/// `N` vectors. Bit `r` of word `w` belongs to position `r * WORDS + w`.
#[derive(Clone, Copy)]
pub struct Plane<L, const N: usize>([L; N]);

/// Runs `$body` in a function of its own, compiled for the instructions of `$plane`.
macro_rules! apart {
    ($plane:expr, $body:expr) => {
        $crate::backend::cpu::simd::sliced::plane::enter(
            $plane.token(),
            std::marker::PhantomData::<L>,
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use apart;

#[inline(never)]
pub fn enter<L: Lanes, T>(token: L::Token, _: std::marker::PhantomData<L>, work: impl FnOnce() -> T) -> T {
    L::enter(token, work)
}

impl<L: Lanes, const N: usize> Plane<L, N> {
    pub const WORDS: usize = N * L::LEN;
    pub const POSITIONS: usize = 64 * Self::WORDS;

    #[inline(always)]
    pub fn empty(token: L::Token) -> Self {
        Plane([L::splat(token, 0); N])
    }

    #[inline(always)]
    pub fn token(&self) -> L::Token {
        self.0[0].token()
    }

    #[inline(always)]
    pub fn none(&self) -> Self {
        Self::empty(self.token())
    }

    #[inline(always)]
    pub fn all(&self) -> Self {
        Plane([L::splat(self.token(), !0); N])
    }

    /// `COUNT` copies on the heap.
    pub fn boxed<T: Copy, const COUNT: usize>(item: T) -> Box<[T; COUNT]> {
        vec![item; COUNT].into_boxed_slice().try_into().unwrap_or_else(|_| unreachable!("it has that length"))
    }

    #[inline(always)]
    pub fn vector(&self, index: usize) -> L {
        self.0[index]
    }

    #[inline(always)]
    pub fn set_vector(&mut self, index: usize, vector: L) {
        self.0[index] = vector;
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        let mut all = self.0[0];
        for index in 1..N {
            all = all | self.0[index];
        }
        all.any()
    }

    /// Calls `visit` with the index of each position whose bit is set.
    #[inline(always)]
    pub fn for_each_position(self, mut visit: impl FnMut(usize)) {
        for (first, vector) in (0..).step_by(L::LEN).zip(self.0) {
            let mut words = [0; MAX_LANES];
            vector.store(&mut words[..L::LEN]);
            for (index, mut word) in (first..first + L::LEN).zip(words) {
                while word != 0 {
                    visit(word.trailing_zeros() as usize * Self::WORDS + index);
                    word &= word - 1;
                }
            }
        }
    }
}

/// Turns a word for each position into a plane for each bit, or back. `read` and `write` take a row's number.
#[inline(always)]
pub fn transpose<L: Lanes>(mut read: impl FnMut(usize) -> L, token: L::Token, mut write: impl FnMut(usize, L)) {
    let zero = L::splat(token, 0);
    let mut half_way = [zero; 64];
    // Three stages at a time, on eight rows that stay in registers.
    for low in 0..8 {
        let mut rows = [zero; 8];
        for (high, row) in rows.iter_mut().enumerate() {
            *row = read(8 * high + low);
        }
        swap_stages(&mut rows, 8, [0x0000_0000_ffff_ffff, 0x0000_ffff_0000_ffff, 0x00ff_00ff_00ff_00ff]);
        for (high, row) in rows.into_iter().enumerate() {
            half_way[8 * high + low] = row;
        }
    }
    for (high, rows) in half_way.as_chunks().0.iter().enumerate() {
        let mut rows = *rows;
        swap_stages(&mut rows, 1, [0x0f0f_0f0f_0f0f_0f0f, 0x3333_3333_3333_3333, 0x5555_5555_5555_5555]);
        for (low, row) in rows.into_iter().enumerate() {
            write(8 * high + low, row);
        }
    }
}

#[inline(always)]
fn swap_stages<L: Lanes>(rows: &mut [L; 8], unit: i32, masks: [u64; 3]) {
    swap_stage(rows, [0, 1, 2, 3], 4, unit, masks[0]);
    swap_stage(rows, [0, 1, 4, 5], 2, unit, masks[1]);
    swap_stage(rows, [0, 2, 4, 6], 1, unit, masks[2]);
}

#[inline(always)]
fn swap_stage<L: Lanes>(rows: &mut [L; 8], lows: [usize; 4], apart: usize, unit: i32, mask: u64) {
    let by = apart as i32 * unit;
    for low in lows {
        let differing = (rows[low].shift(-by) ^ rows[low + apart]) & mask;
        rows[low + apart] = rows[low + apart] ^ differing;
        rows[low] = rows[low] ^ differing.shift(by);
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident) => {
        impl<L: Lanes, const N: usize> $operator for Plane<L, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for index in 0..N {
                    self.0[index] = self.0[index].$method(other.0[index]);
                }
                self
            }
        }
    };
}

operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl<L: Lanes, const N: usize> Not for Plane<L, N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ self.all()
    }
}
