//! Rows against a model's centres, without the margins that a full prediction measures.

use ndarray::{Array2, ArrayView2};

use crate::{
    Float, Input, Result,
    assign::{Centers, Targets},
    kernel::{Line, Probe, STRIP, Screen, Strip},
    rows::BLOCK,
};

impl Centers {
    /// Rows by clusters: the Euclidean distance over each row's observed columns.
    pub fn distances<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        let centers = self.local::<T>();
        Targets::new(&Input::new(x), self, None)?.tabulate(|block, table| {
            let mut tile = vec![[T::zero(); STRIP]; self.k()];
            for strip in block.strips() {
                strip.distances(&centers, &mut tile);
                write_roots(strip, &tile, table);
            }
        })
    }

    /// The number of each row's nearest centre.
    pub fn nearest<T: Float>(&self, x: ArrayView2<T>) -> Result<Vec<usize>> {
        let probe = Probe::new(&self.local::<T>(), self.origin().len(), false);
        // With fewer centres, one pass does not repay the rounding of the rows.
        let may_screen = probe.is_rounded() && self.k() * size_of::<T>() >= 256;
        // Few enough rows to stay in the cache, but with a screen enough for its close calls to fill a panel.
        let cached = (1 << 17) / (self.origin().len() * size_of::<T>());
        let rows =
            cached.next_multiple_of(STRIP).clamp(if may_screen { 512 } else { STRIP }, BLOCK);
        Targets::new(&Input::new(x), self, None)?.label(rows, |block| {
            match may_screen.then(|| Screen::new(block, &probe)).flatten() {
                Some(screen) => screen.nearest_of(block, None, &probe).labels,
                None => block.nearest(probe.centers()).labels,
            }
        })
    }
}

/// Writes the square roots of a strip's `tile` into its rows of a block's `table`.
pub fn write_roots<T: Float>(strip: Strip<T>, tile: &[Line<T>], table: &mut [f64]) {
    let rows = table[strip.first * tile.len()..].chunks_exact_mut(tile.len());
    for (lane, row) in rows.take(strip.len).enumerate() {
        row.iter_mut().zip(tile).for_each(|(cell, line)| *cell = line[lane].sqrt().widen());
    }
}
