//! The first stage: an interval for each missing cell, from the rows that are most like its own.

use cluster_core::{
    ColumnScale, Error, Float, Input, Intervals, Observer, Result, Scaler, Scaling, checked_serde,
    engine::{RowSource, in_pool},
    rows::Rows,
    saved::{Checked, in_range, require},
};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{nearest::nearest_rows, sample};

const MAX_NEIGHBORS: usize = 1000;

/// Fills missing cells from each row's nearest neighbours, as intervals or as numbers.
///
/// Columns are standardised. To fill column `a`, the distance to a row that has it is
/// `Σ rⱼ (zⱼ − z'ⱼ)² / Σ rⱼ` over the columns that both rows have, where the relevance `rⱼ` is the
/// absolute cosine of columns `j` and `a`, at least 0.001. Ties go to the earlier row.
///
/// The neighbours' values `v` span an interval. It shrinks about its [`Middle`] by the factor
/// `min(1, sd(v) / sd(column))`, and stays within that span. A row with no possible neighbour takes
/// the column's mean plus or minus its standard deviation.
///
/// A row of weight `w` counts as `w` neighbours, rounded and at least one; with weight 0 it is no
/// one's neighbour. Above 20,000 rows, neighbours come from a seeded sample of that size.
///
/// ```
/// use cluster_fuzzy::{NeighborIntervals, ndarray::array};
///
/// let x = array![[1.0, 10.0], [2.0, 20.0], [9.0, 90.0], [1.5, f64::NAN]];
/// let neighbors = NeighborIntervals::new().neighbors(2).fit(x.view())?;
/// assert_eq!(neighbors.impute(x.view())?[[3, 1]], 15.0);
/// # Ok::<(), cluster_fuzzy::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NeighborIntervals {
    neighbors: usize,
    middle: Middle,
    seed: u64,
}

/// The point that an interval shrinks toward, and the number that fills a gap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Middle {
    /// The mean of the neighbours' values.
    Mean,
    /// Half-way between their least and their greatest.
    Midrange,
}

impl Default for NeighborIntervals {
    fn default() -> Self {
        Self::new()
    }
}

impl NeighborIntervals {
    /// Six neighbours, about their mean.
    pub fn new() -> Self {
        Self { neighbors: 6, middle: Middle::Mean, seed: 0 }
    }

    /// Six neighbours, about their midrange.
    pub fn paper() -> Self {
        Self::new().middle(Middle::Midrange)
    }

    /// Sets the number of neighbours, at most 1,000.
    pub fn neighbors(self, neighbors: usize) -> Self {
        Self { neighbors, ..self }
    }

    /// Sets the middle.
    pub fn middle(self, middle: Middle) -> Self {
        Self { middle, ..self }
    }

    /// Sets the seed of the sample. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps the rows that gaps will be filled from.
    pub fn fit<'a, T: Float>(&self, input: impl Into<Input<'a, T>>) -> Result<Neighbors> {
        let input = input.into();
        self.learn(&input, &Rows::pack(&input)?.ok_or(Error::EmptyColumn { column: 0 })?)
    }

    /// `rows` are those of `input`, packed.
    pub(super) fn learn<T: Float>(&self, input: &Input<T>, rows: &Rows<T>) -> Result<Neighbors> {
        let count = self.neighbors;
        Error::check_setting(
            (1..=MAX_NEIGHBORS).contains(&count),
            "neighbors",
            count,
            "from 1 to 1000",
        )?;
        let x = input.values;
        let counts =
            |&row: &usize| input.weight(row) > 0.0 && !x.row(row).iter().all(|cell| cell.is_nan());
        let kept = sample((0..x.nrows()).filter(counts).collect(), self.seed);
        let origin = Array1::from(rows.origin().to_vec());
        let cell =
            |(index, column): (usize, usize)| x[[kept[index], column]].widen() - origin[column];
        let values = Array2::from_shape_fn((kept.len(), rows.columns()), cell);
        let weights = Array1::from_iter(kept.iter().map(|&row| input.weight(row)));
        let scaler =
            Scaler::fit(Scaling::Standard, Input::new(values.view()).weights(weights.view()))?;
        let (origin, weights) = (origin.to_vec(), weights.to_vec());
        let donors = Some(Donors { values, weights, scaler });
        Ok(Neighbors { settings: self.clone(), origin, donors })
    }
}

