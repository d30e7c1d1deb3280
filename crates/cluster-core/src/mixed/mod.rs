//! Rows of numbers and categories.

mod levels;
mod passes;
mod restate;

pub use levels::{LevelTable, Mismatch, Profile};
use ndarray::{Array2, ArrayView1, ArrayView2};
pub(crate) use passes::handlers;
pub use restate::single_column;

use crate::{Error, Float, Input, Progress, Result, kernel::Categories, rows::Rows};

/// The code of a missing category.
pub const MISSING_LEVEL: u32 = u32::MAX;
/// The highest code of a level.
pub const MAX_LEVEL: u32 = 10_000;

/// A matrix of numbers and a matrix of categories, with the same rows. Either may have no columns.
///
/// `NaN` marks a missing number, and [`MISSING_LEVEL`] a missing category. Where an error names a
/// column, the categorical ones are counted after the numeric ones.
#[derive(Debug, Clone, PartialEq)]
pub struct Mixed<T> {
    /// The numbers and then the codes. Both precisions hold a code exactly, so blocks, samples and
    /// kernels need no second kind of cell, and no column is ever spread into one per level.
    cells: Array2<T>,
    numeric: usize,
}

impl<T: Float> Mixed<T> {
    /// Joins the two. Each column's levels are coded from 0.
    pub fn new(numbers: ArrayView2<T>, levels: ArrayView2<u32>) -> Result<Self> {
        Error::check_shape("rows of levels", numbers.nrows(), levels.nrows())?;
        let numeric = numbers.ncols();
        if let Some(((row, column), &code)) =
            levels.indexed_iter().find(|&(_, &code)| code > MAX_LEVEL && code != MISSING_LEVEL)
        {
            return Err(Error::TooManyLevels { row, column: numeric + column, code });
        }
        let cell = |(row, column): (usize, usize)| match column
            .checked_sub(numeric)
            .map(|index| levels[[row, index]])
        {
            None => numbers[[row, column]],
            Some(MISSING_LEVEL) => T::nan(),
            Some(code) => T::narrow(code.into()),
        };
        Ok(Self {
            cells: Array2::from_shape_fn((numbers.nrows(), numeric + levels.ncols()), cell),
            numeric,
        })
    }

    /// The numbers and then the codes as numbers, with NaN for any missing cell.
    /// A score needs [`points`](Self::points) instead, or it takes the codes for amounts.
    pub fn view(&self) -> ArrayView2<'_, T> {
        self.cells.view()
    }

    /// The number of numeric columns.
    pub fn numeric(&self) -> usize {
        self.numeric
    }

    /// These rows, for a fit with weights or an observer.
    pub fn input(&self) -> MixedInput<'_, T> {
        MixedInput { rows: Input::new(self.view()), numeric: self.numeric }
    }

    /// These rows, with the weights and the observer of `like`.
    pub fn input_like<'a, 'b: 'a>(&'a self, like: &Input<'b, T>) -> MixedInput<'a, T> {
        MixedInput { rows: like.with_values(self.view()), numeric: self.numeric }
    }

    /// These rows, for an internal score in which a mismatch adds `gamma` to a squared distance.
    pub fn points(&self, gamma: f64) -> Points<'_, T> {
        Points { values: self.view(), categories: Some(Categories { first: self.numeric, gamma }) }
    }
}

/// The rows of a fit to [`Mixed`] data. A `&Mixed` converts into this.
#[derive(Clone, Copy)]
pub struct MixedInput<'a, T> {
    rows: Input<'a, T>,
    numeric: usize,
}

impl<'a, T: Float> MixedInput<'a, T> {
    /// See [`Input::weights`].
    pub fn weights<'b: 'a>(self, weights: ArrayView1<'b, f64>) -> Self {
        Self { rows: self.rows.weights(weights), ..self }
    }

    /// See [`Input::observe`].
    pub fn observe(
        self,
        observer: &'a (dyn Fn(Progress) -> std::ops::ControlFlow<()> + Sync),
    ) -> Self {
        Self { rows: self.rows.observe(observer), ..self }
    }

    /// The cells as [`Mixed::view`] gives them, and the number of numeric columns.
    pub fn into_parts(self) -> (Input<'a, T>, usize) {
        (self.rows, self.numeric)
    }

    /// The default weight of a mismatch. See [`Profile::balanced_gamma`].
    pub fn balanced_gamma(self) -> Result<f64> {
        Ok(Profile::of(&Rows::for_clusters(&self.rows, 1)?, self.numeric)?.balanced_gamma())
    }
}

impl<'a, T: Float> From<&'a Mixed<T>> for MixedInput<'a, T> {
    fn from(mixed: &'a Mixed<T>) -> Self {
        mixed.input()
    }
}

/// Rows, and how to measure between them. A view of numbers converts into this; for mixed rows
/// see [`Mixed::points`].
#[derive(Debug, Clone, Copy)]
pub struct Points<'a, T> {
    pub(crate) values: ArrayView2<'a, T>,
    pub(crate) categories: Option<Categories>,
}

impl<'a, T> Points<'a, T> {
    /// The cells, and which of their columns are codes.
    pub fn into_parts(self) -> (ArrayView2<'a, T>, Option<Categories>) {
        (self.values, self.categories)
    }
}

impl<'a, T> From<ArrayView2<'a, T>> for Points<'a, T> {
    fn from(values: ArrayView2<'a, T>) -> Self {
        Self { values, categories: None }
    }
}
