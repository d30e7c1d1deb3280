//! Rows in coordinates that were chosen elsewhere, as those of a shard are.

use ndarray::s;
use rayon::prelude::*;

use super::{BLOCK, Block, Rows};
use crate::{Error, Float, Input, Result};

impl<T: Float> Rows<T> {
    /// No rows yet, but their coordinates.
    pub(crate) fn none_at(origin: &[f64]) -> Self {
        Self::in_memory(Vec::new(), origin.to_vec())
    }

    /// Packs every row of `input`, even those of weight 0.
    pub(crate) fn pack_at(input: &Input<T>, origin: &[f64], weight_unit: f64) -> Result<Self> {
        Error::check_shape("columns in every shard", origin.len(), input.values.ncols())?;
        let firsts = (0..input.values.nrows()).into_par_iter().step_by(BLOCK);
        let packed: Vec<_> = firsts
            .map(|first| Block::of_input(input, (first, BLOCK), origin, weight_unit))
            .collect();
        Ok(Self::in_memory(packed.into_iter().collect::<Result<_>>()?, origin.to_vec()))
    }
}

impl<T: Float> Block<T> {
    /// The block of `input` that starts at the row `first`, and has at most `most` rows.
    pub(crate) fn of_input(
        input: &Input<T>,
        (first, most): (usize, usize),
        origin: &[f64],
        weight_unit: f64,
    ) -> Result<Self> {
        let rows = first..input.values.nrows().min(first + most);
        let weights = (input.weights)
            .map(|weights| rows.clone().map(|row| weights[row] / weight_unit).collect());
        Self::pack(input.values.slice(s![rows, ..]), origin, weights, first, |row| row)
    }
}
