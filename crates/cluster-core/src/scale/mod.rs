//! Putting columns on one scale. The methods never scale by themselves.

mod sample;
#[cfg(test)]
mod tests;

use ndarray::{Array2, ArrayView1, ArrayView2, ShapeBuilder};
use rayon::prelude::*;
pub use sample::{Cells, VisitCells};
use sample::{Sample, cells_of};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Float, Input, Result, checked_serde,
    kernel::vectorize,
    saved::{Checked, require},
};

/// `auto` scaling treats a value beyond this many standard deviations as an outlier.
const OUTLIER: f64 = 6.0;
/// Where `auto` scaling caps a column that has an outlier.
const CAP: f64 = 3.0;

/// How to scale each column. Missing cells stay missing, and a constant column becomes 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scaling {
    /// [`Standard`](Self::Standard) with two guards.
    ///
    /// A column with a value beyond 6 standard deviations takes its mean and deviation from values
    /// clipped at the 1st and 99th percentiles, and is capped at ±3, or one typo would become a
    /// cluster. Other columns are not capped, which would merge small distant groups.
    ///
    /// A column with two values becomes −1 and 1, or a rare flag would become a cluster.
    #[default]
    Auto,
    /// Mean 0 and standard deviation 1.
    Standard,
    /// From 0 to 1.
    MinMax,
    /// Median 0 and interquartile range 1; the standard deviation stands in for a range of 0.
    Robust,
    /// The values as they are.
    None,
}

checked_serde! {
    /// The map `(x − center) / spread` of one column.
    #[derive(Debug, Clone, Copy, PartialEq)]
    pub struct ColumnScale {
        /// The value that becomes 0.
        pub center: f64,
        /// The difference that becomes 1.
        pub spread: f64,
        /// Whether the column had an outlier, and so is capped.
        pub capped: bool,
    }
}

impl ColumnScale {
    /// The map that changes nothing.
    const IDENTITY: Self = Self { center: 0.0, spread: 1.0, capped: false };

    fn check(&self) -> Checked {
        let is_finite = self.center.is_finite() && self.spread.is_finite();
        require(is_finite && self.spread > 0.0, "a column's spread is not above 0")
    }

    fn new(center: f64, spread: f64) -> Self {
        Self { center, spread: if spread > 0.0 { spread } else { 1.0 }, capped: false }
    }

    /// Learns the scale of a column that need not be in memory. `None` if its values span more than an
    /// `f64` can hold.
    pub fn fit(scaling: Scaling, cells: Cells) -> Option<Self> {
        let Some(sample) = Sample::of(cells) else { return Some(Self::IDENTITY) };
        (sample.high - sample.low).is_finite().then(|| Self::of(scaling, &sample))
    }

    fn of(scaling: Scaling, sample: &Sample) -> Self {
        let (low, high) = (sample.low, sample.high);
        match scaling {
            Scaling::None => Self::IDENTITY,
            Scaling::MinMax => Self::new(low, high - low),
            Scaling::Auto if sample.is_two_valued => {
                Self::new(low + (high - low) / 2.0, (high - low) / 2.0)
            }
            Scaling::Standard | Scaling::Auto => {
                let (mean, deviation) = sample.moments(low, high);
                let reach = OUTLIER * deviation;
                if scaling == Scaling::Standard || (high - mean <= reach && mean - low <= reach) {
                    return Self::new(mean, deviation);
                }
                // Under 100 rows the 99th percentile is the outlier itself.
                let (inner_low, inner_high) = sample.range_within(mean - reach, mean + reach);
                let clip = |value: f64| value.max(inner_low).min(inner_high);
                let [low, high] = sample.quantiles([0.01, 0.99]).map(clip);
                let (mean, clipped) = sample.moments(low, high);
                Self {
                    capped: true,
                    ..Self::new(mean, if clipped > 0.0 { clipped } else { deviation })
                }
            }
            Scaling::Robust => {
                let [lower, median, upper] = sample.quantiles([0.25, 0.5, 0.75]);
                let range = upper - lower;
                let spread = if range > 0.0 { range } else { sample.moments(low, high).1 };
                Self::new(median, spread)
            }
        }
    }

