//! Mutual information corrected for chance.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::information::surprise;
use crate::{Contingency, Result};

/// A count this much less likely than the likeliest ends a tail: the rest is lost in rounding.
const NEGLIGIBLE: f64 = 1e-17;

/// Past this variance of a cell's count, a series stands in for a sum of thousands of terms.
const SERIES_VARIANCE: f64 = 1e4;

impl Contingency {
    /// Mutual information corrected for chance: 1 for the same grouping, 0 on average for a random one.
    ///
    /// `(I − E[I]) / ((H(truth) + H(labels))/2 − E[I])`, where the mean `E` is over all shuffles of
    /// the rows. If a side is one group or all singletons, other groupings score 0.
    ///
    /// Cost: one short sum for each pair of a distinct class size and a distinct cluster size.
    /// There are fewer than `2n` such pairs.
    ///
    /// Source: Vinh, Epps and Bailey (2010), "Information theoretic measures for clusterings
    /// comparison", Journal of Machine Learning Research 11, 2837–2854.
    ///
    /// # Errors
    ///
    /// Past 2,000 × 2,000 pairs of distinct sizes, which takes more than two million rows.
    pub fn adjusted_mutual_information(&self) -> Result<f64> {
        let (variation, rows) = (self.variation_of_information(), self.rows());
        if variation == 0.0 {
            return Ok(1.0);
        }
        let shuffles_change_nothing = |groups: usize| groups == 1 || groups as u64 == rows;
        let (classes, clusters) = self.shape();
        if shuffles_change_nothing(classes) || shuffles_change_nothing(clusters) {
            return Ok(0.0);
        }
        let (classes, clusters) = (tally(&self.class_sizes), tally(&self.cluster_sizes));
        self.check_grid(classes.len(), clusters.len())?;
        let of_class_size = |&(a, repeats): &(u64, f64)| {
            let cells = clusters.iter().map(|&(b, times)| times * expected_variation(a, b, rows));
            repeats * cells.sum::<f64>()
        };
        // Collected first, so that the order of the sum does not depend on the threads.
        let parts: Vec<f64> = classes.par_iter().with_min_len(16).map(of_class_size).collect();
        // The formula equals 1 − VI / E[VI] for the variation of information, whose terms never cancel.
        Ok(1.0 - variation / (parts.iter().sum::<f64>() / rows as f64))
    }
}

/// Each distinct size, with the number of groups that have it.
fn tally(sizes: &[u64]) -> Vec<(u64, f64)> {
    let mut repeats = BTreeMap::new();
    sizes.iter().for_each(|&size| *repeats.entry(size).or_default() += 1.0);
    repeats.into_iter().collect()
}

/// `E[x ln(ab / x²)]` for the hypergeometric overlap `x` of random groups of `a` and `b` of `n` rows.
fn expected_variation(a: u64, b: u64, n: u64) -> f64 {
    let (share_a, share_b) = (a as f64 / n as f64, b as f64 / n as f64);
    let mean = share_a * b as f64;
    let variance = mean * ((n - a) as f64 / n as f64) * ((n - b) as f64 / (n - 1) as f64);
    if variance <= SERIES_VARIANCE {
        return sum_over_overlaps(a, b, n);
    }
    // Taylor's series about the mean, to the fourth moment. Its relative error is O(1 / mean³).
    let spread = variance / mean;
    let skew = (1.0 - 2.0 * share_a) * (1.0 - 2.0 * share_b);
    let at_mean = share_b * surprise(a, n) + share_a * surprise(b, n);
    at_mean - spread * (1.0 + (spread / 2.0 - skew / 3.0) / mean)
}

/// Walks down both tails from the likeliest overlap, by ratios of probabilities: no factorials.
fn sum_over_overlaps(a: u64, b: u64, n: u64) -> f64 {
    let (least, most) = (a.saturating_sub(n - b), a.min(b));
    let mode = ((u128::from(a) + 1) * (u128::from(b) + 1) / (u128::from(n) + 2)) as u64;
    let variation = |x| surprise(x, a) + surprise(x, b);
    // P(x) / P(x − 1).
    let ratio =
        |x: u64| (a - x + 1) as f64 * (b - x + 1) as f64 / (x as f64 * ((n - a) - (b - x)) as f64);
    let (mut total, mut mass) = (variation(mode), 1.0);
    let mut add_tail = |steps: &mut dyn Iterator<Item = (u64, f64)>| {
        let mut weight = 1.0;
        for (x, factor) in steps {
            weight *= factor;
            total += weight * variation(x);
            mass += weight;
            if weight < NEGLIGIBLE {
                break;
            }
        }
    };
    add_tail(&mut (mode..most).map(|x| (x + 1, ratio(x + 1))));
    add_tail(&mut (least..mode).rev().map(|x| (x, ratio(x + 1).recip())));
    total / mass
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_agrees_with_the_full_sum() {
        for (a, b, n) in [(90_000, 90_000, 180_000), (120_000, 110_000, 1_000_000)] {
            let (series, sum) = (expected_variation(a, b, n), sum_over_overlaps(a, b, n));
            assert!((series / sum - 1.0).abs() < 1e-13, "{series} against {sum}");
        }
    }
}