checked_serde! {
    /// The rows that gaps are filled from. **These are up to 20,000 of the training rows.**
    #[derive(Debug, Clone, PartialEq)]
    pub struct Neighbors {
        settings: NeighborIntervals,
        origin: Vec<f64>,
        /// `None` only inside a DI-WIFCM model that has forgotten its rows. Gaps then stay gaps.
        pub(super) donors: Option<Donors>,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Donors {
    /// The rows less the origin.
    #[serde(with = "cluster_core::saved::matrix")]
    values: Array2<f64>,
    weights: Vec<f64>,
    scaler: Scaler,
}

/// The lower end, the middle and the upper end for one cell, less the origin.
type Estimate = [f64; 3];

impl Neighbors {
    fn check(&self) -> Checked {
        let (columns, count) = (self.origin.len(), self.settings.neighbors);
        require((1..=MAX_NEIGHBORS).contains(&count), "the number of neighbours is out of range")?;
        let Some(Donors { values, weights, scaler }) = &self.donors else { return Ok(()) };
        let holds = values.dim() == (weights.len(), columns)
            && scaler.columns().len() == columns
            && in_range(values.iter().filter(|value| !value.is_nan()))
            && weights.iter().all(|&weight| weight > 0.0);
        require(holds, "the neighbour rows do not match the columns")
    }

    /// `x` as intervals. An observed cell is both ends of its own.
    pub fn intervals<T: Float>(&self, x: ArrayView2<T>) -> Result<Intervals<T>> {
        let mut ends = concatenate![Axis(1), x, x];
        self.for_each_gap(x, Observer::default(), |row, column, [lower, _, upper]| {
            ends[[row, column]] = T::narrow(lower + self.origin[column]);
            ends[[row, x.ncols() + column]] = T::narrow(upper + self.origin[column]);
        })?;
        Intervals::from_ends(ends)
    }

    /// `x` with each missing cell set to the [`Middle`] of its neighbours.
    pub fn impute<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<T>> {
        let mut filled = x.to_owned();
        self.for_each_gap(x, Observer::default(), |row, column, [_, middle, _]| {
            filled[[row, column]] = T::narrow(middle + self.origin[column])
        })?;
        Ok(filled)
    }

    pub(super) fn origin(&self) -> ArrayView1<'_, f64> {
        ArrayView1::from(&self.origin)
    }

    /// The ends of [`intervals`](Self::intervals) less the origin, which keeps their digits.
    pub(super) fn centered_ends<T: Float>(
        &self,
        x: ArrayView2<T>,
        observer: Observer,
    ) -> Result<Array2<T>> {
        let columns = x.ncols();
        let mut ends = Array2::zeros((x.nrows(), 2 * columns));
        self.for_each_gap(x, observer, |row, column, [lower, _, upper]| {
            (ends[[row, column]], ends[[row, columns + column]]) =
                (T::narrow(lower), T::narrow(upper));
        })?;
        let (lower, upper) = ends.view_mut().split_at(Axis(1), columns);
        Zip::from(lower).and(upper).and(x).and_broadcast(self.origin()).for_each(
            |lower, upper, cell, origin| {
                if !cell.is_nan() {
                    *lower = T::narrow(cell.widen() - origin);
                    *upper = *lower;
                }
            },
        );
        Ok(ends)
    }

    fn for_each_gap<T: Float>(
        &self,
        x: ArrayView2<T>,
        observer: Observer,
        mut fill: impl FnMut(usize, usize, Estimate),
    ) -> Result<()> {
        Error::check_shape("columns, as in the fit", self.origin.len(), x.ncols())?;
        let mut gaps = vec![Vec::new(); x.ncols()];
        for (row, cells) in x.rows().into_iter().enumerate() {
            for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_finite()) {
                if cell.is_infinite() {
                    return Err(Error::Infinite { row, column });
                }
                gaps[column].push(row);
            }
        }
        let Some(donors) = self.donors.as_ref() else {
            for (column, rows) in gaps.into_iter().enumerate() {
                rows.into_iter().for_each(|row| fill(row, column, [f64::NAN; 3]));
            }
            return Ok(());
        };
        let standard = Array2::from_shape_fn(donors.values.dim(), |(row, column)| {
            donors.scaler.columns()[column].apply(donors.values[[row, column]])
        });
        let estimate = |(column, rows): (usize, &Vec<usize>)| {
            observer.check().map(|()| self.estimate(donors, &standard, x, rows, column))
        };
        let estimates: Vec<Vec<Estimate>> =
            in_pool(|| gaps.par_iter().enumerate().map(estimate).collect::<Result<_>>())?;
        for (column, (rows, estimates)) in gaps.into_iter().zip(estimates).enumerate() {
            rows.into_iter().zip(estimates).for_each(|(row, estimate)| fill(row, column, estimate));
        }
        Ok(())
    }

    /// The estimates for `rows`, which all lack the column `target`. `standard` is `all` standardised.
    fn estimate<T: Float>(
        &self,
        all: &Donors,
        standard: &Array2<f64>,
        x: ArrayView2<T>,
        rows: &[usize],
        target: usize,
    ) -> Vec<Estimate> {
        if rows.is_empty() {
            return Vec::new();
        }
        let scales = all.scaler.columns();
        let donors: Vec<usize> =
            (0..all.values.nrows()).filter(|&row| !all.values[[row, target]].is_nan()).collect();
        let standardised = |(index, column): (usize, usize)| {
            scales[column].apply(x[[rows[index], column]].widen() - self.origin[column])
        };
        let anchors = Array2::from_shape_fn((rows.len(), x.ncols()), standardised);
        let count = self.settings.neighbors;
        let values = all.values.column(target);
        let is_constant = donors.iter().all(|&row| values[row] == values[donors[0]]);
        nearest_rows(
            &anchors,
            standard,
            &donors,
            &all.relevance(standard, &donors, target),
            count,
            |nearest| {
                let copies = |row: usize| {
                    std::iter::repeat_n(values[row], all.weights[row].round().max(1.0) as usize)
                };
                let found: Vec<f64> = nearest.flat_map(copies).take(count).collect();
                let ColumnScale { center, spread, .. } = scales[target];
                match (found.is_empty(), is_constant) {
                    (true, true) => [center; 3],
                    (true, false) => [center - spread, center, center + spread],
                    (false, _) => shrunk_span(&found, spread, self.settings.middle),
                }
            },
        )
    }
}

