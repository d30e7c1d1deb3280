//! The second stage: a weight for each row from the density around it.

use cluster_core::{
    Float, Input, Result, Scaler, Scaling,
    kernel::{Panels, STRIP, vectorize},
    pairwise::{Measure, map_anchors},
};
use ndarray::Array1;

use super::sample;

/// The rows that are packed at a time, which bounds the memory.
const CHUNK: usize = 1 << 16;

/// The square root of the number of rows within a radius of each row, itself included, scaled to a
/// mean of 1. The radius is half the norm of the columns' standard deviations.
///
/// The count itself would let the densest cluster pull every centre toward it.
///
/// Rows count by their weight, and a row of weight 0 gets 0. Rows with gaps are compared on the
/// columns that both have. Above 20,000 rows, counts are estimated from a sample drawn with `seed`.
///
/// ```
/// use cluster_fuzzy::{density_weights, ndarray::array};
///
/// let weights = density_weights(&array![[0.0], [0.1], [0.2], [0.3], [9.0]], 0)?;
/// assert!((weights[0] / weights[4] - 2.0).abs() < 1e-12);
/// # Ok::<(), cluster_fuzzy::Error>(())
/// ```
pub fn density_weights<'a, T: Float>(
    input: impl Into<Input<'a, T>>,
    seed: u64,
) -> Result<Array1<f64>> {
    let input = input.into();
    let (x, scaler) = (input.values, Scaler::fit(Scaling::Standard, input)?);
    let counted: Vec<usize> = (0..x.nrows()).filter(|&row| input.weight(row) > 0.0).collect();
    let heaviest = counted.iter().map(|&row| input.weight(row)).fold(0.0, f64::max);
    let weight = |row: usize| input.weight(row) / heaviest;
    // The scaler gives a constant column a spread of 1, which must not widen the radius.
    let varies = |column: usize| {
        let mut cells = counted.iter().map(|&row| x[[row, column]]).filter(|cell| !cell.is_nan());
        cells.next().is_some_and(|first| cells.any(|cell| cell != first))
    };
    let spreads = scaler.columns().iter().enumerate().filter(|&(column, _)| varies(column));
    let radius = spreads.fold(0.0, |norm: f64, (_, scale)| norm.hypot(scale.spread)) / 2.0;
    if radius == 0.0 {
        return Ok(Array1::from_shape_fn(x.nrows(), |row| f64::from(input.weight(row) > 0.0)));
    }

    // In units of the radius, f32 has range and digits to spare.
    let rough = |rows: &[usize]| -> Vec<f32> {
        let cells = rows.iter().flat_map(|&row| x.row(row).into_iter().zip(scaler.columns()));
        cells.map(|(cell, scale)| ((cell.widen() - scale.center) / radius) as f32).collect()
    };
    let drawn = sample(counted.clone(), seed);
    let others = rough(&drawn);
    let their_weights: Vec<f32> = drawn.iter().map(|&row| weight(row) as f32).collect();
    let (measure, limit) = match x.iter().any(|cell| cell.is_nan()) {
        true => (Measure::SharedMean(None), 1.0 / x.ncols() as f32),
        false => (Measure::Squared, 1.0),
    };
    let rows_per_drawn = counted.len() as f64 / drawn.len() as f64;
    let mut density = Array1::zeros(x.nrows());
    for rows in counted.chunks(CHUNK) {
        input.observer.check()?;
        let near = weight_within(
            &Panels::from_rows(&rough(rows), x.ncols()),
            &others,
            &their_weights,
            measure,
            limit,
        );
        for (&row, near) in rows.iter().zip(near) {
            let own = if drawn.binary_search(&row).is_ok() { weight(row) } else { 0.0 };
            density[row] = (weight(row) + (f64::from(near) - own).max(0.0) * rows_per_drawn).sqrt();
        }
    }
    let total =
        |of: &dyn Fn(usize) -> f64| counted.iter().map(|&row| weight(row) * of(row)).sum::<f64>();
    let mean = total(&|row| density[row]) / total(&|_| 1.0);
    Ok(density / mean)
}

/// For each anchor, the total weight of the `others` that are at most `limit` away.
fn weight_within(
    anchors: &Panels<f32>,
    others: &[f32],
    weights: &[f32],
    measure: Measure,
    limit: f32,
) -> Vec<f32> {
    map_anchors(anchors, measure, |walker| {
        let mut near = [0.0; STRIP];
        vectorize(
            #[inline(always)]
            || {
                walker.walk(
                    others,
                    #[inline(always)]
                    |first, tile| {
                        for (line, weight) in tile.iter().zip(&weights[first..]) {
                            for lane in 0..STRIP {
                                near[lane] += if line[lane] <= limit { *weight } else { 0.0 };
                            }
                        }
                    },
                );
            },
        );
        near
    })
}
