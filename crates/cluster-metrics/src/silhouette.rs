//! The silhouette: how much nearer each row is to its own cluster than to the next.

use std::ops::Range;

use cluster_core::{
    Float,
    engine::RowSource,
    kernel::{Line, Panels, STRIP, lesser, sum_line, vectorize},
    mixed::Points,
    pairwise::{Measure, Walker},
};
use rayon::prelude::*;

use crate::{Label, Result, labelled::Labelled};

/// The mean of [`silhouette_samples`], from −1 to 1. Higher is better.
///
/// ```
/// use cluster_metrics::{ndarray::array, silhouette};
///
/// // Each row is 3 from its partner, and 4 and 5 from the other two.
/// let x = array![[0.0, 0.0], [0.0, 3.0], [4.0, 0.0], [4.0, 3.0]];
/// assert!((silhouette(x.view(), &["left", "left", "right", "right"])? - 1.0 / 3.0).abs() < 1e-12);
/// # Ok::<(), cluster_metrics::Error>(())
/// ```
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
/// Cost: `O(n²d)` time, and `O(nd)` memory plus `O(n)` for each thread. Source: Rousseeuw (1987), "Silhouettes".
pub fn silhouette_samples<'a, T: Float, L: Label>(
    x: impl Into<Points<'a, T>>,
    labels: &[L],
) -> Result<Vec<f64>> {
    let Labelled { rows, codes, k, categories } =
        Labelled::new(x.into(), labels, "the silhouette")?;
    let columns = rows.columns();
    // Sorted by cluster, each cluster is one run of rows, and a row needs one running sum.
    let mut sizes = vec![0; k];
    codes.iter().for_each(|&code| sizes[code as usize] += 1);
    let mut order: Vec<usize> = (0..codes.len()).collect();
    order.sort_by_key(|&row| (sizes[codes[row] as usize] < LARGE, codes[row]));
    let located = order.iter().map(|&row| rows.locate(row));
    let sorted: Vec<T> = located.flat_map(|(block, row)| block.row(row)).collect();
    let mut end = 0;
    let runs = order.chunk_by(|&a, &b| codes[a] == codes[b]);
    let clusters = Vec::from_iter(runs.map(|run| {
        end += run.len();
        end - run.len()..end
    }));

    let gaps = rows.has_gaps();
    // This gives a mean where a sum is wanted, but the factor cancels in the ratio.
    let measure = match categories {
        _ if gaps => Measure::SharedMean(categories),
        Some(_) => Measure::SharedSum(categories),
        None => Measure::Squared,
    };
    let walk = Walk { sorted: &sorted, columns, measure, gaps };
    let mut found = vec![Found { own: Sum::default(), other: f64::INFINITY }; codes.len()];
    let large = clusters.partition_point(|cluster| cluster.len() >= LARGE);
    (0..large).for_each(|index| walk.measure(&clusters[index..], true, &mut found));
    if large < clusters.len() {
        walk.measure(&clusters[large..], false, &mut found);
    }

    let mut scores = vec![0.0; codes.len()];
    for (row, Found { own, other }) in order.into_iter().zip(found) {
        let own = own.mean(sizes[codes[row] as usize] - 1);
        let score = (other - own) / other.max(own);
        scores[row] = if score.is_nan() { 0.0 } else { score };
    }
    Ok(scores)
}

/// The rows from which a cluster fills enough strips to be measured by itself.
const LARGE: usize = 4 * STRIP;

/// One row's distances to some others, and how many of those share no column with it.
#[derive(Clone, Copy, Default)]
struct Sum {
    distances: f64,
    skipped: f64,
}

impl Sum {
    fn add(&mut self, other: Self) {
        self.distances += other.distances;
        self.skipped += other.skipped;
    }

    fn mean(self, rows: usize) -> f64 {
        self.distances / (rows as f64 - self.skipped)
    }
}

/// What is known of one row: the sum within its cluster, and the least mean for another.
#[derive(Clone, Copy)]
struct Found {
    own: Sum,
    other: f64,
}

struct Walk<'a, T> {
    sorted: &'a [T],
    columns: usize,
    measure: Measure,
    gaps: bool,
}

