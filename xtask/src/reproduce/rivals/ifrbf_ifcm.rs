//! IFRBF-IFCM: RBF networks estimate the gaps, and their errors give the estimates a width.

use anyhow::{Context, Result};
use cluster_core::{Intervals, Scaling, linalg::Cholesky};
use cluster_kmeans::KMeans;
use ndarray::{Array1, Array2, Axis};

use super::{FuzzyFit, ifcm_from};
use crate::reproduce::prepare::{Scaled, mean_filled};

/// The hidden units of the first network, and of the one that is fed its residual.
const UNITS: [usize; 2] = [8, 16];
const RIDGE: f64 = 1e-3;

/// IFCM on intervals of each gap's estimate, plus or minus its column's mean absolute residual.
pub(crate) fn ifrbf_ifcm(x: &Array2<f64>, start: &Array2<f64>, seed: u64) -> FuzzyFit {
    Ok(ifcm_from(start).fit(&intervals(x, &UNITS, seed)?)?)
}

/// Each column is learned from the others, standardised and with their own gaps at the mean. Each
/// network of `units` learns what those before it left over.
fn intervals(x: &Array2<f64>, units: &[usize], seed: u64) -> Result<Intervals<f64>> {
    let standard = mean_filled(&Scaled::new(x, Scaling::Standard)?.x)?;
    let (mut lower, mut upper) = (x.clone(), x.clone());
    for (column, target) in x.columns().into_iter().enumerate() {
        let (missing, known): (Vec<usize>, Vec<usize>) =
            (0..x.nrows()).partition(|&row| target[row].is_nan());
        if missing.is_empty() {
            continue;
        }
        let mut inputs = standard.clone();
        inputs.remove_index(Axis(1), column);
        let mut estimate = Array1::zeros(x.nrows());
        let residual = |estimate: &Array1<f64>| (&target - estimate).select(Axis(0), &known);
        for &units in units {
            estimate += &network(&inputs, &known, &residual(&estimate), units, seed)?;
        }
        let reach = residual(&estimate).abs().sum() / known.len() as f64;
        for row in missing {
            (lower[[row, column]], upper[[row, column]]) =
                (estimate[row] - reach, estimate[row] + reach);
        }
    }
    Ok(Intervals::new(lower.view(), upper.view())?)
}

/// The output on every row of a network trained on the rows `known`. Its Gaussian units sit on k-means
/// centres, twice as wide as the clusters' radius, and the output layer is a ridge regression.
fn network(
    inputs: &Array2<f64>,
    known: &[usize],
    target: &Array1<f64>,
    units: usize,
    seed: u64,
) -> Result<Array1<f64>> {
    let fit = KMeans::new(units).n_init(1).seed(seed).fit(&inputs.select(Axis(0), known))?;
    let (centers, variance) =
        (fit.model.centers(), 4.0 * fit.report.objective / known.len() as f64);
    let hidden =
        Array2::from_shape_fn((inputs.nrows(), units + 1), |(row, unit)| match unit == units {
            true => 1.0,
            false => {
                (-(&inputs.row(row) - &centers.row(unit)).pow2().sum() / (2.0 * variance)).exp()
            }
        });
    let seen = hidden.select(Axis(0), known);
    let normal = seen.t().dot(&seen) + Array2::<f64>::eye(units + 1) * RIDGE;
    let root = Cholesky::new(normal.view()).context("an RBF network's rows are all alike")?.inverse;
    Ok(hidden.dot(&root.t().dot(&root.dot(&seen.t().dot(target)))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feedback_narrows_the_interval_about_a_curve() {
        let curve = |row: usize| (row as f64 / 12.0).sin();
        let x = Array2::from_shape_fn((400, 2), |(row, column)| match column {
            0 => row as f64,
            _ if row % 20 == 10 => f64::NAN,
            _ => curve(row),
        });
        let error_and_reach = |units: &[usize]| {
            let ends = intervals(&x, units, 0).unwrap();
            let (lower, upper) = (ends.lower(), ends.upper());
            let error = |row: usize| (lower[[row, 1]].midpoint(upper[[row, 1]]) - curve(row)).abs();
            (
                (10..400).step_by(20).map(error).sum::<f64>() / 20.0,
                (upper[[10, 1]] - lower[[10, 1]]) / 2.0,
            )
        };
        // Eight units cannot follow five waves.
        let (alone, fed_back) = (error_and_reach(&UNITS[..1]), error_and_reach(&UNITS));
        assert!(fed_back.0 < alone.0 / 3.0 && fed_back.1 < alone.1 / 3.0, "{alone:?} {fed_back:?}");
        assert!((0.5..2.0).contains(&(fed_back.1 / fed_back.0)), "the reach is the typical error");
    }
}
