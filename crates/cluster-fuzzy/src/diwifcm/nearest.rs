//! The nearest rows by a weighted mean of squared differences over shared columns.
//!
//! The pairwise walker rules out nearly every pair by its numerator alone, in `f32`: the denominator
//! is at most the weight of the anchor's own columns. The few that are left are measured exactly.

use cluster_core::{
    kernel::{Panels, STRIP, vectorize},
    pairwise::{Measure, map_anchors},
};
use ndarray::{Array2, ArrayView1};

/// For each of `anchors`, gives `finish` the `count` nearest of the rows `candidates` of `table`,
/// nearest first and ties by row.
pub(super) fn nearest_rows<R: Send>(
    anchors: &Array2<f64>,
    table: &Array2<f64>,
    candidates: &[usize],
    column_weights: &[f64],
    count: usize,
    finish: impl Fn(&mut dyn Iterator<Item = usize>) -> R + Sync,
) -> Vec<R> {
    let roots: Vec<f64> = column_weights.iter().map(|weight| weight.sqrt()).collect();
    let rough = |rows: &mut dyn Iterator<Item = ArrayView1<f64>>| -> Vec<f32> {
        rows.flat_map(|row| row.into_iter().zip(&roots).map(|(cell, root)| (cell * root) as f32))
            .collect()
    };
    let others = rough(&mut candidates.iter().map(|&row| table.row(row)));
    let panels = Panels::from_rows(&rough(&mut anchors.rows().into_iter()), roots.len());
    map_anchors(&panels, Measure::SharedSum(None), |walker| {
        let (first, len) = (walker.strip.first, walker.strip.len);
        let mut searches: Vec<Search> = (first..first + len)
            .map(|row| Search::new(anchors.row(row), column_weights, count))
            .collect();
        let mut limits = std::array::from_fn::<f32, STRIP, _>(|lane| {
            searches.get(lane).map_or(-1.0, Search::limit)
        });
        vectorize(
            #[inline(always)]
            || {
                walker.walk(
                    &others,
                    #[inline(always)]
                    |first, tile| {
                        for (&row, line) in candidates[first..].iter().zip(tile) {
                            if (0..STRIP)
                                .fold(false, |any, lane| any | (line[lane] <= limits[lane]))
                            {
                                for lane in 0..len {
                                    if line[lane] <= limits[lane] {
                                        searches[lane].offer(row, table.row(row));
                                        limits[lane] = searches[lane].limit();
                                    }
                                }
                            }
                        }
                    },
                );
            },
        );
        std::array::from_fn(|lane| {
            let found = searches.get(lane).map_or(&[][..], |search| &search.found);
            finish(&mut found.iter().map(|&(_, row)| row))
        })
    })
}

/// The nearest rows so far of one anchor.
struct Search<'a> {
    anchor: ArrayView1<'a, f64>,
    weights: &'a [f64],
    /// The total weight of the anchor's observed columns, and its weighted length.
    own_weight: f64,
    length: f64,
    count: usize,
    found: Vec<(f64, usize)>,
}

impl<'a> Search<'a> {
    fn new(anchor: ArrayView1<'a, f64>, weights: &'a [f64], count: usize) -> Self {
        let (squares, own_weight) = weighted_squares(anchor.iter().copied(), weights);
        Self {
            anchor,
            weights,
            own_weight,
            length: squares.sqrt(),
            count,
            found: Vec::with_capacity(count + 1),
        }
    }

    fn offer(&mut self, row: usize, cells: ArrayView1<f64>) {
        let (squares, weight) =
            weighted_squares(self.anchor.iter().zip(cells).map(|(a, b)| a - b), self.weights);
        if weight > 0.0 {
            let distance = squares / weight;
            self.found.insert(
                self.found.partition_point(|&(known, _)| known <= distance),
                (distance, row),
            );
            self.found.truncate(self.count);
        }
    }

    /// The largest rough numerator with which a row could still be among the nearest.
    fn limit(&self) -> f32 {
        match self.found.get(self.count - 1) {
            _ if self.own_weight == 0.0 => -1.0,
            None => f32::INFINITY,
            Some(&(0.0, _)) => -1.0,
            Some(&(farthest, _)) => {
                let slack = (self.weights.len() + 16) as f64 * f64::from(f32::EPSILON);
                ((farthest * self.own_weight).sqrt() * (1.0 + slack) + 1e-6 * self.length + 1e-18)
                    .powi(2) as f32
            }
        }
    }
}

/// `Σ w v²` and `Σ w` over the values that are not NaN.
fn weighted_squares(values: impl Iterator<Item = f64>, weights: &[f64]) -> (f64, f64) {
    let present = values.zip(weights).filter(|(value, _)| !value.is_nan());
    present.fold((0.0, 0.0), |(squares, total), (value, weight)| {
        (squares + weight * value * value, total + weight)
    })
}
