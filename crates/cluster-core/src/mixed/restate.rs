//! Whether clusters only restate one column.

use ndarray::{Array1, s};

use super::Profile;
use crate::{Float, Result, engine::RowSource, rows::Rows};

/// The column that by itself gives 99% of the rows their label, if no other comes near: each must
/// get at least a quarter as many rows wrong as guessing the largest cluster would.
///
/// `means` holds the numeric means of the `k` clusters in turn, in the coordinates of the rows.
pub fn single_column<T: Float>(
    rows: &Rows<T>,
    labels: &[usize],
    (k, means): (usize, &[f64]),
    profile: &Profile<T>,
) -> Result<Option<usize>> {
    let (levels, numeric) = (&profile.levels, profile.levels.numeric());
    if k < 2 || profile.spreads.iter().filter(|&&spread| spread > 0.0).count() < 2 {
        return Ok(None);
    }
    // For a number: the weight of the rows whose nearest mean, in that column, is their own.
    let (sizes, agreeing) = rows.sum(|block| {
        let (mut sizes, mut agreeing) = (Array1::<f64>::zeros(k), Array1::zeros(numeric));
        for row in 0..block.rows() {
            let label = labels[block.first + row];
            sizes[label] += block.weight(row);
            for (column, cell) in block.row(row).take(numeric).enumerate() {
                let apart =
                    |cluster: usize| (cell.widen() - means[cluster * numeric + column]).abs();
                if (0..k).all(|cluster| cluster == label || apart(label) < apart(cluster)) {
                    agreeing[column] += block.weight(row);
                }
            }
        }
        (sizes, agreeing)
    })?;
    let total = sizes.sum();
    // For a category: the weight of the rows that are in the usual cluster of their level.
    let counts = rows.sum(|block| levels.count(block, k, |row| labels[block.first + row]))?;
    let of_levels = levels.columns().map(|slots| {
        counts
            .slice(s![slots, ..])
            .rows()
            .into_iter()
            .map(|level| level.fold(0.0, |a: f64, &b| a.max(b)))
            .sum::<f64>()
    });
    let mut missed: Vec<(f64, usize)> =
        agreeing.into_iter().chain(of_levels).map(|weight| total - weight).zip(0..).collect();
    missed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let by_guessing = total - sizes.fold(0.0, |a: f64, &b| a.max(b));
    let is_alone = missed[1].0 > (0.01 * total).max(by_guessing / 4.0);
    Ok((missed[0].0 <= 0.01 * total && is_alone).then_some(missed[0].1))
}
