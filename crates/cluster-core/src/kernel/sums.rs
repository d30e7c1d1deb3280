//! Per-cluster sums in which every row counts toward every cluster.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::{Line, Panels, STRIP, Strip, lanes::Pair, prefetch::Prefetch, sum_line};
use crate::{Float, totals::Totals};

/// `Σᵢ wᵢc xᵢⱼ` for each cluster `c` and column `j`, over the strips of one block.
///
/// Each sum is a whole vector until the end, so adding a strip needs no horizontal step.
#[derive(Debug)]
pub struct WeightedSums<T> {
    columns: usize,
    lanes: usize,
    weights: Vec<Line<T>>,
    /// Tile after tile, each of four clusters by two columns.
    sums: Vec<T>,
    /// The weight of the missing cells. Empty until a strip may have one.
    absent: Vec<T>,
}

impl<T: Float> WeightedSums<T> {
    /// The sums of no rows, for strips of `rows` or of copies made from them.
    pub fn new(k: usize, rows: &Panels<T>) -> Self {
        let (columns, lanes) = (rows.columns, rows.width / 2);
        let (weights, sums) = (
            vec![[T::zero(); STRIP]; k],
            vec![T::zero(); k.next_multiple_of(4) * columns.next_multiple_of(2) * lanes],
        );
        Self { columns, lanes, weights, sums, absent: Vec::new() }
    }

    /// Adds a strip's rows. `weights` has a line for each cluster, with 0 for the padding.
    pub fn add(&mut self, strip: Strip<T>, weights: &[Line<T>]) {
        strip.panels.arch.dispatch(Add { sums: self, strip, weights });
    }

    /// Adds up the lanes.
    pub fn totals(self) -> Totals {
        let mut totals = Totals::new(self.weights.len(), self.columns);
        let add_up = |totals: &mut [f64], tiles: &[T]| {
            for (cluster, totals) in totals.chunks_exact_mut(self.columns).enumerate() {
                for (column, total) in totals.iter_mut().enumerate() {
                    let tile = cluster / 4 * self.columns.div_ceil(2) + column / 2;
                    let vector = 8 * tile + 2 * (cluster % 4) + column % 2;
                    *total = tiles[vector * self.lanes..][..self.lanes]
                        .iter()
                        .map(|lane| lane.widen())
                        .sum();
                }
            }
        };
        totals.weights = self.weights.iter().map(sum_line).collect();
        add_up(&mut totals.sums, &self.sums);
        if !self.absent.is_empty() {
            add_up(totals.absent_mut(), &self.absent);
            totals.precision = totals.precision.max(100.0 * T::epsilon().widen());
        }
        totals
    }
}

struct Add<'a, T> {
    sums: &'a mut WeightedSums<T>,
    strip: Strip<'a, T>,
    weights: &'a [Line<T>],
}

impl<T: Float> WithSimd for Add<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { sums, strip, weights } = self;
        let totals = sums.weights.as_flattened_mut().iter_mut();
        totals.zip(weights.as_flattened()).for_each(|(total, &weight)| *total += weight);
        if !strip.panels.has_gaps {
            return multiply(
                simd,
                strip,
                weights,
                &mut sums.sums,
                #[inline(always)]
                |cells| cells,
            );
        }
        sums.absent.resize(sums.sums.len(), T::zero());
        let one = T::splat(simd, T::one());
        multiply(
            simd,
            strip,
            weights,
            &mut sums.sums,
            #[inline(always)]
            |cells| T::if_present(simd, cells, cells),
        );
        multiply(
            simd,
            strip,
            weights,
            &mut sums.absent,
            #[inline(always)]
            |cells| T::minus(simd, one, T::if_present(simd, cells, one)),
        );
    }
}

/// Adds `weights × value(cells)` to `sums`, four clusters by two columns at a time. At an edge the
/// last cluster or column is repeated, and its extra sums are never read.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "plain indices keep every sum in a register")]
fn multiply<T: Float, S: Simd>(
    simd: S,
    strip: Strip<T>,
    weights: &[Line<T>],
    sums: &mut [T],
    value: impl Fn(T::Vector<S>) -> T::Vector<S>,
) {
    let (k, columns) = (weights.len(), strip.panels.columns);
    let cells: &[Pair<T, S>] = cast_slice(strip.cells);
    let mut tiles = cast_slice_mut::<_, [[T::Vector<S>; 2]; 4]>(sums).iter_mut();
    // The next strip is fetched meanwhile.
    let next = (strip.first + STRIP, strip.panels.rows().min(strip.first + 2 * STRIP) - 1);
    let steps = k.div_ceil(4) * columns.div_ceil(2);
    let mut ahead =
        Prefetch::rows(strip.panels, Some(next).filter(|(first, last)| first <= last), steps);
    for cluster in (0..k).step_by(4) {
        let clusters =
            [cluster, (cluster + 1).min(k - 1), (cluster + 2).min(k - 1), (cluster + 3).min(k - 1)];
        for (column, sums) in (0..columns).step_by(2).zip(&mut tiles) {
            ahead.advance();
            let pair = [column, (column + 1).min(columns - 1)];
            let mut tile = *sums;
            let lines = clusters.map(
                #[inline(always)]
                |cluster| cast_slice::<T, Pair<T, S>>(&weights[cluster]),
            );
            for panel in 0..size_of::<Line<T>>() / size_of::<Pair<T, S>>() {
                let both = [&cells[panel * columns + pair[0]], &cells[panel * columns + pair[1]]];
                for half in 0..2 {
                    let values = [value(both[0][half]), value(both[1][half])];
                    for c in 0..4 {
                        let weight = lines[c][panel][half];
                        for j in 0..2 {
                            tile[c][j] = T::add_product(simd, tile[c][j], weight, values[j]);
                        }
                    }
                }
            }
            *sums = tile;
        }
    }
}
