//! The two nearest centres of each row, without storing the other distances.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::{Panels, lanes::Pair, panels::row_start, tile::for_each_center};
use crate::Float;

/// The nearest centre of each of some rows. A tie goes to the earlier centre.
#[derive(Debug, Clone, PartialEq)]
pub struct Nearest<T> {
    /// The index of the nearest centre.
    pub labels: Vec<u32>,
    /// The squared distance to it.
    pub best: Vec<T>,
    /// The squared distance to the next nearest; infinite if there is one centre.
    pub second: Vec<T>,
}

impl<T: Float> Panels<T> {
    /// The nearest centres of all rows.
    pub fn nearest(&self, centers: &[T]) -> Nearest<T> {
        self.search(None, centers)
    }

    /// The nearest centres of the listed rows, in the order of the list.
    pub fn nearest_of(&self, rows: &[u32], centers: &[T]) -> Nearest<T> {
        self.search(Some(rows), centers)
    }

    fn search(&self, rows: Option<&[u32]>, centers: &[T]) -> Nearest<T> {
        if self.has_gaps {
            self.arch.dispatch(Search::<T, true> { panels: self, rows, centers })
        } else {
            self.arch.dispatch(Search::<T, false> { panels: self, rows, centers })
        }
    }
}

struct Search<'a, T, const GAPS: bool> {
    panels: &'a Panels<T>,
    rows: Option<&'a [u32]>,
    centers: &'a [T],
}

impl<T: Float, const GAPS: bool> WithSimd for Search<'_, T, GAPS> {
    type Output = Nearest<T>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Nearest<T> {
        let Self { panels, rows, centers } = self;
        let width = size_of::<Pair<T, S>>() / size_of::<T>();
        let count = rows.map_or(panels.rows(), <[u32]>::len);
        let padded = count.next_multiple_of(width);
        let (mut labels, mut bests, mut seconds) =
            (Vec::with_capacity(padded), Vec::with_capacity(padded), Vec::with_capacity(padded));

        let (cells, columns) = (panels.cells(), panels.columns);
        let zero = [T::splat(simd, T::zero()); 2];
        let mut gathered = vec![zero; if rows.is_some() { columns } else { 0 }];
        for first in (0..count).step_by(width) {
            let panel: &[Pair<T, S>] = match rows {
                None => cast_slice(&cells[first * columns..][..width * columns]),
                Some(rows) => {
                    let rows = &rows[first..count.min(first + width)];
                    gather(cells, rows, width, cast_slice_mut(&mut gathered));
                    &gathered
                }
            };
            let mut label = zero;
            let mut best = [T::splat(simd, T::infinity()); 2];
            let mut second = best;
            for_each_center::<T, S, GAPS>(
                simd,
                panel,
                centers,
                #[inline(always)]
                |center, distances| {
                    let center = T::splat(simd, T::from_index(center));
                    for half in 0..2 {
                        let (new, old) = (distances[half], best[half]);
                        label[half] = T::if_less(simd, [new, old], center, label[half]);
                        second[half] = T::smaller(simd, second[half], T::larger(simd, new, old));
                        best[half] = T::smaller(simd, new, old);
                    }
                },
            );
            labels.extend(cast_slice::<_, T>(&label).iter().map(|label| label.to_index() as u32));
            bests.extend_from_slice(cast_slice(&best));
            seconds.extend_from_slice(cast_slice(&second));
        }
        labels.truncate(count);
        bests.truncate(count);
        seconds.truncate(count);
        Nearest { labels, best: bests, second: seconds }
    }
}

/// Copies `rows` into the lanes of one panel.
#[inline(always)]
fn gather<T: Float>(cells: &[T], rows: &[u32], width: usize, panel: &mut [T]) {
    let (size, columns) = (panel.len(), panel.len() / width);
    for (lane, &row) in (0..width).zip(rows) {
        let source_lane = row as usize % width;
        let source = &cells[row_start(row as usize, width, columns) - source_lane..][..size];
        for (to, from) in panel.chunks_exact_mut(width).zip(source.chunks_exact(width)) {
            to[lane] = from[source_lane];
        }
    }
}
