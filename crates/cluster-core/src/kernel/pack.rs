//! From a caller's matrix to [`Panels`], in one pass over memory.

use ndarray::{ArrayView2, Axis};
use pulp::{Arch, Simd, WithSimd};

use super::{Panels, lanes::Pair, prefetch::Prefetch, transpose};
use crate::Float;

impl<T: Float> Panels<T> {
    /// Packs `x − origin`, and gives the largest absolute value of its cells too.
    pub fn pack(x: ArrayView2<T>, origin: &[f64]) -> (Self, T) {
        Self::pack_for(Arch::new(), x, origin)
    }

    pub(super) fn pack_for(arch: Arch, x: ArrayView2<T>, origin: &[f64]) -> (Self, T) {
        let mut panels = Self::unfilled(arch, x.nrows(), x.ncols());
        let largest = arch.dispatch(Pack { panels: &mut panels, x: x.reborrow(), origin });
        panels.pad();
        (panels, largest)
    }

    /// Packs rows that lie one after another in a slice, as they are.
    pub fn from_rows(rows: &[T], columns: usize) -> Self {
        let rows = ArrayView2::from_shape((rows.len() / columns, columns), rows);
        Self::pack(rows.expect("the shape comes from the length"), &vec![0.0; columns]).0
    }
}

/// About how many cells are packed at once, while the next so many are requested from memory.
const BATCH: usize = 1024;

struct Pack<'a, T> {
    panels: &'a mut Panels<T>,
    x: ArrayView2<'a, T>,
    origin: &'a [f64],
}

impl<T: Float> WithSimd for Pack<'_, T> {
    type Output = T;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> T {
        let Self { panels, x, origin } = self;
        let (width, columns) = (size_of::<Pair<T, S>>() / size_of::<T>(), x.ncols());
        // Several narrow panels at a time: a vector cannot be loaded straight after smaller stores.
        let rows = (BATCH / columns).min(x.nrows()).next_multiple_of(width).max(width);
        let mut batch = vec![T::zero(); rows * columns];
        let zero = T::splat(simd, T::zero());
        // A missing cell makes `marks` NaN. So does an infinite one, for which allowing gaps does no harm.
        let (mut largest, mut marks) = ([zero; 2], [zero; 2]);
        let in_order = x.to_slice();
        for first in (0..x.nrows()).step_by(rows) {
            let count = rows.min(x.nrows() - first);
            let batch = &mut batch[..count.next_multiple_of(width) * columns];
            let mut ahead = Prefetch::default();
            if let Some(cells) = in_order {
                let (cells, later) = cells[first * columns..].split_at(count * columns);
                ahead =
                    Prefetch::cells(&later[..later.len().min(cells.len())], batch.len() / width);
                for (cells, panel) in
                    cells.chunks(width * columns).zip(batch.chunks_exact_mut(width * columns))
                {
                    transpose(
                        #[inline(always)]
                        |lane| &cells[lane * columns..],
                        (cells.len() / columns, columns),
                        panel,
                        width,
                    );
                }
            } else {
                let part = x.slice_axis(Axis(0), (first..first + count).into());
                for (index, column) in part.columns().into_iter().enumerate() {
                    let targets = batch.chunks_exact_mut(width).skip(index).step_by(columns);
                    if let Some(cells) = column.as_slice() {
                        for (target, cells) in targets.zip(cells.chunks(width)) {
                            target.iter_mut().zip(cells).for_each(|(target, &cell)| *target = cell);
                        }
                    } else {
                        targets.flatten().zip(column).for_each(|(target, &cell)| *target = cell);
                    }
                }
            }
            for panel in batch.chunks_exact_mut(width * columns) {
                for (cells, &origin) in panel.chunks_exact_mut(width).zip(origin) {
                    ahead.advance();
                    cells.iter_mut().for_each(|cell| *cell = T::narrow(cell.widen() - origin));
                }
            }
            if !count.is_multiple_of(width) {
                let last = &mut batch[count / width * width * columns..];
                last.chunks_exact_mut(width)
                    .for_each(|cells| cells[count % width..].fill(T::zero()));
            }
            for pair in bytemuck::cast_slice::<T, Pair<T, S>>(batch) {
                for half in 0..2 {
                    let cells = T::if_present(simd, pair[half], pair[half]);
                    let size = T::larger(simd, cells, T::minus(simd, zero, cells));
                    largest[half] = T::larger(simd, largest[half], size);
                    marks[half] = T::add_product(simd, marks[half], pair[half], zero);
                }
            }
            panels.push(batch);
        }
        // Copies, for sums whose address is taken would leave their registers.
        let (largest, marks) = (vec![largest], vec![marks]);
        panels.has_gaps = bytemuck::cast_slice::<_, T>(&marks).iter().any(|mark| mark.is_nan());
        bytemuck::cast_slice(&largest).iter().copied().fold(T::zero(), T::max)
    }
}
