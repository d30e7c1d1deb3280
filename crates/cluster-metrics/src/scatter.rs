//! Scores that weigh the scatter about each centre against the distances between centres.

use cluster_core::{Float, engine::RowSource, totals::Totals};
use ndarray::{Array1, ArrayView2};
use rayon::prelude::*;

use crate::{Error, Label, Result, labelled::Labelled};

/// A distance this much smaller than those beside it is only the rounding of a mean.
const ROUNDING: f64 = 1e-13;

/// The Calinski-Harabasz index `(B / (k − 1)) / (W / (n − k))`, where `B` and `W` are the sums of
/// squares between and within clusters, over the observed cells. Higher is better.
///
/// It is infinite if every row lies on its centre, and undefined with one cluster, with one row per
/// cluster, or if all rows are equal.
///
/// Cost: `O(nd)`. Source: Caliński and Harabasz (1974), "A dendrite method for cluster analysis".
pub fn calinski_harabasz<T: Float, L: Label>(x: ArrayView2<T>, labels: &[L]) -> Result<f64> {
    let score = "the Calinski-Harabasz index";
    let Scatter { totals, centers, within, .. } = Scatter::of(x, labels, score)?;
    let (n, k) = (totals.weights.iter().sum::<f64>(), totals.weights.len() as f64);
    let mut between = 0.0;
    for column in 0..x.ncols() {
        let cells =
            || (column..centers.len()).step_by(x.ncols()).filter(|&cell| !centers[cell].is_nan());
        let observed: f64 = cells().map(|cell| totals.observed(cell)).sum();
        let mean = cells().map(|cell| totals.sums[cell]).sum::<f64>() / observed;
        between +=
            cells().map(|cell| totals.observed(cell) * (centers[cell] - mean).powi(2)).sum::<f64>();
    }
    if n <= k {
        Err(Error::Undefined { score, reason: "every row is a cluster of its own" })
    } else if between + within == 0.0 {
        Err(Error::Undefined { score, reason: "all rows are equal" })
    } else if within.sqrt() <= ROUNDING * between.sqrt() {
        Ok(f64::INFINITY)
    } else {
        Ok(between / within * (n - k) / (k - 1.0))
    }
}

/// The Davies-Bouldin index: the mean over clusters `a` of `max_b (s_a + s_b) / ‖v_a − v_b‖`, where
/// `s` is the mean distance of a cluster's rows to its centre `v`. Lower is better, and 0 is best.
///
/// It is undefined with one cluster, or if two centres coincide. A distance over fewer than all
/// columns is scaled up to all of them.
///
/// Cost: `O(nd + k²d)`. Source: Davies and Bouldin (1979), "A cluster separation measure".
pub fn davies_bouldin<T: Float, L: Label>(x: ArrayView2<T>, labels: &[L]) -> Result<f64> {
    let score = "the Davies-Bouldin index";
    let Scatter { centers, radii, .. } = Scatter::of(x, labels, score)?;
    let center = |cluster: usize| &centers[cluster * x.ncols()..][..x.ncols()];
    let worst_ratio = |a: usize| {
        (0..radii.len()).filter(|&b| b != a).try_fold(0.0, |worst: f64, b| {
            let (_, apart) = partial_distance(center(a).iter().copied(), center(b));
            let spread = radii[a] + radii[b];
            (apart > ROUNDING * spread).then(|| worst.max(spread / apart))
        })
    };
    let ratios: Option<Vec<f64>> = (0..radii.len()).into_par_iter().map(worst_ratio).collect();
    let reason = "two clusters have the same centre";
    Ok(ratios.ok_or(Error::Undefined { score, reason })?.iter().sum::<f64>() / radii.len() as f64)
}

struct Scatter {
    totals: Totals,
    /// NaN where a cluster has no value in a column.
    centers: Vec<f64>,
    /// The sum of squared distances to the centres.
    within: f64,
    /// Each cluster's mean distance to its centre.
    radii: Array1<f64>,
}

impl Scatter {
    fn of<T: Float, L: Label>(x: ArrayView2<T>, labels: &[L], score: &'static str) -> Result<Self> {
        let Labelled { rows, codes, k } = Labelled::new(x, labels, score)?;
        let cluster = |row: usize| codes[row] as usize;
        let totals =
            rows.sum(|block| Totals::of(block, k, |row| Some(cluster(block.first + row))))?;
        let mut centers = vec![f64::NAN; k * x.ncols()];
        totals.move_centers(&mut centers);
        let (within, distances) = rows.sum(|block| {
            let (mut within, mut distances) = (0.0, Array1::zeros(k));
            for row in (0..block.rows()).filter(|&row| block.weight(row) > 0.0) {
                let cluster = cluster(block.first + row);
                let center = &centers[cluster * x.ncols()..][..x.ncols()];
                let (square, distance) = partial_distance(block.row(row).map(T::widen), center);
                within += square;
                distances[cluster] += distance;
            }
            (within, distances)
        })?;
        let radii = distances / Array1::from(totals.weights.clone());
        Ok(Self { totals, centers, within, radii })
    }
}

/// The sum of squares over the columns that both have, and the distance scaled up to all columns.
fn partial_distance(row: impl Iterator<Item = f64>, center: &[f64]) -> (f64, f64) {
    let squares = row.zip(center).map(|(x, v)| (x - v) * (x - v)).filter(|square| !square.is_nan());
    let (sum, shared) = squares.fold((0.0, 0), |(sum, shared), square| (sum + square, shared + 1));
    (sum, (sum * center.len() as f64 / f64::from(shared)).sqrt())
}
