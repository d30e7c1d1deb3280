//! Counting distinct rows, which bounds the number of clusters.

use std::collections::HashSet;

use super::Rows;
use crate::Float;

impl<T: Float> Rows<T> {
    /// The number of distinct rows, counting no further than `limit`.
    pub fn distinct(&self, limit: usize) -> usize {
        let mut seen: HashSet<Vec<u64>> = HashSet::new();
        let mut bits = Vec::new();
        for block in &self.blocks {
            for row in (0..block.rows()).filter(|&row| block.weight(row) > 0.0) {
                bits.clear();
                bits.extend(block.row_key(row));
                if !seen.contains(&bits) {
                    seen.insert(bits.clone());
                }
                if seen.len() >= limit {
                    return limit;
                }
            }
        }
        seen.len()
    }
}
