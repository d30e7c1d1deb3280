//! The silhouette: how much nearer each row is to its own cluster than to the next.

use cluster_core::{
    Float,
    engine::RowSource,
    kernel::{Line, Panels, STRIP, lesser, vectorize},
    mixed::Points,
    pairwise::{Measure, Walker, map_anchors},
};

use crate::{Label, Result, labelled::Labelled};

/// The mean of [`silhouette_samples`], from −1 to 1. Higher is better.
pub fn silhouette<'a, T: Float, L: Label>(
    x: impl Into<Points<'a, T>>,
    labels: &[L],
) -> Result<f64> {
    Ok(silhouette_samples(x, labels)?.iter().sum::<f64>() / labels.len() as f64)
}

/// Each row's silhouette `(b − a) / max(a, b)`: `a` is its mean Euclidean distance to the other rows
/// of its cluster, and `b` the least such mean for another cluster.
///
/// A row alone in its cluster scores 0, and so does one with `a = b = 0`. With a single cluster the
/// score is undefined. Two rows with gaps are compared on the columns that both have, scaled up to
/// all columns; a pair with none in common is skipped. Between [mixed](cluster_core::Mixed::points)
/// rows, each mismatch adds `gamma` to the squared distance.
///
/// Cost: `O(n²d)` time and `O(nd)` memory. Source: Rousseeuw (1987), "Silhouettes".
pub fn silhouette_samples<'a, T: Float, L: Label>(
    x: impl Into<Points<'a, T>>,
    labels: &[L],
) -> Result<Vec<f64>> {
    let Labelled { rows, codes, categories, .. } =
        Labelled::new(x.into(), labels, "the silhouette")?;
    let columns = rows.columns();
    // Sorted by cluster, each cluster is one run of rows, and a row needs one running sum.
    let mut order: Vec<usize> = (0..codes.len()).collect();
    order.sort_by_key(|&row| codes[row]);
    let located = order.iter().map(|&row| rows.locate(row));
    let sorted: Vec<T> = located.flat_map(|(block, row)| block.row(row)).collect();
    let sizes: Vec<usize> = order.chunk_by(|&a, &b| codes[a] == codes[b]).map(<[_]>::len).collect();

    let gaps = rows.has_gaps();
    // This gives a mean where a sum is wanted, but the factor cancels in the ratio.
    let measure = match categories {
        _ if gaps => Measure::SharedMean(categories),
        Some(_) => Measure::SharedSum(categories),
        None => Measure::Squared,
    };
    let scores = map_anchors(&Panels::from_rows(&sorted, columns), measure, |walker| {
        let (mut own, mut other) = ([f64::NAN; STRIP], [f64::INFINITY; STRIP]);
        let mut start = 0;
        for &size in &sizes {
            let cluster = &sorted[start * columns..][..size * columns];
            let (sums, skipped) = match gaps {
                true => sum_distances::<T, true>(walker, cluster),
                false => sum_distances::<T, false>(walker, cluster),
            };
            for lane in 0..STRIP {
                let pairs = size as f64 - skipped[lane];
                if (start..start + size).contains(&(walker.strip.first + lane)) {
                    own[lane] = sums[lane] / (pairs - 1.0);
                } else {
                    other[lane] = lesser(other[lane], sums[lane] / pairs);
                }
            }
            start += size;
        }
        std::array::from_fn(|lane| {
            let score = (other[lane] - own[lane]) / other[lane].max(own[lane]);
            if score.is_nan() { 0.0 } else { score }
        })
    });
    let mut in_row_order = vec![0.0; scores.len()];
    order.into_iter().zip(scores).for_each(|(row, score)| in_row_order[row] = score);
    Ok(in_row_order)
}

/// For each anchor, the sum of its distances to `others`, and how many have none.
fn sum_distances<T: Float, const GAPS: bool>(
    walker: &mut Walker<T>,
    others: &[T],
) -> (Line<f64>, Line<f64>) {
    let (mut sums, mut skipped) = ([0.0; STRIP], [0.0; STRIP]);
    vectorize(
        #[inline(always)]
        || {
            walker.walk(
                others,
                #[inline(always)]
                |_, tile| {
                    for line in tile {
                        for lane in 0..STRIP {
                            let distance = line[lane].sqrt().widen();
                            let skip = GAPS && distance.is_nan();
                            sums[lane] += if skip { 0.0 } else { distance };
                            if GAPS {
                                skipped[lane] += if skip { 1.0 } else { 0.0 };
                            }
                        }
                    }
                },
            );
        },
    );
    (sums, skipped)
}
