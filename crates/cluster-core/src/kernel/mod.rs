//! Squared distances on the best SIMD instructions that the processor has.
//!
//! Rows lie across the lanes of a vector and each centre is broadcast, so one layout serves every
//! width of table and finding the nearest centre needs no horizontal step.
//!
//! Every distance is a sum of squared differences. The form `|x|² − 2x·c + |c|²` saves one
//! subtraction, but it cancels far from the origin. It serves only the [`Screen`], which knows its
//! own error and rechecks close calls.
//!
//! A missing cell of a row is left out of its sum: the *partial distance*. Centres are complete,
//! and are passed as one slice, centre after centre.

mod lanes;
mod nearest;
mod pack;
mod panels;
mod power;
mod prefetch;
mod screen;
mod sums;
#[cfg(test)]
mod tests;
mod tile;
mod transpose;

pub(crate) use lanes::Lanes;
pub use nearest::{Nearest, least};
pub use panels::{Panels, Strip};
pub use power::raise;
pub use screen::{Bracket, Probe, Screen};
pub use sums::WeightedSums;
pub use tile::Categories;
pub(crate) use transpose::transpose;

use crate::Float;

/// The rows in a [`Strip`]: a multiple of the panel width on every instruction set.
pub const STRIP: usize = 64;

/// One value for each row of a [`Strip`].
pub type Line<T> = [T; STRIP];

/// Runs `work` with the processor's best instructions enabled, so that the compiler can vectorise
/// its loops over [`Line`]s. The closure, and all that it calls, must be `#[inline(always)]`.
#[inline(always)]
pub fn vectorize<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// The smaller of two values. Unlike `min`, it compiles to one instruction; a NaN `b` gives `a`.
#[inline(always)]
pub fn lesser<T: Float>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

/// The sum of a line, in a fixed order.
#[inline(always)]
pub fn sum_line<T: Float>(line: &Line<T>) -> f64 {
    let mut sums = [0.0; 8];
    for chunk in line.as_chunks::<8>().0 {
        for (sum, value) in sums.iter_mut().zip(chunk) {
            *sum += value.widen();
        }
    }
    sums.iter().sum()
}

/// The positions at which `tests` are true, in order.
pub fn positions(tests: impl ExactSizeIterator<Item = bool>) -> Vec<u32> {
    vectorize(
        #[inline(always)]
        || {
            // Through bit masks, because a branch on each test would often be mispredicted.
            let mut flags = vec![0; tests.len().next_multiple_of(STRIP)];
            for (flag, test) in flags.iter_mut().zip(tests) {
                *flag = test.into();
            }
            let mut found = Vec::with_capacity(flags.len());
            for (index, flags) in flags.as_chunks::<64>().0.iter().enumerate() {
                found.extend(set_bits(mask_of(flags)).map(|bit| (64 * index + bit) as u32));
            }
            found
        },
    )
}

/// A bit for each of `flags`, which are 0 or 1.
#[inline(always)]
pub(crate) fn mask_of(flags: &Line<u8>) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse2::try_new() {
        let mut mask = 0;
        for (index, &flags) in flags.as_chunks::<16>().0.iter().enumerate() {
            let bits = sse._mm_movemask_epi8(sse._mm_slli_epi16::<7>(bytemuck::cast(flags)));
            mask |= (bits as u64) << (16 * index);
        }
        return mask;
    }
    portable_mask_of(flags)
}

#[inline(always)]
fn portable_mask_of(flags: &Line<u8>) -> u64 {
    let mut bytes = [0; 8];
    for (byte, &flags) in bytes.iter_mut().zip(flags.as_chunks().0) {
        // The product gathers the low bit of each of eight bytes in its top byte.
        *byte = (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    }
    u64::from_le_bytes(bytes)
}

/// The positions of the ones in `mask`, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut mask: u64) -> impl ExactSizeIterator<Item = usize> {
    (0..mask.count_ones()).map(move |_| {
        let bit = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        bit
    })
}

/// The squared distance between two single rows, over the columns that both have.
pub fn squared_distance<T: Float>(a: &[T], b: &[T]) -> f64 {
    let squares = a.iter().zip(b).map(|(a, b)| (a.widen() - b.widen()).powi(2));
    squares.filter(|square| !square.is_nan()).sum()
}
