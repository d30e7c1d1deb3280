//! Counting levels, and the cost of a level against a cluster.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Float, Result, checked_serde,
    engine::RowSource,
    mixed::{
        MAX_LEVEL,
        passes::{GrandTotal, HighestCodes, Spreads},
    },
    remote::widened,
    rows::{Block, Rows},
    saved::{Checked, require},
};

/// How far a level `x` is from a cluster in which the levels have the frequencies `f`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mismatch {
    /// 0 if `x` is the mode, and otherwise 1 (Huang 1998).
    Mode,
    /// `1 − f(x)` if `x` is the mode, and otherwise 1 (Ng and others 2007).
    ModeShare,
    /// `(1 − 2 f(x) + Σ f²) / 2`: half the squared distance from the one-hot vector of `x` to `f`.
    /// It tells a common second level from a rare one.
    Frequency,
}

impl Mismatch {
    /// The level with the highest frequency; the first, if several tie.
    pub fn mode(frequencies: ArrayView1<f64>) -> usize {
        (0..frequencies.len()).fold(0, |mode, level| {
            if frequencies[level] > frequencies[mode] { level } else { mode }
        })
    }

    /// The cost of each level.
    fn costs(self, frequencies: ArrayView1<f64>) -> impl Iterator<Item = f64> {
        let (mode, squares) = (Self::mode(frequencies), frequencies.dot(&frequencies));
        frequencies.into_iter().enumerate().map(move |(level, frequency)| {
            let cost: f64 = match self {
                Self::Mode | Self::ModeShare if level != mode => 1.0,
                Self::Mode => 0.0,
                Self::ModeShare => 1.0 - frequency,
                Self::Frequency => (1.0 - 2.0 * frequency + squares) / 2.0,
            };
            cost.max(0.0)
        })
    }
}

checked_serde! {
    /// Gives every level of every categorical column a *slot* in one list.
    ///
    /// A column has a slot for each code up to its highest in the fit, and one more for any above that.
    #[derive(Debug, Clone, PartialEq)]
    pub struct LevelTable {
        numeric: usize,
        /// What was subtracted from each column's codes when the rows were packed.
        origin: Vec<f64>,
        starts: Vec<usize>,
    }
}

impl LevelTable {
    fn check(&self) -> Checked {
        let has_each = self.starts.len() == self.origin.len() + 1 && self.starts[0] == 0;
        let is_sized = |(slots, origin): (Range<usize>, &f64)| {
            (2..=MAX_LEVEL as usize + 2).contains(&slots.len())
                && (0.0..slots.len() as f64).contains(origin)
        };
        let holds = has_each && self.columns().zip(&self.origin).all(is_sized);
        require(holds, "the levels do not match the categorical columns")
    }

    /// The table for packed rows whose columns from `numeric` on are codes.
    pub fn of<T: Float>(rows: &Rows<T>, numeric: usize) -> Result<Self> {
        Self::of_source(rows, rows.origin(), numeric)
    }

    fn of_source<T: Float>(
        source: &impl RowSource<T>,
        origin: &[f64],
        numeric: usize,
    ) -> Result<Self> {
        let origin = origin[numeric..].to_vec();
        let highest = source.run(&HighestCodes { numeric }, &mut Vec::new())?.0;
        let mut starts = vec![0];
        for (column, (origin, highest)) in origin.iter().zip(highest).enumerate() {
            starts.push(starts[column] + (highest + origin) as usize + 2);
        }
        Ok(Self { numeric, origin, starts })
    }

    /// The number of numeric columns, which come first.
    #[inline]
    pub fn numeric(&self) -> usize {
        self.numeric
    }

    /// The number of categorical columns.
    #[inline]
    pub fn categorical(&self) -> usize {
        self.origin.len()
    }

    /// The number of slots. As a slot, it stands for a missing cell.
    #[inline]
    pub fn slots(&self) -> usize {
        self.starts[self.origin.len()]
    }

    /// The slots of each categorical column.
    pub fn columns(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        self.starts.windows(2).map(|ends| ends[0]..ends[1])
    }

    /// The slots of the categorical cells of a packed row.
    #[inline]
    pub fn slots_of<T: Float>(&self, row: impl Iterator<Item = T>) -> impl Iterator<Item = usize> {
        row.skip(self.numeric).zip(self.columns().zip(&self.origin)).map(
            |(cell, (slots, origin))| {
                if cell.is_nan() {
                    self.slots()
                } else {
                    slots.start
                        + ((cell.widen() + origin) as usize).min(slots.end - 1 - slots.start)
                }
            },
        )
    }

    /// The packed cell for a code of the categorical column `column`.
    pub fn cell<T: Float>(&self, column: usize, code: usize) -> T {
        T::narrow(code as f64 - self.origin[column])
    }

    /// Slots by clusters: the weight of a block's rows that have each level.
    pub fn count<T: Float>(
        &self,
        block: &Block<T>,
        k: usize,
        label: impl Fn(usize) -> usize,
    ) -> Array2<f64> {
        let mut counts = Array2::zeros((self.slots(), k));
        for row in 0..block.rows() {
            for slot in self.slots_of(block.row(row)).filter(|&slot| slot < self.slots()) {
                counts[[slot, label(row)]] += block.weight(row);
            }
        }
        counts
    }

