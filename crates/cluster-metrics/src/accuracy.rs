//! Scores that give each cluster a class and count the rows that it gets right.

use ndarray::Array2;

use crate::{Contingency, Matching, Result};

impl Contingency {
    /// The share of rows that are in their cluster's commonest class, `Σⱼ maxᵢ nᵢⱼ / n`.
    ///
    /// Clusters may share a class, so splitting one never lowers it: all singletons score 1.
    pub fn purity(&self) -> f64 {
        let mut commonest = vec![0; self.cluster_sizes.len()];
        for cell in &self.cells {
            commonest[cell.cluster] = cell.count.max(commonest[cell.cluster]);
        }
        commonest.iter().sum::<u64>() as f64 / self.rows() as f64
    }

    /// The share of rows that are right under the best one-to-one matching of clusters to classes.
    ///
    /// Rows of a class or a cluster left without a partner are wrong. The cost is that of
    /// [`Matching::Optimal`].
    ///
    /// # Errors
    ///
    /// If classes × clusters passes 2,000 × 2,000.
    pub fn accuracy(&self) -> Result<f64> {
        self.accuracy_with(Matching::Optimal)
    }

    /// [`accuracy`](Self::accuracy) under a chosen matching, with the same limit.
    pub fn accuracy_with(&self, matching: Matching) -> Result<f64> {
        Ok(self.matched_rows(matching)? as f64 / self.rows() as f64)
    }

    /// The number of rows that [`accuracy`](Self::accuracy) counts as wrong, with the same limit.
    pub fn misclassified(&self) -> Result<u64> {
        Ok(self.rows() - self.matched_rows(Matching::Optimal)?)
    }

    fn matched_rows(&self, matching: Matching) -> Result<u64> {
        let (classes, clusters) = self.shape();
        self.check_grid(classes, clusters)?;
        let mut overlap = Array2::zeros((classes, clusters));
        for cell in &self.cells {
            overlap[(cell.class, cell.cluster)] = cell.count as f64;
        }
        let partners = matching.assign(overlap.view())?;
        let matched = self.cells.iter().filter(|cell| partners[cell.class] == Some(cell.cluster));
        Ok(matched.map(|cell| cell.count).sum())
    }
}
