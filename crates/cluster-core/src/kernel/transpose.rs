//! Turning rows into lanes, and back.

use std::array::from_fn;

use crate::Float;

/// The lines, and the cells of each, that are turned at once.
const LINES: usize = 8;
const CELLS: usize = 4;

/// Sets `to[cell * stride + line]` to `from(line)[cell]`, for `count` lines of `length` cells.
/// It belongs inside [`vectorize`](super::vectorize).
#[inline(always)]
pub(crate) fn transpose<'a, T: Float>(
    from: impl Fn(usize) -> &'a [T],
    (count, length): (usize, usize),
    to: &mut [T],
    stride: usize,
) {
    if count < LINES || length < CELLS {
        for cell in 0..length {
            for (line, to) in to[cell * stride..][..count].iter_mut().enumerate() {
                *to = from(line)[cell];
            }
        }
        return;
    }
    let turner = Turner::new();
    // The last tile each way overlaps the one before, so there are no remainders.
    for first in (0..count.div_ceil(LINES)).map(|tile| (tile * LINES).min(count - LINES)) {
        let mut lines: [&[T]; LINES] = [&[]; LINES];
        for (offset, line) in lines.iter_mut().enumerate() {
            *line = &from(first + offset)[..length];
        }
        for cell in (0..length.div_ceil(CELLS)).map(|tile| (tile * CELLS).min(length - CELLS)) {
            let mut tile = [[T::zero(); CELLS]; LINES];
            for (cells, line) in tile.iter_mut().zip(lines) {
                cells.copy_from_slice(&line[cell..cell + CELLS]);
            }
            for (offset, turned) in turner.turn(tile).iter().enumerate() {
                to[(cell + offset) * stride + first..][..LINES].copy_from_slice(turned);
            }
        }
    }
}

/// The compiler does not find these shuffles by itself.
#[derive(Clone, Copy)]
struct Turner {
    #[cfg(target_arch = "x86_64")]
    avx: Option<pulp::core_arch::x86::Avx>,
}

impl Turner {
    #[inline(always)]
    fn new() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            avx: pulp::core_arch::x86::Avx::try_new(),
        }
    }

    #[inline(always)]
    fn turn<T: Float>(self, tile: [[T; CELLS]; LINES]) -> [[T; LINES]; CELLS] {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx) = self.avx {
            return match size_of::<T>() {
                4 => bytemuck::cast(avx::singles(avx, bytemuck::cast(tile))),
                _ => bytemuck::cast(avx::doubles(avx, bytemuck::cast(tile))),
            };
        }
        from_fn(|cell| from_fn(|line| tile[line][cell]))
    }
}

#[cfg(target_arch = "x86_64")]
mod avx {
    use std::arch::x86_64::{__m128, __m256, __m256d};

    use pulp::core_arch::x86::Avx;

    #[inline(always)]
    pub(super) fn singles(avx: Avx, [a, b, c, d, e, f, g, h]: [__m128; 8]) -> [__m256; 4] {
        let (a, b) = (avx._mm256_set_m128(e, a), avx._mm256_set_m128(f, b));
        let (c, d) = (avx._mm256_set_m128(g, c), avx._mm256_set_m128(h, d));
        let low = (avx._mm256_unpacklo_ps(a, b), avx._mm256_unpacklo_ps(c, d));
        let high = (avx._mm256_unpackhi_ps(a, b), avx._mm256_unpackhi_ps(c, d));
        [
            avx._mm256_shuffle_ps::<0x44>(low.0, low.1),
            avx._mm256_shuffle_ps::<0xee>(low.0, low.1),
            avx._mm256_shuffle_ps::<0x44>(high.0, high.1),
            avx._mm256_shuffle_ps::<0xee>(high.0, high.1),
        ]
    }

    #[inline(always)]
    pub(super) fn doubles(avx: Avx, [upper, lower]: [[__m256d; 4]; 2]) -> [[__m256d; 2]; 4] {
        let ([a, b, c, d], [e, f, g, h]) = (square(avx, upper), square(avx, lower));
        [[a, e], [b, f], [c, g], [d, h]]
    }

    #[inline(always)]
    fn square(avx: Avx, [a, b, c, d]: [__m256d; 4]) -> [__m256d; 4] {
        let even = (avx._mm256_unpacklo_pd(a, b), avx._mm256_unpacklo_pd(c, d));
        let odd = (avx._mm256_unpackhi_pd(a, b), avx._mm256_unpackhi_pd(c, d));
        [
            avx._mm256_permute2f128_pd::<0x20>(even.0, even.1),
            avx._mm256_permute2f128_pd::<0x20>(odd.0, odd.1),
            avx._mm256_permute2f128_pd::<0x31>(even.0, even.1),
            avx._mm256_permute2f128_pd::<0x31>(odd.0, odd.1),
        ]
    }
}
