//! Scores that weigh the scatter about each centre against the distances between centres.

use cluster_core::{
    Float,
    engine::RowSource,
    kernel::Categories,
    mixed::{LevelTable, Mismatch, Points},
    totals::Totals,
};
use ndarray::{Array1, Array2, Axis};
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
pub fn calinski_harabasz<'a, T: Float, L: Label>(
    x: impl Into<Points<'a, T>>,
    labels: &[L],
) -> Result<f64> {
    let score = "the Calinski-Harabasz index";
    let Scatter { sizes, centers, observed, within, .. } = Scatter::of(x.into(), labels, score)?;
    let (n, k) = (sizes.sum(), sizes.len() as f64);
    let centers = centers.mapv(|cell| if cell.is_nan() { 0.0 } else { cell });
    let mean = (&centers * &observed).sum_axis(Axis(0)) / observed.sum_axis(Axis(0));
    let between = ((centers - mean).pow2() * observed).sum();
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
pub fn davies_bouldin<'a, T: Float, L: Label>(
    x: impl Into<Points<'a, T>>,
    labels: &[L],
) -> Result<f64> {
    let score = "the Davies-Bouldin index";
    let Scatter { centers, shares, radii, .. } = Scatter::of(x.into(), labels, score)?;
    let worst_ratio = |a: usize| {
        (0..radii.len()).filter(|&b| b != a).try_fold(0.0, |worst: f64, b| {
            let squares =
                centers.row(a).into_iter().zip(centers.row(b)).map(|(a, b)| (a - b) * (a - b));
            let (_, apart) = partial_distance(squares.zip(shares.iter().copied()));
            let spread = radii[a] + radii[b];
            match apart > ROUNDING * spread {
                true => Ok(worst.max(spread / apart)),
                false if (apart + spread).is_nan() => {
                    Err("two clusters have no observed column in common")
                }
                false => Err("two clusters have the same centre"),
            }
        })
    };
    let ratios: Vec<_> = (0..radii.len()).into_par_iter().map(worst_ratio).collect();
    let sum = ratios.into_iter().sum::<std::result::Result<f64, _>>();
    Ok(sum.map_err(|reason| Error::Undefined { score, reason })? / radii.len() as f64)
}

/// Clusters as points. A categorical column becomes the frequencies of its levels times `√(γ / 2)`,
/// which puts two different levels `γ` apart in squared distance.
struct Scatter {
    sizes: Array1<f64>,
    /// Clusters by coordinates; NaN where a cluster has no value in a column.
    centers: Array2<f64>,
    /// The rows behind each of those.
    observed: Array2<f64>,
    /// Each coordinate's share of its column.
    shares: Vec<f64>,
    /// The sum of squared distances to the centres.
    within: f64,
    /// Each cluster's mean distance to its centre.
    radii: Array1<f64>,
}

impl Scatter {
    fn of<T: Float, L: Label>(x: Points<T>, labels: &[L], score: &'static str) -> Result<Self> {
        let Labelled { rows, codes, k, categories } = Labelled::new(x, labels, score)?;
        let columns = rows.columns();
        let Categories { first: numeric, gamma } =
            categories.unwrap_or(Categories { first: columns, gamma: 0.0 });
        let levels = LevelTable::of(&rows, numeric)?;
        let (totals, counts) = rows.sum(|block| {
            let cluster = |row: usize| codes[block.first + row] as usize;
            (Totals::of(block, k, |row| Some(cluster(row))), levels.count(block, k, cluster))
        })?;
        let mut means = vec![f64::NAN; k * columns];
        totals.move_centers(&mut means);
        let mut frequencies = counts.mapv(|_| f64::NAN);
        levels.normalize(&counts, &mut frequencies);
        let costs = levels.costs(Mismatch::Frequency, &frequencies) * gamma;

        let (within, distances) = rows.sum(|block| {
            let (mut within, mut distances) = (0.0, Array1::zeros(k));
            for row in (0..block.rows()).filter(|&row| block.weight(row) > 0.0) {
                let cluster = codes[block.first + row] as usize;
                let numbers = block
                    .row(row)
                    .zip(&means[cluster * columns..][..numeric])
                    .map(|(x, v)| (x.widen() - v).powi(2));
                let mismatches = levels
                    .slots_of(block.row(row))
                    .map(|slot| costs.get([slot, cluster]).map_or(f64::NAN, |&cost| cost));
                let (square, distance) =
                    partial_distance(numbers.chain(mismatches).map(|square| (square, 1.0)));
                within += square;
                distances[cluster] += distance;
            }
            (within, distances)
        })?;

        // For each coordinate: its column, and that column's number of coordinates.
        let of_levels = (numeric..)
            .zip(levels.columns())
            .flat_map(|(column, slots)| std::iter::repeat_n((column, slots.len()), slots.len()));
        let coordinates: Vec<(usize, usize)> =
            (0..numeric).map(|column| (column, 1)).chain(of_levels).collect();
        let shape = (k, coordinates.len());
        let centers =
            Array2::from_shape_fn(shape, |(cluster, index)| match index.checked_sub(numeric) {
                None => means[cluster * columns + index],
                Some(slot) => frequencies[[slot, cluster]] * (gamma / 2.0).sqrt(),
            });
        let observed = Array2::from_shape_fn(shape, |(cluster, index)| {
            totals.observed(cluster * columns + coordinates[index].0)
        });
        let shares = coordinates.iter().map(|&(_, count)| 1.0 / count as f64).collect();
        let sizes = Array1::from(totals.weights);
        Ok(Self { radii: distances / &sizes, sizes, centers, observed, shares, within })
    }
}

/// From squares, NaN where missing, and each one's share of a column: their sum, and the distance
/// scaled up to all columns.
fn partial_distance(squares: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    let (sum, shared, all) =
        squares.fold((0.0, 0.0, 0.0), |(sum, shared, all), (square, share)| {
            match square.is_nan() {
                true => (sum, shared, all + share),
                false => (sum + square, shared + share, all + share),
            }
        });
    (sum, (sum * all / shared).sqrt())
}
