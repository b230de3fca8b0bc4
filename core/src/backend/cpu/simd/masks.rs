//! What depends on which lanes of a vector are empty.

use fearless_simd::prelude::*;

/// The methods are those of [`super::lanes::Lanes`].
pub trait Masks: Simd {
    #[inline(always)]
    fn choose(condition: Self::u64s, then: Self::u64s, otherwise: Self::u64s) -> Self::u64s {
        condition.simd_eq(0).select(otherwise, then)
    }

    #[inline(always)]
    fn live_lanes(live: Self::u64s) -> usize {
        live.simd_ne(0).to_bitmask().count_ones() as usize
    }

    #[inline(always)]
    fn compress_lanes(values: Self::u64s, live: Self::u64s) -> Self::u64s {
        values.compress(live.simd_ne(0))
    }

    #[inline(always)]
    fn any(values: Self::u64s) -> bool {
        values.simd_eq(0).any_false()
    }
}

#[cfg(target_arch = "aarch64")]
impl Masks for fearless_simd::Neon {}

/// AVX2 does without the library's masks. They are converted through unaligned arrays, and with
/// debug assertions each such copy is checked for overlap, which takes the kernels three times as long.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, Avx512, kernel, u64x4};

    impl super::Masks for Avx512 {}

    impl super::Masks for Avx2 {
        #[inline(always)]
        fn choose(condition: u64x4<Avx2>, then: u64x4<Avx2>, otherwise: u64x4<Avx2>) -> u64x4<Avx2> {
            let empty = empty_lanes(condition.simd, condition);
            then & !empty | otherwise & empty
        }

        #[inline(always)]
        fn live_lanes(live: u64x4<Avx2>) -> usize {
            live_bits(live.simd, live).count_ones() as usize
        }

        #[inline(always)]
        fn compress_lanes(values: u64x4<Avx2>, live: u64x4<Avx2>) -> u64x4<Avx2> {
            permute(live.simd, values, ORDERS[live_bits(live.simd, live) & 15])
        }

        #[inline(always)]
        fn any(values: u64x4<Avx2>) -> bool {
            any_bit(values.simd, values)
        }
    }

    /// For each set of lanes, the numbers of their 32-bit halves, a nibble each.
    const ORDERS: [i32; 16] = [
        0,
        0x10,
        0x32,
        0x3210,
        0x54,
        0x5410,
        0x5432,
        0x54_3210,
        0x76,
        0x7610,
        0x7632,
        0x76_3210,
        0x7654,
        0x76_5410,
        0x76_5432,
        0x7654_3210,
    ];

    kernel!(
        #[inline(always)]
        fn empty_lanes(avx2: Avx2, values: u64x4<Avx2>) -> u64x4<Avx2> {
            _mm256_cmpeq_epi64(values.into(), _mm256_setzero_si256()).simd_into(avx2)
        }
    );

    kernel!(
        #[inline(always)]
        fn live_bits(avx2: Avx2, values: u64x4<Avx2>) -> usize {
            _mm256_movemask_pd(_mm256_castsi256_pd(empty_lanes(avx2, values).into())) as usize ^ 15
        }
    );

    kernel!(
        #[inline(always)]
        fn permute(avx2: Avx2, values: u64x4<Avx2>, order: i32) -> u64x4<Avx2> {
            let order = _mm256_srlv_epi32(_mm256_set1_epi32(order), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
            _mm256_permutevar8x32_epi32(values.into(), order).simd_into(avx2)
        }
    );

    kernel!(
        #[inline(always)]
        fn any_bit(avx2: Avx2, values: u64x4<Avx2>) -> bool {
            _mm256_testz_si256(values.into(), values.into()) == 0
        }
    );
}
