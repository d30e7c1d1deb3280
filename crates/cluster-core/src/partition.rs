//! Where each row went: the one result type of hard, fuzzy and three-way methods.

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::rows::BLOCK;

/// Each row's cluster, how sure that is, and whether the row is in the core or the boundary.
///
/// A row is either in the core of its cluster, or in the boundary of its cluster and of any that
/// [`also`](Self::also) lists.
#[derive(Debug, Clone, PartialEq)]
pub struct Partition {
    pub(crate) k: usize,
    pub(crate) labels: Vec<usize>,
    pub(crate) confidence: Vec<f64>,
    pub(crate) core: Vec<bool>,
    /// For each block, row after row: pairs of a row and another cluster whose boundary holds it.
    pub(crate) also: Vec<Vec<(u16, u16)>>,
}

impl Partition {
    /// The number of clusters.
    pub fn k(&self) -> usize {
        self.k
    }

    /// Each row's cluster, from 0 to `k - 1`.
    #[inline]
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The [`labels`](Self::labels), [`confidence`](Self::confidence) and [`core`](Self::core).
    pub fn into_parts(self) -> (Vec<usize>, Vec<f64>, Vec<bool>) {
        (self.labels, self.confidence, self.core)
    }

    /// How sure each label is, from 0 to 1. Each method says how it measures this.
    #[inline]
    pub fn confidence(&self) -> &[f64] {
        &self.confidence
    }

    /// Whether each row is in the core of its cluster.
    #[inline]
    pub fn core(&self) -> &[bool] {
        &self.core
    }

    /// The clusters besides its own whose boundary holds `row`, in rising order.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn also(&self, row: usize) -> Vec<usize> {
        if self.core[row] {
            return Vec::new();
        }
        let (pairs, row) = (&self.also[row / BLOCK], (row % BLOCK) as u16);
        let pairs = pairs[pairs.partition_point(|pair| pair.0 < row)..].iter();
        let mut clusters =
            Vec::from_iter(pairs.take_while(|pair| pair.0 == row).map(|pair| pair.1.into()));
        clusters.sort_unstable();
        clusters
    }

    /// The number of rows in each cluster.
    pub fn sizes(&self) -> Vec<usize> {
        self.count(|_| true)
    }

    /// The number of rows in each cluster's core.
    pub fn core_sizes(&self) -> Vec<usize> {
        self.count(|row| self.core[row])
    }

    fn count(&self, counts: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut sizes = vec![0; self.k];
        for (row, &label) in self.labels.iter().enumerate() {
            sizes[label] += usize::from(counts(row));
        }
        sizes
    }

    /// The three-way matrix, rows by clusters: 0 for trivial, 1 for boundary, 2 for core.
    pub fn regions(&self) -> Array2<u8> {
        let mut regions = Array2::zeros((self.labels.len(), self.k));
        for (row, &label) in self.labels.iter().enumerate() {
            regions[[row, label]] = 1 + u8::from(self.core[row]);
        }
        for (block, pairs) in self.also.iter().enumerate() {
            for &(row, cluster) in pairs {
                regions[[block * BLOCK + usize::from(row), cluster.into()]] = 1;
            }
        }
        regions
    }

    /// Replaces the fit's own cluster indices by the numbers that users see.
    pub(crate) fn renumber(&mut self, numbering: &Numbering) {
        self.labels.par_chunks_mut(BLOCK).zip(&mut self.also).for_each(|(labels, pairs)| {
            labels.iter_mut().for_each(|label| *label = numbering.of(*label));
            pairs.iter_mut().for_each(|pair| pair.1 = numbering.of(pair.1.into()) as u16);
        });
    }
}

/// The number that users see for each of a fit's clusters.
///
/// A model keeps its prototypes in the order of the fit and renumbers only its answers, so that
/// numbering never changes who wins a tie.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Numbering(Vec<usize>);

impl Numbering {
    /// Keeps the order of the fit.
    pub(crate) fn unchanged(k: usize) -> Self {
        Self((0..k).collect())
    }

    /// Whether it gives each of `k` clusters a number of its own.
    pub(crate) fn numbers(&self, k: usize) -> bool {
        let mut sorted = self.0.clone();
        sorted.sort_unstable();
        sorted.into_iter().eq(0..k)
    }

    /// Numbers clusters by falling total weight, ties by first row, given those two for each.
    pub(crate) fn by_weight(totals: &[(f64, usize)]) -> Self {
        let mut order: Vec<usize> = (0..totals.len()).collect();
        order.sort_by(|&a, &b| {
            totals[b].0.total_cmp(&totals[a].0).then(totals[a].1.cmp(&totals[b].1))
        });
        let mut numbers = vec![0; totals.len()];
        for (number, cluster) in order.into_iter().enumerate() {
            numbers[cluster] = number;
        }
        Self(numbers)
    }

    /// The number of the fit's cluster `index`.
    #[inline]
    pub fn of(&self, index: usize) -> usize {
        self.0[index]
    }

    /// The numbers of the fit's clusters that pass `test`, in rising order.
    pub fn select(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        let indices = (0..self.0.len()).filter(|&index| test(index));
        let mut numbers: Vec<usize> = indices.map(|index| self.of(index)).collect();
        numbers.sort_unstable();
        numbers
    }
}
