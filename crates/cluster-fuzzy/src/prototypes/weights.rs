//! What the labels say about each column.

use cluster_core::{
    Error, Float, Result,
    engine::RowSource,
    linalg::{Cholesky, MAX_FACTORED},
    mixed::LevelTable,
    rows::Rows,
};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::ruler::{Metric, State};

/// Slots by clusters: the weight of the rows that have each level.
pub(super) fn level_counts<T: Float>(
    rows: &Rows<T>,
    levels: &LevelTable,
    labels: &[usize],
    k: usize,
) -> Result<Array2<f64>> {
    rows.sum(|block| levels.count(block, k, |row| labels[block.first + row]))
}

/// The mutual information of a table of counts, in nats.
pub(super) fn mutual_information(counts: ArrayView2<f64>) -> f64 {
    let (of_levels, of_clusters, total) =
        (counts.sum_axis(Axis(1)), counts.sum_axis(Axis(0)), counts.sum());
    let terms = counts.indexed_iter().filter(|&(_, &count)| count > 0.0).map(
        |((level, cluster), count)| {
            count / total * ((count / of_levels[level]).ln() - (of_clusters[cluster] / total).ln())
        },
    );
    terms.sum()
}

/// `floor + (1 − floor) × score / mean score`, with scores clipped at 0. A constant column, whose
/// spread is 0, keeps weight 1 and does not count toward the mean.
pub(super) fn from_scores(scores: &[f64], spreads: &[f64], floor: f64) -> Vec<f64> {
    let varying = || {
        scores
            .iter()
            .zip(spreads)
            .filter(|&(_, &spread)| spread > 0.0)
            .map(|(score, _)| score.max(0.0))
    };
    let mean = varying().sum::<f64>() / varying().count() as f64;
    let weight = |(score, &spread): (&f64, &f64)| {
        if mean > 0.0 && spread > 0.0 { floor + (1.0 - floor) * score.max(0.0) / mean } else { 1.0 }
    };
    scores.iter().zip(spreads).map(weight).collect()
}

/// The factors of `(C + I) / 2`, where `C` is the correlation of `√φ` between the categorical
/// columns, each row against its own prototype. A missing cell counts as `φ = 0`.
pub(super) fn whitener<T: Float>(
    rows: &Rows<T>,
    labels: &[usize],
    state: &State,
    metric: &Metric,
) -> Result<Cholesky> {
    let (levels, columns) = (&metric.levels, metric.levels.categorical());
    let limit = "at most 2000 for the paper's settings";
    Error::check_setting(
        columns <= MAX_FACTORED,
        "the number of categorical columns",
        columns,
        limit,
    )?;
    let roots = levels.costs(metric.mismatch, &state.frequencies).sqrt();
    let (weight, (sums, products)) = rows.sum(|block| {
        let mut costs = Array2::zeros((block.rows(), columns));
        for (row, costs) in costs.rows_mut().into_iter().enumerate() {
            for (cost, slot) in costs.into_iter().zip(levels.slots_of(block.row(row))) {
                *cost = roots.get([slot, labels[block.first + row]]).map_or(0.0, |&root| root);
            }
        }
        let weights = Array1::from_shape_fn(block.rows(), |row| block.weight(row));
        (
            weights.sum(),
            (weights.dot(&costs), costs.t().dot(&(&costs * &weights.insert_axis(Axis(1))))),
        )
    })?;
    let covariance =
        |a: usize, b: usize| products[[a, b]] / weight - sums[a] / weight * sums[b] / weight;
    let half_way = Array2::from_shape_fn((columns, columns), |(a, b)| {
        match covariance(a, a).min(covariance(b, b)) {
            _ if a == b => 1.0,
            least if least < 1e-9 => 0.0,
            _ => covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt() / 2.0,
        }
    });
    Cholesky::new(half_way.view()).ok_or(Error::NotPositiveDefinite)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn mutual_information_runs_from_zero_to_the_entropy() {
        assert!(mutual_information(array![[1.0, 3.0], [2.0, 6.0]].view()).abs() < 1e-15);
        assert_eq!(
            mutual_information(array![[5.0, 0.0], [0.0, 5.0], [0.0, 0.0]].view()),
            2.0_f64.ln()
        );
    }

    #[test]
    fn weights_average_one_above_their_floor() {
        assert_eq!(
            from_scores(&[3.0, -1.0, 0.0, 3.0], &[1.0, 1.0, 0.0, 1.0], 0.5),
            [1.25, 0.5, 1.0, 1.25]
        );
        assert_eq!(from_scores(&[0.0, -1.0], &[1.0, 1.0], 0.0), [1.0, 1.0]);
    }
}
