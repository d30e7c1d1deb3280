//! Scores for memberships: one row per observation, one column per cluster, each row summing to 1.

use cluster_core::{Error as DataError, Float, kernel::squared_distance};
use ndarray::{ArrayView1, ArrayView2};
use rayon::prelude::*;

use crate::{Error, Points, Result, silhouette_samples};

/// The partition coefficient `Σ u² / n`: 1 for crisp memberships, and `1/k` for even ones.
///
/// Source: Bezdek (1974), "Cluster validity with fuzzy sets".
pub fn partition_coefficient(memberships: ArrayView2<f64>) -> Result<f64> {
    mean_over_rows(memberships, |_, row| row.iter().map(|u| u * u).sum())
}

/// The partition entropy `−Σ u ln u / n`: 0 for crisp memberships, and `ln k` for even ones.
pub fn partition_entropy(memberships: ArrayView2<f64>) -> Result<f64> {
    let entropy = |row: ArrayView1<f64>| {
        row.iter().filter(|&&u| u > 0.0).fold(0.0, |sum, u| sum - u * u.ln())
    };
    mean_over_rows(memberships, |_, row| entropy(row))
}

/// The Xie-Beni index `Σ uᵢⱼᵐ ‖xᵢ − vⱼ‖² / (n min ‖v_a − v_b‖²)`. Lower is better.
///
/// The original has a `fuzziness` of 2. A distance covers its row's observed cells. The index is
/// undefined with one cluster, or if two centres coincide.
///
/// Source: Xie and Beni (1991), "A validity measure for fuzzy clustering".
pub fn xie_beni<T: Float>(
    x: ArrayView2<T>,
    memberships: ArrayView2<f64>,
    centers: ArrayView2<f64>,
    fuzziness: f64,
) -> Result<f64> {
    DataError::check_shape("rows of memberships", x.nrows(), memberships.nrows())?;
    DataError::check_shape("centres, one for each cluster", memberships.ncols(), centers.nrows())?;
    DataError::check_shape("columns in the centres", x.ncols(), centers.ncols())?;
    DataError::check_setting(fuzziness >= 1.0, "fuzziness", fuzziness, "1 or more")?;
    if let Some(((center, column), value)) =
        centers.indexed_iter().find(|(_, value)| !value.is_finite())
    {
        let value = format!("{value} in centre {center}, column {column} (counting from 0)");
        DataError::check_setting(false, "a centre's value", value, "a finite number")?;
    }
    let undefined = |reason| Error::Undefined { score: "the Xie-Beni index", reason };
    let centers: Vec<Vec<f64>> = centers.rows().into_iter().map(|center| center.to_vec()).collect();
    let compactness = mean_over_rows(memberships, |index, row| {
        let cells: Vec<f64> = x.row(index).iter().map(|cell| cell.widen()).collect();
        let power = |u: f64| if fuzziness == 2.0 { u * u } else { u.powf(fuzziness) };
        row.iter()
            .zip(&centers)
            .map(|(&u, center)| power(u) * squared_distance(&cells, center))
            .sum()
    })?;
    let pairs = (0..centers.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    match pairs.map(|(a, b)| squared_distance(&centers[a], &centers[b])).reduce(f64::min) {
        None => Err(undefined("there is only one cluster")),
        Some(0.0) => Err(undefined("two clusters have the same centre")),
        Some(separation) if compactness.is_finite() => Ok(compactness / separation),
        Some(_) => Err(undefined("a value is infinite, or the distances overflow")),
    }
}

/// The fuzzy silhouette: the silhouettes of the top memberships, [weighed](weigh_silhouettes).
///
/// Source: Campello and Hruschka (2006), "A fuzzy extension of the silhouette width criterion".
pub fn fuzzy_silhouette<'a, T: Float>(
    x: impl Into<Points<'a, T>>,
    memberships: ArrayView2<f64>,
) -> Result<f64> {
    partition_coefficient(memberships)?;
    let top = |row: ArrayView1<f64>| {
        (0..row.len()).fold(0, |top, next| if row[next] > row[top] { next } else { top })
    };
    let labels: Vec<usize> = memberships.rows().into_iter().map(top).collect();
    weigh_silhouettes(&silhouette_samples(x, &labels)?, memberships)
}

/// The mean of `silhouettes`, each weighted by its row's top membership less its second.
pub fn weigh_silhouettes(silhouettes: &[f64], memberships: ArrayView2<f64>) -> Result<f64> {
    DataError::check_shape("rows of memberships", silhouettes.len(), memberships.nrows())?;
    let lead = |row: ArrayView1<f64>| {
        let (top, second) =
            row.fold((0.0_f64, 0.0_f64), |(top, second), &u| (top.max(u), second.max(top.min(u))));
        top - second
    };
    let weighted = mean_over_rows(memberships, |index, row| lead(row) * silhouettes[index])?;
    match weighted / mean_over_rows(memberships, |_, row| lead(row))? {
        score if score.is_finite() => Ok(score),
        _ => Err(Error::Undefined {
            score: "the fuzzy silhouette",
            reason: "every row is evenly shared",
        }),
    }
}

/// Checks each row, and averages a value of it in an order that does not depend on the threads.
fn mean_over_rows(
    memberships: ArrayView2<f64>,
    value: impl Fn(usize, ArrayView1<f64>) -> f64 + Sync,
) -> Result<f64> {
    const CHUNK: usize = 4096;
    let rows = memberships.nrows();
    let checked = |index: usize| {
        let row = memberships.row(index);
        // Loose enough for memberships that were printed with three decimals.
        let sound = row.iter().all(|&u| u >= 0.0) && (row.sum() - 1.0).abs() <= 0.02;
        if sound { Ok(value(index, row)) } else { Err(Error::InvalidMemberships { row: index }) }
    };
    let chunk = |first: usize| (first..rows.min(first + CHUNK)).map(checked).sum::<Result<f64>>();
    let sums: Vec<Result<f64>> = (0..rows).into_par_iter().step_by(CHUNK).map(chunk).collect();
    let sum = sums.into_iter().sum::<Result<f64>>()?;
    if rows == 0 { Err(Error::NoRows) } else { Ok(sum / rows as f64) }
}
