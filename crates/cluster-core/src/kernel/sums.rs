//! Per-cluster sums in which every row counts toward every cluster.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::{Line, Panels, STRIP, Strip, lanes::Pair};
use crate::{Float, totals::Totals};

/// `Σᵢ wᵢc xᵢⱼ` for each cluster `c` and column `j`, over the strips of one block.
///
/// Each sum is a whole vector until the end, so adding a strip needs no horizontal step.
#[derive(Debug)]
pub struct WeightedSums<T> {
    columns: usize,
    lanes: usize,
    weights: Vec<Line<T>>,
    sums: Vec<T>,
    /// The weight of the missing cells. Empty until a strip may have one.
    absent: Vec<T>,
}

impl<T: Float> WeightedSums<T> {
    /// The sums of no rows, for strips of `rows` or of copies made from them.
    pub fn new(k: usize, rows: &Panels<T>) -> Self {
        let (columns, lanes) = (rows.columns, rows.width / 2);
        let (weights, sums) = (vec![[T::zero(); STRIP]; k], vec![T::zero(); k * columns * lanes]);
        Self { columns, lanes, weights, sums, absent: Vec::new() }
    }

    /// Adds a strip's rows. `weights` has a line for each cluster, with 0 for the padding.
    pub fn add(&mut self, strip: Strip<T>, weights: &[Line<T>]) {
        strip.panels.arch.dispatch(Add { sums: self, strip, weights });
    }

    /// Adds up the lanes.
    pub fn totals(self) -> Totals {
        let mut totals = Totals::new(self.weights.len(), self.columns);
        let add_up = |totals: &mut [f64], lanes: &[T], count: usize| {
            for (total, lanes) in totals.iter_mut().zip(lanes.chunks_exact(count)) {
                *total = lanes.iter().map(|lane| lane.widen()).sum();
            }
        };
        add_up(&mut totals.weights, self.weights.as_flattened(), STRIP);
        add_up(&mut totals.sums, &self.sums, self.lanes);
        if !self.absent.is_empty() {
            add_up(totals.absent_mut(), &self.absent, self.lanes);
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
/// last cluster or column is repeated, and its extra sums are dropped.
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
    let sums: &mut [T::Vector<S>] = cast_slice_mut(sums);
    for cluster in (0..k).step_by(4) {
        let clusters =
            [cluster, (cluster + 1).min(k - 1), (cluster + 2).min(k - 1), (cluster + 3).min(k - 1)];
        for column in (0..columns).step_by(2) {
            let pair = [column, (column + 1).min(columns - 1)];
            let mut tile = [[T::splat(simd, T::zero()); 2]; 4];
            for panel in 0..size_of::<Line<T>>() / size_of::<Pair<T, S>>() {
                let both = [cells[panel * columns + pair[0]], cells[panel * columns + pair[1]]];
                for half in 0..2 {
                    let values = [value(both[0][half]), value(both[1][half])];
                    for c in 0..4 {
                        let weight =
                            cast_slice::<T, Pair<T, S>>(&weights[clusters[c]])[panel][half];
                        for j in 0..2 {
                            tile[c][j] = T::add_product(simd, tile[c][j], weight, values[j]);
                        }
                    }
                }
            }
            for c in 0..4 {
                for j in 0..2 {
                    if cluster + c < k && column + j < columns {
                        let sum = &mut sums[(cluster + c) * columns + column + j];
                        *sum = T::plus(simd, *sum, tile[c][j]);
                    }
                }
            }
        }
    }
}
