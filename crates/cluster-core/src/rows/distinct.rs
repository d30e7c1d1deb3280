//! Counting distinct rows, which bounds the number of clusters.

use std::collections::HashSet;

use super::Rows;
use crate::Float;

impl<T: Float> Rows<T> {
    /// The number of distinct rows, counting no further than `limit`.
    pub fn distinct(&self, limit: usize) -> usize {
        let mut seen: HashSet<Vec<u64>> = HashSet::new();
        let mut bits = Vec::new();
        for index in 0..self.count().div_ceil(super::BLOCK) {
            // A stream that cannot be read says so on the next pass.
            let Ok(block) = self.block(index) else { return limit };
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