impl<T: Float> Walk<'_, T> {
    /// Measures the rows of `clusters`, which are the last ones, against each other.
    ///
    /// With `mirror`, only the first cluster is measured, against the rows from each of its strips on.
    /// Every distance then counts for both of its rows, which halves the work.
    fn measure(&self, clusters: &[Range<usize>], mirror: bool, found: &mut [Found]) {
        let (start, all) = (clusters[0].start, found.len());
        let end = if mirror { clusters[0].end } else { all };
        let anchors = Panels::from_rows(self.rows(start..end), self.columns);
        let of_strip = |index: usize| {
            let mut walker = Walker::new(&anchors, index, self.measure);
            let first = start + walker.strip.first;
            let mut own = [Found { own: Sum::default(), other: f64::INFINITY }; STRIP];
            let mut mirrored = Vec::with_capacity(if mirror { all - first } else { 0 });
            for cluster in clusters {
                let others =
                    self.rows(cluster.start.max(if mirror { first } else { 0 })..cluster.end);
                let mirrored = mirror.then_some(&mut mirrored);
                let sums = match self.gaps {
                    true => sum_distances::<T, true>(&mut walker, others, mirrored),
                    false => sum_distances::<T, false>(&mut walker, others, mirrored),
                };
                for (row, (own, sum)) in (first..).zip(own.iter_mut().zip(sums)) {
                    if cluster.contains(&row.min(end - 1)) {
                        own.own = sum;
                    } else {
                        own.other = lesser(own.other, sum.mean(cluster.len()));
                    }
                }
            }
            (first..first + walker.strip.len, own, mirrored)
        };
        // A few strips at a time, to bound the memory. They are added in order however many those are.
        let (strips, wave) = (anchors.strips().len(), 8 * rayon::current_num_threads());
        let mut later = vec![Sum::default(); all - start];
        for first in (0..strips).step_by(wave) {
            let done: Vec<_> =
                (first..strips.min(first + wave)).into_par_iter().map(of_strip).collect();
            for (rows, own, mirrored) in done {
                for (found, own) in found[rows.clone()].iter_mut().zip(own) {
                    *found = Found { other: lesser(found.other, own.other), ..own };
                }
                let beyond = mirrored.into_iter().skip(rows.len());
                later[rows.end - start..]
                    .iter_mut()
                    .zip(beyond)
                    .for_each(|(sum, more)| sum.add(more));
            }
        }
        for (row, (found, sum)) in (start..).zip(found[start..].iter_mut().zip(later)) {
            if row < end {
                found.own.add(sum);
            } else {
                found.other = lesser(found.other, sum.mean(end - start));
            }
        }
    }

    fn rows(&self, rows: Range<usize>) -> &[T] {
        &self.sorted[rows.start * self.columns..rows.end * self.columns]
    }
}

/// Each anchor's sum over `others`. `mirrored` gets each other row's sum over the anchors.
fn sum_distances<T: Float, const GAPS: bool>(
    walker: &mut Walker<T>,
    others: &[T],
    mut mirrored: Option<&mut Vec<Sum>>,
) -> Line<Sum> {
    let (mut sums, mut skipped, anchors) = ([0.0; STRIP], [0.0; STRIP], walker.strip.len);
    vectorize(
        #[inline(always)]
        || {
            walker.walk(
                others,
                #[inline(always)]
                |_, tile| {
                    for line in tile {
                        let (mut distances, mut skips) = ([0.0; STRIP], [0.0; STRIP]);
                        for lane in 0..STRIP {
                            let distance = line[lane].sqrt().widen();
                            let skip = GAPS && distance.is_nan();
                            distances[lane] = if skip | (lane >= anchors) { 0.0 } else { distance };
                            sums[lane] += distances[lane];
                            if GAPS {
                                skips[lane] = if skip & (lane < anchors) { 1.0 } else { 0.0 };
                                skipped[lane] += skips[lane];
                            }
                        }
                        if let Some(mirrored) = &mut mirrored {
                            let skipped = if GAPS { sum_line(&skips) } else { 0.0 };
                            mirrored.push(Sum { distances: sum_line(&distances), skipped });
                        }
                    }
                },
            );
        },
    );
    std::array::from_fn(|lane| Sum { distances: sums[lane], skipped: skipped[lane] })
}