    /// Slots by clusters: the cost of each level against each cluster's `frequencies`.
    pub fn costs(&self, mismatch: Mismatch, frequencies: &Array2<f64>) -> Array2<f64> {
        let mut costs = Array2::zeros(frequencies.dim());
        for slots in self.columns() {
            for cluster in 0..frequencies.ncols() {
                let part = ndarray::s![slots.clone(), cluster];
                costs
                    .slice_mut(part)
                    .into_iter()
                    .zip(mismatch.costs(frequencies.slice(part)))
                    .for_each(|(cell, cost)| *cell = cost);
            }
        }
        costs
    }

    /// Turns `counts` into frequencies within each column and cluster. Where a cluster has no value
    /// in a column, `frequencies` stays as it is.
    pub fn normalize(&self, counts: &Array2<f64>, frequencies: &mut Array2<f64>) {
        for (slots, cluster) in self
            .columns()
            .flat_map(|slots| (0..counts.ncols()).map(move |cluster| (slots.clone(), cluster)))
        {
            let total: f64 = slots.clone().map(|slot| counts[[slot, cluster]]).sum();
            if total > 0.0 {
                slots.for_each(|slot| {
                    frequencies[[slot, cluster]] = counts[[slot, cluster]] / total
                });
            }
        }
    }
}

/// The weighted statistics of a whole mixed table.
#[derive(Debug, Clone, PartialEq)]
pub struct Profile<T> {
    /// Its levels.
    pub levels: LevelTable,
    /// A packed row of each numeric column's mean and each categorical column's mode.
    pub typical: Vec<T>,
    /// The frequency of each slot within its column.
    pub frequencies: Array1<f64>,
    /// Each numeric column's variance, and then each categorical column's Gini impurity `1 − Σ f²`.
    /// It is 0 for a constant column.
    pub spreads: Vec<f64>,
}

impl<T: Float> Profile<T> {
    /// Measures packed rows whose columns from `numeric` on are codes.
    pub fn of(rows: &Rows<T>, numeric: usize) -> Result<Self> {
        let profile = Self::of_source(rows, rows.origin(), numeric)?;
        // The codes hide tiny numbers from the check that packing makes.
        let widest = profile.spreads[..numeric].iter().copied().fold(0.0, f64::max);
        let floor = 16.0 * T::min_positive_value().widen();
        if widest < floor && numeric > 0 && rows.select(&Vec::from_iter(0..numeric)).distinct(2) > 1
        {
            return Err(Error::Underflow { spread: floor.sqrt() });
        }
        Ok(profile)
    }

    /// Measures the rows of any source, which has subtracted `origin` from them.
    pub fn of_source(source: &impl RowSource<T>, origin: &[f64], numeric: usize) -> Result<Self> {
        let mut typical = vec![T::zero(); origin.len()];
        source.run(&GrandTotal, &mut Vec::new())?.move_centers(&mut typical);
        let levels = LevelTable::of_source(source, origin, numeric)?;
        let pass = Spreads { levels, means: widened(&typical[..numeric]) };
        let (counts, (squares, weights)) = source.run(&pass, &mut Vec::new())?;
        let levels = pass.levels;
        let mut frequencies = Array2::zeros(counts.dim());
        levels.normalize(&counts, &mut frequencies);
        let frequencies = frequencies.column(0).to_owned();
        let mut spreads = (squares / weights).to_vec();
        for (column, slots) in levels.columns().enumerate() {
            let own = frequencies.slice(ndarray::s![slots]);
            typical[numeric + column] = levels.cell(column, Mismatch::mode(own));
            spreads.push((1.0 - own.dot(&own)).max(0.0));
        }
        Ok(Self { levels, typical, frequencies, spreads })
    }

    /// Whether any row has each slot.
    pub fn seen(&self) -> Vec<bool> {
        self.frequencies.iter().map(|&frequency| frequency > 0.0).collect()
    }

    /// The mean variance of the numeric columns over the mean Gini impurity of the categorical ones,
    /// so that a change of unit changes nothing. Constant columns do not count, and with one kind of
    /// column only it is 1.
    pub fn balanced_gamma(&self) -> f64 {
        self.ratio(|numeric, categorical| {
            let mean = |spreads: &[f64]| spreads.iter().sum::<f64>() / spreads.len() as f64;
            mean(numeric) / mean(categorical)
        })
    }

    /// The number of categorical columns over that of numeric ones, likewise.
    pub fn column_ratio(&self) -> f64 {
        self.ratio(|numeric, categorical| categorical.len() as f64 / numeric.len() as f64)
    }

    fn ratio(&self, of: impl Fn(&[f64], &[f64]) -> f64) -> f64 {
        let (numeric, categorical) = self.spreads.split_at(self.levels.numeric);
        let [numeric, categorical] = [numeric, categorical]
            .map(|spreads| Vec::from_iter(spreads.iter().copied().filter(|&spread| spread > 0.0)));
        if numeric.is_empty() || categorical.is_empty() { 1.0 } else { of(&numeric, &categorical) }
    }
}