impl Donors {
    /// The absolute cosine of each column with `target`, over those of `donors` that have both.
    fn relevance(&self, standard: &Array2<f64>, donors: &[usize], target: usize) -> Vec<f64> {
        let heaviest = self.weights.iter().fold(0.0, |a: f64, &b| a.max(b));
        let mut sums = vec![[0.0; 3]; standard.ncols()];
        for &row in donors {
            let (weight, own) = (self.weights[row] / heaviest, standard[[row, target]]);
            for (sums, other) in
                sums.iter_mut().zip(standard.row(row)).filter(|(_, other)| !other.is_nan())
            {
                sums[0] += weight * own * other;
                sums[1] += weight * own * own;
                sums[2] += weight * other * other;
            }
        }
        // `max` also replaces the NaN of a constant column.
        sums.into_iter()
            .map(|[product, a, b]| (product.abs() / (a * b).sqrt()).max(0.001))
            .collect()
    }
}

fn shrunk_span(values: &[f64], column_deviation: f64, middle: Middle) -> Estimate {
    let values = ArrayView1::from(values);
    let (low, high) = values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| {
        (low.min(value), high.max(value))
    });
    let middle = match middle {
        Middle::Mean => (values.sum() / values.len() as f64).clamp(low, high),
        Middle::Midrange => low + (high - low) / 2.0,
    };
    let half_width = (values.std(0.0) / column_deviation).min(1.0) * (high - low) / 2.0;
    [(middle - half_width).max(low), middle, (middle + half_width).min(high)]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values 1 and 3 have deviation 1, so the column's deviation sets the factor.
    #[test]
    fn the_papers_interval_shrinks_about_its_middle() {
        for (factor, expected) in
            [(0.9, [1.1, 2.0, 2.9]), (0.3, [1.7, 2.0, 2.3]), (5.0, [1.0, 2.0, 3.0])]
        {
            let found = shrunk_span(&[1.0, 3.0], 1.0 / factor, Middle::Midrange);
            assert!(
                found
                    .iter()
                    .zip(expected)
                    .all(|(found, expected)| (found - expected).abs() < 1e-12)
            );
        }
    }

    #[test]
    fn an_interval_about_the_mean_stays_within_the_span() {
        assert_eq!(shrunk_span(&[0.0, 0.0, 0.0, 8.0], 1.0, Middle::Mean), [0.0, 2.0, 6.0]);
    }
}
