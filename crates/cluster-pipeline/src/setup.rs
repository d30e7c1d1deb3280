//! A table made ready for one method: the method chosen, and the columns' scales learned.

use cluster_core::{Float, Scaling};
use ndarray::{Array2, Axis, concatenate};

use crate::{
    Error, FitOptions, Method, Result,
    features::Features,
    model::{Columns, Needs},
    prepared::Prepared,
};

pub(crate) struct Setup<'a> {
    pub(crate) features: Features<'a>,
    pub(crate) options: &'a FitOptions,
    pub(crate) method: Method,
    pub(crate) why: &'static str,
    pub(crate) scaling: Scaling,
    pub(crate) columns: Columns,
}

/// Some of a table's rows, for the questions that need no more.
pub(crate) struct Sample {
    /// Which rows of the table they are.
    pub(crate) rows: Vec<usize>,
    pub(crate) cells: Prepared<f64>,
}

impl<'a> Setup<'a> {
    pub(crate) fn new(mut features: Features<'a>, options: &'a FitOptions) -> Result<Self> {
        let (method, why) = Method::choose(options, &features)?;
        if method == Method::Ifcm {
            features.pair_intervals()?;
        }
        let scaling = method.scaling(options);
        let columns = Columns::learn(&features, scaling, options.precision)?;
        Ok(Self { features, options, method, why, scaling, columns })
    }

    pub(crate) fn prepare<T: Float>(&self) -> Result<Prepared<T>> {
        self.columns.prepare(&self.features, None)
    }

    /// A seeded sample of about `size` of the rows that count.
    pub(crate) fn sample(&self, size: usize) -> Result<Sample> {
        let mut rows = self.features.sample(size, self.options.seed);
        // A column with very few values may have none in the sample, and no method takes that.
        let numbers = self
            .features
            .numeric
            .iter()
            .map(|number| self.first_row(&rows, |row| !number.values[row].is_nan()));
        let levels = (self.features.categorical.iter()).map(|category| {
            self.first_row(&rows, |row| category.levels.codes[row] != cluster_core::MISSING_LEVEL)
        });
        let wanting: Vec<usize> = numbers.chain(levels).flatten().collect();
        rows.extend(wanting);
        rows.sort_unstable();
        rows.dedup();
        Ok(Sample { cells: self.columns.prepare(&self.features, Some(&rows))?, rows })
    }

    /// The first row that counts and `has` something, unless one of `sample` does.
    fn first_row(&self, sample: &[usize], has: impl Fn(usize) -> bool) -> Option<usize> {
        let mut all = 0..self.features.table.rows();
        let is_lacking = !sample.iter().any(|&row| has(row));
        is_lacking.then(|| all.find(|&row| has(row) && self.features.weight(row) > 0.0))?
    }

    /// The user's start centres, scaled like the data.
    pub(crate) fn start(&self) -> Result<Option<Prepared<f64>>> {
        let Some(init) = self.options.init.as_deref() else { return Ok(None) };
        let given = Features::of_model(init, &self.columns, Needs::Start)?;
        let start = self.columns.prepare::<f64>(&given, None)?;
        let is_known = |&((_, index), &code): &((usize, usize), &u32)| {
            (code as usize) < self.columns.categorical[index].levels.len()
        };
        let of_numbers =
            start.numbers.indexed_iter().find(|(_, value)| value.is_nan()).map(|(cell, _)| cell);
        let of_levels = start.codes.indexed_iter().find(|cell| !is_known(cell));
        match of_numbers.or(of_levels.map(|((row, index), _)| (row, given.numeric.len() + index))) {
            Some((row, index)) => {
                let column = given.columns().nth(index).expect("every cell is of a feature");
                Err(Error::cell(
                    init,
                    row,
                    column,
                    "a start centre needs a number, or a level that the data has",
                ))
            }
            None => Ok(Some(start)),
        }
    }
}

impl Prepared<f64> {
    /// The numbers and then the codes, as the methods take start centres.
    pub(crate) fn as_centers(&self) -> Array2<f64> {
        concatenate![Axis(1), self.numbers, self.codes.mapv(f64::from)]
    }
}
