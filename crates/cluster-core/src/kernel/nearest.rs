//! The two nearest centres of each row, without storing the other distances.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::{
    Line, Panels, STRIP,
    lanes::Pair,
    panels::row_start,
    prefetch::Prefetch,
    tile::{Squares, Term, for_each_center},
};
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
        self.nearest_of(None, centers)
    }

    /// The nearest centres of the listed rows, in the order of the list, or else of all.
    pub fn nearest_of(&self, rows: Option<&[u32]>, centers: &[T]) -> Nearest<T> {
        self.search(rows, None, centers)
    }

    /// The nearest centres of all rows, where the centres have only the listed columns.
    pub fn nearest_in(&self, columns: &[usize], centers: &[T]) -> Nearest<T> {
        self.search(None, Some(columns), centers)
    }

    fn search(&self, rows: Option<&[u32]>, columns: Option<&[usize]>, centers: &[T]) -> Nearest<T> {
        if self.has_gaps {
            self.arch.dispatch(Search::<T, true> { panels: self, rows, columns, centers })
        } else {
            self.arch.dispatch(Search::<T, false> { panels: self, rows, columns, centers })
        }
    }
}

struct Search<'a, T, const GAPS: bool> {
    panels: &'a Panels<T>,
    rows: Option<&'a [u32]>,
    columns: Option<&'a [usize]>,
    centers: &'a [T],
}

impl<T: Float, const GAPS: bool> WithSimd for Search<'_, T, GAPS> {
    type Output = Nearest<T>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Nearest<T> {
        let mut picked = vec![[T::splat(simd, T::zero()); 2]; self.columns.map_or(0, <[_]>::len)];
        rank(
            simd,
            self.panels,
            self.rows,
            #[inline(always)]
            |panel, next, ranking| {
                let panel = match self.columns {
                    None => panel,
                    Some(columns) => {
                        for (cells, &column) in picked.iter_mut().zip(columns) {
                            *cells = panel[column];
                        }
                        &picked
                    }
                };
                let k = self.centers.len() / panel.len();
                // Whoever looks at some columns looks at a block many times, so it is in the cache.
                let mut ahead =
                    Prefetch::rows(self.panels, next.filter(|_| self.columns.is_none()), k);
                for_each_center::<T, S>(
                    simd,
                    panel,
                    self.centers,
                    #[inline(always)]
                    |column, sum, cells, center| {
                        Term::<T>::add(Squares::<GAPS>, simd, column, sum, cells, center)
                    },
                    #[inline(always)]
                    |center, distances| {
                        ahead.advance();
                        ranking.offer(simd, center, distances);
                    },
                );
            },
        )
    }
}

/// For each row of a strip, the first line of `tile` that holds its least value, and that value.
pub fn least<T: Float>(tile: &[Line<T>]) -> (Line<usize>, Line<T>) {
    pulp::Arch::new().dispatch(Least(tile))
}

pub(super) struct Least<'a, T>(pub(super) &'a [Line<T>]);

impl<T: Float> WithSimd for Least<'_, T> {
    type Output = (Line<usize>, Line<T>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (mut index, mut least) = ([T::zero(); STRIP], [T::zero(); STRIP]);
        for panel in 0..size_of::<Line<T>>() / size_of::<Pair<T, S>>() {
            let mut ranking = Ranking::<T, S>::new(simd);
            for (position, line) in self.0.iter().enumerate() {
                ranking.offer(simd, position, cast_slice(line)[panel]);
            }
            cast_slice_mut(&mut index)[panel] = ranking.label;
            cast_slice_mut(&mut least)[panel] = ranking.best;
        }
        (index.map(T::to_index), least)
    }
}

/// The two least distances so far of a panel's rows.
pub(super) struct Ranking<T: Float, S: Simd> {
    pub(super) label: Pair<T, S>,
    pub(super) best: Pair<T, S>,
    pub(super) second: Pair<T, S>,
}

impl<T: Float, S: Simd> Ranking<T, S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let far = [T::splat(simd, T::infinity()); 2];
        Self { label: [T::splat(simd, T::zero()); 2], best: far, second: far }
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, simd: S, center: usize, distances: Pair<T, S>) {
        let center = T::splat(simd, T::from_index(center));
        for (half, new) in [(0, distances[0]), (1, distances[1])] {
            let old = self.best[half];
            self.label[half] = T::if_less(simd, [new, old], center, self.label[half]);
            self.second[half] = T::smaller(simd, self.second[half], T::larger(simd, new, old));
            self.best[half] = T::smaller(simd, new, old);
        }
    }
}

/// Lets `measure` offer every centre to each panel of the listed rows, or else of all. It also gets
/// the first and last row of the next panel, if they lie close enough to be worth prefetching.
#[inline(always)]
pub(super) fn rank<T: Float, S: Simd>(
    simd: S,
    panels: &Panels<T>,
    rows: Option<&[u32]>,
    mut measure: impl FnMut(&[Pair<T, S>], Option<(usize, usize)>, &mut Ranking<T, S>),
) -> Nearest<T> {
    let width = size_of::<Pair<T, S>>() / size_of::<T>();
    let count = rows.map_or(panels.rows(), <[u32]>::len);
    let padded = count.next_multiple_of(width);
    let [mut labels, mut best, mut second] = [(); 3].map(|()| vec![T::zero(); padded]);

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
        let mut ranking = Ranking::new(simd);
        let next = (first + width < count).then(|| {
            let ends = (first + width, count.min(first + 2 * width) - 1);
            rows.map_or(ends, |rows| (rows[ends.0] as usize, rows[ends.1] as usize))
        });
        measure(
            panel,
            next.filter(|&(first, last)| (first..first + 16 * width).contains(&last)),
            &mut ranking,
        );
        // By value: a ranking whose address is taken would leave its registers.
        cast_slice_mut(&mut labels)[first / width] = ranking.label;
        cast_slice_mut(&mut best)[first / width] = ranking.best;
        cast_slice_mut(&mut second)[first / width] = ranking.second;
    }
    best.truncate(count);
    second.truncate(count);
    let labels = labels[..count].iter().map(|label| label.to_index() as u32).collect();
    Nearest { labels, best, second }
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
