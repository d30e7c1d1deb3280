//! What a fit is given: a matrix, and optionally row weights and an observer.

use std::ops::ControlFlow;

use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::{Error, Float, MAX_COLUMNS, Result};

/// The rows to fit. A plain `ArrayView2` converts into this, so build one only to add weights or
/// an observer. The matrix may have any memory layout, and `NaN` marks a missing cell.
#[derive(Clone, Copy)]
pub struct Input<'a, T> {
    /// One row per observation.
    pub values: ArrayView2<'a, T>,
    /// One weight per row, if the rows differ in weight.
    pub weights: Option<ArrayView1<'a, f64>>,
    /// Hears of every iteration.
    pub observer: Observer<'a>,
}

impl<'a, T: Float> Input<'a, T> {
    /// Rows of equal weight.
    pub fn new<'b: 'a>(values: ArrayView2<'b, T>) -> Self {
        Self { values: values.reborrow(), weights: None, observer: Observer::default() }
    }

    /// Weighs the rows. From the same start, weight 2 equals a repeated row. A row of weight 0
    /// takes no part in the fit, even in random draws, and still gets a label.
    pub fn weights<'b: 'a>(self, weights: ArrayView1<'b, f64>) -> Self {
        Self { weights: Some(weights.reborrow()), ..self }
    }

    /// Calls `observer` after every iteration, from any thread. It cancels the fit by returning
    /// [`ControlFlow::Break`].
    pub fn observe(self, observer: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)) -> Self {
        Self { observer: Observer::new(observer), ..self }
    }

    /// The same weights and observer, for a changed copy of the rows.
    pub fn with_values<'b>(&self, values: ArrayView2<'b, T>) -> Input<'b, T>
    where
        'a: 'b,
    {
        Input { values, weights: self.weights.map(ArrayView1::reborrow), observer: self.observer }
    }

    /// The weight of one row.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The rows that take part in a fit: those whose weight is not 0 or lost beside the largest.
    pub fn counted_rows(&self) -> impl Iterator<Item = usize> {
        let unit = self.weight_unit();
        (0..self.values.nrows()).filter(move |&row| self.weight(row) / unit > 0.0)
    }

    /// Checks the width of the matrix and the weights. Cells are checked as they are read.
    pub fn check(&self) -> Result<()> {
        let (rows, columns) = self.values.dim();
        if columns > MAX_COLUMNS {
            return Err(Error::TooManyColumns { columns });
        }
        let Some(weights) = self.weights else { return Ok(()) };
        Error::check_shape("weights, one for each row", rows, weights.len())?;
        match weights.iter().position(|weight| !(0.0..=f64::MAX).contains(weight)) {
            Some(row) => Err(Error::Weight { row, weight: weights[row] }),
            None => Ok(()),
        }
    }

    pub(crate) fn weight_unit(&self) -> f64 {
        weight_unit(self.weights.map_or(1.0, |weights| weights.fold(0.0, |a: f64, &b| a.max(b))))
    }
}

/// A power of two near the `largest` weight. Dividing by it is exact, and keeps weighted sums in range
/// whatever unit the weights have.
pub fn weight_unit(largest: f64) -> f64 {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    f64::from_bits(largest.to_bits() & EXPONENT_BITS).max(f64::MIN_POSITIVE)
}

impl<'a, T: Float> From<ArrayView2<'a, T>> for Input<'a, T> {
    fn from(values: ArrayView2<'a, T>) -> Self {
        Self::new(values)
    }
}

impl<'a, T: Float> From<&'a Array2<T>> for Input<'a, T> {
    fn from(values: &'a Array2<T>) -> Self {
        Self::new(values.view())
    }
}

/// One finished iteration. A fit with restarts or a search makes many runs, each counted from 1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The iteration's number within its run.
    pub iteration: usize,
    /// The run's objective so far.
    pub objective: f64,
}

/// An optional callback for progress and cancellation. See [`Input::observe`].
#[derive(Clone, Copy, Default)]
pub struct Observer<'a>(Option<&'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)>);

impl<'a> Observer<'a> {
    /// Calls `observer` after every iteration. [`Observer::default`] calls nothing.
    pub fn new(observer: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)) -> Self {
        Self(Some(observer))
    }

    /// Lets the observer cancel a long stage before the first iteration. It hears of iteration 0.
    pub fn check(self) -> Result<()> {
        self.notify(Progress { iteration: 0, objective: 0.0 })
    }

    pub(crate) fn notify(self, progress: Progress) -> Result<()> {
        match self.0.map(|observer| observer(progress)) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}
