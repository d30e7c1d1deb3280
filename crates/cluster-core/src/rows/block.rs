//! The unit of work: a fixed number of packed rows with their weights.

use std::ops::Deref;

use ndarray::ArrayView2;

use crate::{
    Error, Float, Result,
    kernel::{Line, Panels, STRIP, Strip},
};

/// The rows in a full block. It is fixed, so that sums do not depend on the number of threads.
pub const BLOCK: usize = 2048;

/// Up to [`BLOCK`] consecutive rows. It dereferences to its [`Panels`].
#[derive(Debug, Clone)]
pub struct Block<T> {
    panels: Panels<T>,
    /// `None` if every weight is 1. A row with no value at all has weight 0.
    weights: Option<Vec<f64>>,
    /// The rows that have no value at all.
    pub(crate) empty_rows: usize,
    /// The largest absolute cell, if the block was [packed](Self::pack) from a caller's rows.
    pub(crate) spread: f64,
    /// The index of its first row within its source.
    pub first: usize,
}

/// The largest centred cell whose squared distances, summed over a table, stay finite.
pub(super) fn largest_cell<T: Float>(columns: usize) -> f64 {
    // Sums in `T` span at most a block. Those in `f64` span every row, and are squared once more.
    let block_sum = (T::max_value().widen() / (16 * BLOCK * columns) as f64).sqrt();
    block_sum.min(1e135)
}

impl<T: Float> Block<T> {
    /// A block of rows that are already centred and checked.
    pub fn new(panels: Panels<T>, mut weights: Option<Vec<f64>>, first: usize) -> Self {
        let mut empty_rows = 0;
        if panels.has_gaps() {
            for row in (0..panels.rows()).filter(|&row| panels.row(row).all(T::is_nan)) {
                weights.get_or_insert_with(|| vec![1.0; panels.rows()])[row] = 0.0;
                empty_rows += 1;
            }
        }
        Self { panels, weights, empty_rows, spread: 0.0, first }
    }

    /// Centres and checks `x`. `source_row` turns an index
    /// counted from `first` into the row that an error should name.
    pub(crate) fn pack(
        x: ArrayView2<T>,
        origin: &[f64],
        weights: Option<Vec<f64>>,
        first: usize,
        source_row: impl Fn(usize) -> usize,
    ) -> Result<Self> {
        let (panels, largest) = Panels::pack(x, origin);
        let (spread, limit) = (largest.widen(), largest_cell::<T>(x.ncols()));
        if spread > limit {
            for row in 0..panels.rows() {
                if let Some(column) = panels.row(row).position(|cell| cell.abs().widen() > limit) {
                    let (infinite, row) = (x[[row, column]].is_infinite(), source_row(first + row));
                    return Err(match infinite {
                        true => Error::Infinite { row, column },
                        false => Error::Overflow { row, column },
                    });
                }
            }
        }
        Ok(Self { spread, ..Self::new(panels, weights, first) })
    }

    /// A copy that has only these columns, at least one.
    pub fn select(&self, columns: &[usize]) -> Self {
        Self::new(self.panels.select(columns), self.weights.clone(), self.first)
    }

    /// The cells of a row as bits that are equal when the cells are, or are both missing.
    pub fn row_key(&self, row: usize) -> impl Iterator<Item = u64> {
        // Adding zero turns -0 into 0.
        self.row(row)
            .map(|cell| if cell.is_nan() { u64::MAX } else { (cell.widen() + 0.0).to_bits() })
    }

    /// Whether a squared distance from a row is more than the rounding of a mean of its copies.
    pub fn is_beyond_rounding(&self, row: usize, distance: T) -> bool {
        let largest = self.row(row).fold(T::zero(), |largest, cell| largest.max(cell.abs()));
        distance.widen().sqrt() > 4.0 * T::epsilon().widen() * largest.widen()
    }

    /// The weight of one row.
    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The weights of a strip's rows, with 0 for its padding.
    #[inline(always)]
    pub fn weights_of(&self, strip: Strip<T>) -> Line<T> {
        let mut line = [T::zero(); STRIP];
        match &self.weights {
            None => line[..strip.len].fill(T::one()),
            Some(weights) => {
                for (lane, &weight) in line.iter_mut().zip(&weights[strip.first..]) {
                    *lane = T::narrow(weight);
                }
            }
        }
        line
    }
}

impl<T> Deref for Block<T> {
    type Target = Panels<T>;

    #[inline(always)]
    fn deref(&self) -> &Panels<T> {
        &self.panels
    }
}
