//! Distances between two rows that may both have missing cells.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::{Line, STRIP, Strip, lanes::Pair};
use crate::Float;

impl<T: Float> Strip<'_, T> {
    /// Fills `tile` with `Σ wⱼ (xⱼ − yⱼ)² / Σ wⱼ` from these rows `x` to each of `others`, both sums
    /// over the columns that both rows have. Two rows with no column in common give NaN.
    pub fn shared_distances(self, others: &[T], column_weights: &[T], tile: &mut [Line<T>]) {
        debug_assert_eq!(others.len(), tile.len() * self.panels.columns);
        self.panels.arch.dispatch(Shared { strip: self, others, column_weights, tile });
    }
}

struct Shared<'a, T> {
    strip: Strip<'a, T>,
    others: &'a [T],
    column_weights: &'a [T],
    tile: &'a mut [Line<T>],
}

impl<T: Float> WithSimd for Shared<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let columns = self.strip.panels.columns;
        let cells: &[Pair<T, S>] = cast_slice(self.strip.cells);
        let tile: &mut [Pair<T, S>] = cast_slice_mut(self.tile.as_flattened_mut());
        let panels = STRIP * size_of::<T>() / size_of::<Pair<T, S>>();
        for (index, panel) in cells.chunks_exact(columns).enumerate() {
            for (line, other) in self.others.chunks_exact(columns).enumerate() {
                let mut squares = [T::splat(simd, T::zero()); 2];
                let mut shared = squares;
                for ((cells, &other), &weight) in panel.iter().zip(other).zip(self.column_weights) {
                    let (other, weight) = (T::splat(simd, other), T::splat(simd, weight));
                    for half in 0..2 {
                        let difference = T::minus(simd, cells[half], other);
                        let weight = T::if_present(simd, difference, weight);
                        let difference = T::if_present(simd, difference, difference);
                        let square = T::times(simd, difference, difference);
                        squares[half] = T::add_product(simd, squares[half], square, weight);
                        shared[half] = T::plus(simd, shared[half], weight);
                    }
                }
                tile[line * panels + index] =
                    [T::over(simd, squares[0], shared[0]), T::over(simd, squares[1], shared[1])];
            }
        }
    }
}
