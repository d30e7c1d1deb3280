//! Rows as the methods take them, with no tie to a table.

use cluster_core::{Float, Input, Mixed, Result, mixed::Points};
use ndarray::{Array1, Array2, Axis};

/// Scaled numbers, level codes and row weights.
#[derive(Debug, Clone)]
pub(crate) struct Prepared<T> {
    pub(crate) numbers: Array2<T>,
    pub(crate) codes: Array2<u32>,
    pub(crate) weights: Option<Array1<f64>>,
}

impl<T: Float> Prepared<T> {
    pub(crate) fn rows(&self) -> usize {
        self.numbers.nrows()
    }

    pub(crate) fn is_mixed(&self) -> bool {
        self.codes.ncols() > 0
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            numbers: self.numbers.select(Axis(0), rows),
            codes: self.codes.select(Axis(0), rows),
            weights: self.weights.as_ref().map(|weights| weights.select(Axis(0), rows)),
        }
    }

    /// The same codes and weights, with other numbers.
    pub(crate) fn with_numbers(&self, numbers: Array2<T>) -> Self {
        Self { numbers, codes: self.codes.clone(), weights: self.weights.clone() }
    }

    /// The numbers, with the weights.
    pub(crate) fn input(&self) -> Input<'_, T> {
        let weights = self.weights.as_ref().map(|weights| weights.view());
        Input { weights, ..Input::from(&self.numbers) }
    }

    pub(crate) fn mixed(&self) -> Result<Mixed<T>> {
        Mixed::new(self.numbers.view(), self.codes.view())
    }

    /// What a mismatch adds to a squared distance: `given`, or else the default of the methods.
    /// `None` without categories.
    pub(crate) fn gamma(&self, given: Option<f64>) -> Result<Option<f64>> {
        let balanced = || self.mixed()?.input_like(&self.input()).balanced_gamma();
        self.is_mixed().then(|| given.map_or_else(balanced, Ok)).transpose()
    }

    /// Hands the rows to an internal score. With `gamma` the categories count too.
    pub(crate) fn score<R>(
        &self,
        gamma: Option<f64>,
        score: impl FnOnce(Points<T>) -> R,
    ) -> Result<R> {
        Ok(match gamma {
            Some(gamma) => score(self.mixed()?.points(gamma)),
            None => score(self.numbers.view().into()),
        })
    }
}
