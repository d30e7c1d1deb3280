//! Scores built on entropy.

use crate::Contingency;
use crate::contingency::Cell;

impl Contingency {
    /// From 0 to 1: how nearly each cluster holds a single class.
    ///
    /// `1 − H(truth | labels) / H(truth)`, and 1 if there is one class.
    /// The source is that of [`v_measure`](Self::v_measure).
    pub fn homogeneity(&self) -> f64 {
        explained(self.truth_given_labels(), self.entropy(&self.class_sizes))
    }

    /// From 0 to 1: how nearly each class lies in a single cluster.
    ///
    /// `1 − H(labels | truth) / H(labels)`, and 1 if there is one cluster.
    /// The source is that of [`v_measure`](Self::v_measure).
    pub fn completeness(&self) -> f64 {
        explained(self.labels_given_truth(), self.entropy(&self.cluster_sizes))
    }

    /// From 0 to 1: the harmonic mean of homogeneity and completeness, `2hc / (h + c)`.
    ///
    /// Source: Rosenberg and Hirschberg (2007), "V-Measure: A conditional entropy-based external
    /// cluster evaluation measure", EMNLP-CoNLL, 410–420.
    pub fn v_measure(&self) -> f64 {
        // The same quantity, in a form that is defined at h = c = 0.
        self.normalized_mutual_information()
    }

    /// What either labelling tells about the other, in nats.
    ///
    /// `I = Σ (nᵢⱼ / n) ln(n nᵢⱼ / (aᵢ bⱼ))`.
    pub fn mutual_information(&self) -> f64 {
        ((self.summed_entropies() - self.variation_of_information()) / 2.0).max(0.0)
    }

    /// From 0 to 1: mutual information over the arithmetic mean of the two entropies.
    ///
    /// `2I / (H(truth) + H(labels))`, and 1 if both sides have one group. It equals the V-measure.
    pub fn normalized_mutual_information(&self) -> f64 {
        explained(self.variation_of_information(), self.summed_entropies())
    }

    /// `H(truth) + H(labels) − 2I`, as a sum of terms that are 0 exactly for the same grouping.
    pub(crate) fn variation_of_information(&self) -> f64 {
        self.truth_given_labels() + self.labels_given_truth()
    }

    fn truth_given_labels(&self) -> f64 {
        self.entropy_within(|cell| self.cluster_sizes[cell.cluster])
    }

    fn labels_given_truth(&self) -> f64 {
        self.entropy_within(|cell| self.class_sizes[cell.class])
    }

    fn summed_entropies(&self) -> f64 {
        self.entropy(&self.class_sizes) + self.entropy(&self.cluster_sizes)
    }

    fn entropy(&self, sizes: &[u64]) -> f64 {
        let rows = self.rows();
        sizes.iter().map(|&size| surprise(size, rows)).sum::<f64>() / rows as f64
    }

    fn entropy_within(&self, group_size: impl Fn(&Cell) -> u64) -> f64 {
        let total: f64 = self.cells.iter().map(|cell| surprise(cell.count, group_size(cell))).sum();
        total / self.rows() as f64
    }
}

/// `part · ln(whole / part)`, accurate even when the part is nearly the whole, and 0 for no part.
pub(crate) fn surprise(part: u64, whole: u64) -> f64 {
    if part == 0 { 0.0 } else { part as f64 * ((whole - part) as f64 / part as f64).ln_1p() }
}

/// The share of an entropy that is gone, given what is left of it.
fn explained(left: f64, entropy: f64) -> f64 {
    if left == 0.0 { 1.0 } else { (1.0 - left / entropy).max(0.0) }
}
