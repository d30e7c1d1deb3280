//! The plain nearest neighbours from which the rivals fill a gap. Unlike those of DI-WIFCM, they weigh
//! every column alike, and their span is not shrunk.

use anyhow::Result;
use cluster_core::{Intervals, Scaling};
use ndarray::Array2;

use crate::reproduce::{prepare::Scaled, sample::Sample};

/// As many as DI-WIFCM takes.
pub(super) const NEIGHBORS: usize = 6;

/// A missing cell, and the values that the nearest rows have in its column.
pub(super) struct Gap {
    pub(super) row: usize,
    pub(super) column: usize,
    pub(super) values: Vec<f64>,
}

impl Gap {
    pub(super) fn span(&self) -> [f64; 2] {
        [f64::min, f64::max].map(|extreme| self.values.iter().copied().fold(f64::NAN, extreme))
    }
}

/// The gaps of `x`, row by row. Rows are compared on the standardised columns that both have.
pub(super) fn gaps(x: &Array2<f64>) -> Result<Vec<Gap>> {
    let standard = Scaled::new(x, Scaling::Standard)?.x;
    let mut gaps = Vec::new();
    for (row, own) in standard.outer_iter().enumerate().filter(|(_, own)| own.sum().is_nan()) {
        let distance = |other: ndarray::ArrayView1<f64>| {
            own.iter().zip(other).map(|(a, b)| (a - b).powi(2)).collect::<Sample>().mean().abs()
        };
        // A row with no column in common is at a positive NaN, which sorts last.
        let mut others: Vec<(f64, usize)> = standard.outer_iter().map(distance).zip(0..).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        for column in (0..x.ncols()).filter(|&column| own[column].is_nan()) {
            let values =
                others.iter().map(|other| x[[other.1, column]]).filter(|value| !value.is_nan());
            gaps.push(Gap { row, column, values: values.take(NEIGHBORS).collect() });
        }
    }
    Ok(gaps)
}

/// `x` as intervals, each gap from the least to the greatest of its neighbours' values.
pub(crate) fn neighbor_spans(x: &Array2<f64>) -> Result<Intervals<f64>> {
    let (mut lower, mut upper) = (x.clone(), x.clone());
    for gap in gaps(x)? {
        [lower[[gap.row, gap.column]], upper[[gap.row, gap.column]]] = gap.span();
    }
    Ok(Intervals::new(lower.view(), upper.view())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_spans_its_six_nearest_rows() {
        let mut x = Array2::from_shape_fn((20, 2), |(row, column)| (row * (1 + 9 * column)) as f64);
        (x[[10, 1]], x[[0, 0]]) = (f64::NAN, f64::NAN);
        let spans = neighbor_spans(&x).unwrap();
        assert_eq!(spans.view().row(10).to_vec(), [10.0, 70.0, 10.0, 130.0]);
    }
}