    /// The scaled value.
    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        let scaled = (value - self.center) / self.spread;
        if self.capped { scaled.clamp(-CAP, CAP) } else { scaled }
    }

    /// The value that a scaled one stands for, if it was not capped.
    #[inline]
    pub fn invert(&self, scaled: f64) -> f64 {
        scaled * self.spread + self.center
    }

    /// Whether the column is capped and this value lies beyond 6 deviations.
    #[inline]
    pub fn is_outlier(&self, value: f64) -> bool {
        self.capped && (value - self.center).abs() > OUTLIER * self.spread
    }
}

/// A fitted scaling of every column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaler {
    columns: Vec<ColumnScale>,
}

impl FromIterator<ColumnScale> for Scaler {
    fn from_iter<I: IntoIterator<Item = ColumnScale>>(columns: I) -> Self {
        Self { columns: columns.into_iter().collect() }
    }
}

impl Scaler {
    /// Learns each column's scale from its observed cells, by the weight of their rows.
    pub fn fit<'a, T: Float>(scaling: Scaling, input: impl Into<Input<'a, T>>) -> Result<Self> {
        let input = input.into();
        input.check()?;
        let fit = |column| {
            let cells = cells_of(&input, column)?;
            Ok(ColumnScale::fit(scaling, &|visit| visit(&cells))
                .expect("the span has been checked"))
        };
        let columns: Vec<Result<_>> = (0..input.values.ncols()).into_par_iter().map(fit).collect();
        Ok(Self { columns: columns.into_iter().collect::<Result<_>>()? })
    }

    /// The scale of each column.
    pub fn columns(&self) -> &[ColumnScale] {
        &self.columns
    }

    /// A scaled copy of `x`.
    pub fn transform<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<T>> {
        self.transform_columns(x.nrows(), &Vec::from_iter(x.columns()))
    }

    /// Scaled values, such as a model's centres, in the units of the input.
    pub fn inverse_transform(&self, scaled: ArrayView2<f64>) -> Result<Array2<f64>> {
        Error::check_shape("columns, as in the fit", self.columns.len(), scaled.ncols())?;
        Ok(Array2::from_shape_fn(scaled.dim(), |cell| self.columns[cell.1].invert(scaled[cell])))
    }

    /// As [`transform`](Self::transform), for columns of so many rows that are kept apart. The
    /// result may have another precision, and is rounded only after scaling.
    pub fn transform_columns<T: Float, U: Float>(
        &self,
        rows: usize,
        x: &[ArrayView1<T>],
    ) -> Result<Array2<U>> {
        Error::check_shape("columns, as in the fit", self.columns.len(), x.len())?;
        x.iter().try_for_each(|column| Error::check_shape("rows", rows, column.len()))?;
        let mut scaled = Array2::zeros((rows, x.len()).f());
        let cells = scaled.as_slice_memory_order_mut().expect("a new array is contiguous");
        let faults = (cells.par_chunks_mut(rows.max(1)).enumerate()).map(|(column, cells)| {
            let (scale, values) = (self.columns[column], x[column]);
            let values = values.as_standard_layout();
            let values = values.as_slice().expect("a standard layout is contiguous");
            let is_faulty = vectorize(
                #[inline(always)]
                || {
                    let mut is_faulty = false;
                    for (cell, value) in cells.iter_mut().zip(values) {
                        *cell = U::narrow(scale.apply(value.widen()));
                        is_faulty |= value.is_infinite() | cell.is_infinite();
                    }
                    is_faulty
                },
            );
            let fault = |row: usize| match values[row].is_infinite() {
                true => Some(Error::Infinite { row, column }),
                false => cells[row].is_infinite().then_some(Error::Overflow { row, column }),
            };
            is_faulty.then(|| (0..rows).find_map(fault))?
        });
        faults.find_map_first(|fault| fault).map_or(Ok(scaled), Err)
    }
}
