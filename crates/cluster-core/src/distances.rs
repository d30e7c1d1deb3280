//! Rows against a model's centres, without the margins that a full prediction measures.

use ndarray::{Array2, ArrayView2};

use crate::{
    Float, Input, Partition, Result,
    assign::{Centers, Targets},
    kernel::{Line, STRIP, Strip, least},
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

    /// Each row's nearest centre. Every confidence is 0, and no row is in a core.
    pub fn nearest<T: Float>(&self, x: ArrayView2<T>) -> Result<Partition> {
        let centers = self.local::<T>();
        let assigned = Targets::new(&Input::new(x), self, None)?.assign(|block, verdicts| {
            let mut tile = vec![[T::zero(); STRIP]; self.k()];
            for strip in block.strips() {
                strip.distances(&centers, &mut tile);
                for (lane, &label) in least(&tile).0[..strip.len].iter().enumerate() {
                    verdicts.set(strip.first + lane, label, 0.0, false);
                }
            }
        })?;
        Ok(assigned.numbered(&self.numbering))
    }
}

/// Writes the square roots of a strip's `tile` into its rows of a block's `table`.
pub fn write_roots<T: Float>(strip: Strip<T>, tile: &[Line<T>], table: &mut [f64]) {
    let rows = table[strip.first * tile.len()..].chunks_exact_mut(tile.len());
    for (lane, row) in rows.take(strip.len).enumerate() {
        row.iter_mut().zip(tile).for_each(|(cell, line)| *cell = line[lane].sqrt().widen());
    }
}
