//! Scores that count pairs of rows.

use crate::Contingency;

/// Every pair of rows, by which of the labellings put it in one group.
struct Pairs {
    both: f64,
    truth_only: f64,
    labels_only: f64,
    neither: f64,
}

/// The sum of `C(size, 2)`, which passes 64 bits long before the sizes do.
fn pairs_within(sizes: impl IntoIterator<Item = u64>) -> u128 {
    sizes.into_iter().map(|size| u128::from(size) * u128::from(size - 1) / 2).sum()
}

impl Contingency {
    /// The Rand index, from 0 to 1: the share of pairs of rows on which the labellings agree.
    ///
    /// `(pairs together in both + pairs apart in both) / C(n, 2)`. A single row scores 1.
    ///
    /// Source: Rand (1971), "Objective criteria for the evaluation of clustering methods",
    /// Journal of the American Statistical Association 66, 846–850.
    pub fn rand(&self) -> f64 {
        self.score_pairs(|Pairs { both, truth_only, labels_only, neither }| {
            (both + neither) / (both + neither + (truth_only + labels_only))
        })
    }

    /// The Rand index corrected for chance: 1 for the same grouping, 0 on average for a random one.
    ///
    /// `(Σ C(nᵢⱼ, 2) − AB/N) / ((A + B)/2 − AB/N)`, where `A = Σ C(aᵢ, 2)`, `B = Σ C(bⱼ, 2)` and
    /// `N = C(n, 2)`. It can fall to −0.5.
    ///
    /// Source: Hubert and Arabie (1985), "Comparing partitions", Journal of Classification 2, 193–218.
    pub fn adjusted_rand(&self) -> f64 {
        // Rearranged so that nothing cancels in the denominator, which bounds both products above it.
        self.score_pairs(|Pairs { both, truth_only, labels_only, neither }| {
            2.0 * (both * neither - truth_only * labels_only)
                / ((both + truth_only) * (truth_only + neither)
                    + (both + labels_only) * (labels_only + neither))
        })
    }

    /// The Fowlkes-Mallows index, from 0 to 1: the geometric mean of precision and recall over pairs.
    ///
    /// `Σ C(nᵢⱼ, 2) / √(Σ C(aᵢ, 2) · Σ C(bⱼ, 2))`. All singletons on one side score 0. On both sides
    /// they are the same grouping and score 1, where scikit-learn gives 0.
    ///
    /// Source: Fowlkes and Mallows (1983), "A method for comparing two hierarchical clusterings",
    /// Journal of the American Statistical Association 78, 553–569.
    pub fn fowlkes_mallows(&self) -> f64 {
        self.score_pairs(|Pairs { both, truth_only, labels_only, .. }| {
            if both == 0.0 {
                return 0.0;
            }
            both / ((both + truth_only) * (both + labels_only)).sqrt()
        })
    }

    /// Applies `formula`, except that the same grouping scores 1 even where a formula gives 0/0.
    fn score_pairs(&self, formula: impl Fn(Pairs) -> f64) -> f64 {
        let both = pairs_within(self.cells.iter().map(|cell| cell.count));
        let truth_only = pairs_within(self.class_sizes.iter().copied()) - both;
        let labels_only = pairs_within(self.cluster_sizes.iter().copied()) - both;
        if truth_only + labels_only == 0 {
            return 1.0;
        }
        formula(Pairs {
            both: both as f64,
            truth_only: truth_only as f64,
            labels_only: labels_only as f64,
            neither: (pairs_within([self.rows()]) - both - truth_only - labels_only) as f64,
        })
    }
}
