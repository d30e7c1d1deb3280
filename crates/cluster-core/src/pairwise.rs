//! The one walker over row-to-row distances. It holds a small tile at a time, never n × n.

use rayon::prelude::*;

use crate::{
    Float,
    kernel::{Line, Panels, STRIP, Strip},
};

/// The other rows in a tile; with a strip of anchors they fit the first-level cache.
const TILE: usize = 32;

/// How two rows are compared.
#[derive(Debug, Clone, Copy)]
pub enum Measure {
    /// The squared Euclidean distance. The other rows must be complete.
    Squared,
    /// The sum of squared differences over the columns that both rows have.
    SharedSum,
    /// Their mean. It is NaN for rows with no column in common.
    SharedMean,
}

/// A strip of anchor rows, ready to be measured against other rows.
pub struct Walker<'a, T> {
    /// The anchors.
    pub strip: Strip<'a, T>,
    measure: Measure,
    columns: usize,
    tile: Vec<Line<T>>,
    counts: Vec<Line<T>>,
}

impl<T: Float> Walker<'_, T> {
    /// Measures the anchors against `others`, which lie one after another. `visit` gets the index
    /// of a tile's first other row, and one line of distances for each row of the tile.
    #[inline(always)]
    pub fn walk(&mut self, others: &[T], mut visit: impl FnMut(usize, &[Line<T>])) {
        for (index, others) in others.chunks(TILE * self.columns).enumerate() {
            let tile = &mut self.tile[..others.len() / self.columns];
            match self.measure {
                Measure::Squared => self.strip.distances(others, tile),
                Measure::SharedSum => self.strip.shared_distances(others, tile),
                Measure::SharedMean => {
                    self.counts.resize(tile.len(), [T::zero(); STRIP]);
                    self.strip.shared_distances(others, tile);
                    self.strip.shared_columns(others, &mut self.counts);
                    let sums = tile.as_flattened_mut().iter_mut();
                    sums.zip(self.counts.as_flattened()).for_each(|(sum, &count)| *sum /= count);
                }
            }
            visit(index * TILE, tile);
        }
    }
}

/// Gives each strip of `anchors` to `work`, in parallel. It returns one result for each lane, and
/// those of the real rows come back in order. Cost: `O(anchors × others × columns)`.
pub fn map_anchors<T: Float, R: Send>(
    anchors: &Panels<T>,
    measure: Measure,
    work: impl Fn(&mut Walker<T>) -> Line<R> + Sync,
) -> Vec<R> {
    let strips = (0..anchors.strips().len()).into_par_iter();
    let results = strips.flat_map_iter(|index| {
        let (strip, tile) = (anchors.strip(index), vec![[T::zero(); STRIP]; TILE]);
        let mut walker =
            Walker { strip, measure, columns: anchors.columns(), tile, counts: Vec::new() };
        work(&mut walker).into_iter().take(strip.len)
    });
    results.collect()
}
