//! The one walker over row-to-row distances. It holds a small tile at a time, never n × n.

use rayon::prelude::*;

use crate::{
    Float,
    kernel::{Categories, Line, Panels, STRIP, Strip},
};

/// The other rows in a tile; with a strip of anchors they fit the first-level cache.
const TILE: usize = 32;

/// How two rows are compared.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Measure {
    /// The squared Euclidean distance. The other rows must be complete.
    Squared,
    /// The sum of squared differences over the columns that both rows have; for any
    /// categories among them, of mismatches.
    SharedSum(Option<Categories>),
    /// Their mean. It is NaN for rows with no column in common.
    SharedMean(Option<Categories>),
}

impl Measure {
    /// Fills `tile` with a line for each of `others`.
    #[inline(always)]
    pub fn fill<T: Float>(self, strip: Strip<T>, others: &[T], tile: &mut [Line<T>]) {
        match self {
            Self::Squared => strip.distances(others, tile),
            Self::SharedSum(categories) => strip.shared_distances(others, categories, tile),
            Self::SharedMean(categories) => {
                let mut counts = vec![[T::zero(); STRIP]; tile.len()];
                strip.shared_distances(others, categories, tile);
                strip.shared_columns(others, &mut counts);
                let sums = tile.as_flattened_mut().iter_mut();
                sums.zip(counts.as_flattened()).for_each(|(sum, &count)| *sum /= count);
            }
        }
    }
}

/// A strip of anchor rows, ready to be measured against other rows.
pub struct Walker<'a, T> {
    /// The anchors.
    pub strip: Strip<'a, T>,
    measure: Measure,
    columns: usize,
    tile: Vec<Line<T>>,
}

impl<'a, T: Float> Walker<'a, T> {
    /// For the strip of `anchors` with this index.
    pub fn new(anchors: &'a Panels<T>, index: usize, measure: Measure) -> Self {
        let (strip, tile) = (anchors.strip(index), vec![[T::zero(); STRIP]; TILE]);
        Self { strip, measure, columns: anchors.columns(), tile }
    }

    /// Measures the anchors against `others`, which lie one after another. `visit` gets the index
    /// of a tile's first other row, and one line of distances for each row of the tile.
    #[inline(always)]
    pub fn walk(&mut self, others: &[T], mut visit: impl FnMut(usize, &[Line<T>])) {
        for (index, others) in others.chunks(TILE * self.columns).enumerate() {
            let tile = &mut self.tile[..others.len() / self.columns];
            self.measure.fill(self.strip, others, tile);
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
        work(&mut Walker::new(anchors, index, measure)).into_iter().take(anchors.strip(index).len)
    });
    results.collect()
}
