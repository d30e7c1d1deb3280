//! Squared distances on the best SIMD instructions that the processor has.
//!
//! Rows lie across the lanes of a vector and each centre is broadcast, so one layout serves every
//! width of table and finding the nearest centre needs no horizontal step.
//!
//! Every distance is a sum of squared differences. The form `|x|² − 2x·c + |c|²` saves one
//! subtraction, but it cancels far from the origin and would need a second kernel to recheck it.
//!
//! A missing cell of a row is left out of its sum: the *partial distance*. Centres are complete,
//! and are passed as one slice, centre after centre.

mod lanes;
mod nearest;
mod panels;
mod shared;
#[cfg(test)]
mod tests;
mod tile;

pub(crate) use lanes::Lanes;
pub use nearest::Nearest;
pub use panels::{Panels, Strip};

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

/// The squared distance between two single rows, over the columns that both have.
pub fn squared_distance<T: Float>(a: &[T], b: &[T]) -> f64 {
    let squares = a.iter().zip(b).map(|(a, b)| (a.widen() - b.widen()).powi(2));
    squares.filter(|square| !square.is_nan()).sum()
}

/// For each row of a strip, the first line of `tile` that holds its least value, and that value.
#[inline(always)]
pub fn least<T: Float>(tile: &[Line<T>]) -> (Line<usize>, Line<T>) {
    let (mut index, mut least) = ([T::zero(); STRIP], [T::infinity(); STRIP]);
    for (position, line) in tile.iter().enumerate() {
        let position = T::from_index(position);
        for lane in 0..STRIP {
            index[lane] = if line[lane] < least[lane] { position } else { index[lane] };
            least[lane] = lesser(least[lane], line[lane]);
        }
    }
    (index.map(T::to_index), least)
}
