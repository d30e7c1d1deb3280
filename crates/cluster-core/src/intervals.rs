//! Rows whose cells are intervals.

use ndarray::{Array2, ArrayView2, Axis, concatenate};

use crate::{Error, Float, Input, Result};

/// A matrix of intervals. Each row holds its lower ends and then its upper ends, so a method for
/// numbers takes it as a matrix of twice the width. A NaN end is missing.
#[derive(Debug, Clone, PartialEq)]
pub struct Intervals<T>(Array2<T>);

impl<T: Float> Intervals<T> {
    /// The intervals with these ends.
    pub fn new<'a>(lower: ArrayView2<'a, T>, upper: ArrayView2<'a, T>) -> Result<Self> {
        Error::check_shape("rows of upper ends", lower.nrows(), upper.nrows())?;
        Error::check_shape("columns of upper ends", lower.ncols(), upper.ncols())?;
        Self::from_ends(concatenate![Axis(1), lower, upper])
    }

    /// The intervals of a matrix whose rows are lower ends and then upper ends, such as the centres
    /// of a fit to intervals.
    pub fn from_ends(ends: Array2<T>) -> Result<Self> {
        Error::check_shape(
            "columns, two for each interval",
            ends.ncols().next_multiple_of(2),
            ends.ncols(),
        )?;
        let intervals = Self(ends);
        let upper = intervals.upper();
        let reversed = intervals.lower().indexed_iter().zip(&upper).find_map(
            |(((row, column), lower), upper)| {
                let (lower, upper) = (lower.widen(), upper.widen());
                (lower > upper).then_some(Error::ReversedInterval { row, column, lower, upper })
            },
        );
        reversed.map_or(Ok(intervals), Err)
    }

    /// The lower ends.
    pub fn lower(&self) -> ArrayView2<'_, T> {
        self.view().split_at(Axis(1), self.0.ncols() / 2).0
    }

    /// The upper ends.
    pub fn upper(&self) -> ArrayView2<'_, T> {
        self.view().split_at(Axis(1), self.0.ncols() / 2).1
    }

    /// Both ends, as a model's `predict` takes them.
    pub fn view(&self) -> ArrayView2<'_, T> {
        self.0.view()
    }
}

impl<'a, T: Float> From<&'a Intervals<T>> for Input<'a, T> {
    fn from(intervals: &'a Intervals<T>) -> Self {
        Self::new(intervals.view())
    }
}
