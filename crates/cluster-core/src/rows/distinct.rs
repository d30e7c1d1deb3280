//! Counting distinct rows, which bounds the number of clusters.

use std::collections::HashSet;

use super::Rows;
use crate::{Float, Result};

impl<T: Float> Rows<T> {
    /// The number of distinct rows, counting no further than `limit`. A missing cell counts as its
    /// column's mean, as it does when starts are drawn.
    pub fn distinct(&self, limit: usize) -> Result<usize> {
        let mean = if self.has_gaps() { self.mean()? } else { Vec::new() };
        let mut seen: HashSet<Vec<u64>> = HashSet::new();
        let mut bits = Vec::new();
        for block in &self.blocks {
            for row in (0..block.rows()).filter(|&row| block.weight(row) > 0.0) {
                bits.clear();
                bits.extend(block.row(row).enumerate().map(|(column, cell)| {
                    let cell = if cell.is_nan() { mean[column] } else { cell };
                    // Adding zero turns -0 into 0.
                    (cell.widen() + 0.0).to_bits()
                }));
                if !seen.contains(&bits) {
                    seen.insert(bits.clone());
                }
                if seen.len() >= limit {
                    return Ok(limit);
                }
            }
        }
        Ok(seen.len())
    }
}
