//! DI-WIFCM: fill gaps with intervals, weigh rows by density, and cluster the intervals.

mod density;
mod nearest;
mod neighbors;

use cluster_core::{
    Fitted, Float, Input, Intervals, Observer, Partition, Result, Warning, checked_serde,
    engine::in_pool,
    random::generator,
    rows::Rows,
    saved::{Checked, require},
};
use cluster_kmeans::Start;
pub use density::density_weights;
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
pub use neighbors::{Middle, NeighborIntervals, Neighbors};
use serde::{Deserialize, Serialize};

use crate::{
    FuzzyCMeans, FuzzyModel,
    fcm::{FuzzyRun, fuzzy_setters},
};

/// Both stages compare each row with at most this many others, so that their cost is linear.
const SAMPLE: usize = 20_000;

/// Up to [`SAMPLE`] of `rows`, in their order.
fn sample(rows: Vec<usize>, seed: u64) -> Vec<usize> {
    if rows.len() <= SAMPLE {
        return rows;
    }
    let mut drawn = rand::seq::index::sample(&mut generator(seed), rows.len(), SAMPLE).into_vec();
    drawn.sort_unstable();
    drawn.into_iter().map(|index| rows[index]).collect()
}

/// Dynamic-interval weighted fuzzy c-means, for numbers with missing cells.
///
/// Each missing cell becomes an interval from the row's nearest neighbours ([`NeighborIntervals`]),
/// each row is weighted by the density around it ([`density_weights`]), and [`Ifcm`](crate::Ifcm)
/// clusters the result.
///
/// It helps where columns are correlated and clusters are few. With few columns and many clusters a
/// row's neighbours lie in several clusters, and [`FuzzyCMeans`] with partial distances does better.
///
/// Cost: `O(min(n, 20000) × d)` for each row and for each missing cell, and then that of IFCM.
///
/// Source: Luo Hao, Wang Yanjie, Niu Minghang, Qiu Cunyue and Zhang Li, "动态区间的加权模糊聚类算法"
/// (weighted fuzzy clustering on dynamic intervals; in Chinese). The three stages are the paper's.
/// The formulas of the first two are a reconstruction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DiWifcm {
    intervals: NeighborIntervals,
    fuzzy: FuzzyCMeans,
}

impl DiWifcm {
    /// [`NeighborIntervals::new`] and [`FuzzyCMeans::new`].
    pub fn new(k: usize) -> Self {
        Self { intervals: NeighborIntervals::new(), fuzzy: FuzzyCMeans::new(k) }
    }

    /// [`NeighborIntervals::paper`] and [`FuzzyCMeans::paper`]. Use it on unscaled columns.
    pub fn paper(k: usize) -> Self {
        Self { intervals: NeighborIntervals::paper(), fuzzy: FuzzyCMeans::paper(k) }
    }

    /// Sets how gaps become intervals. The fit's own seed replaces that of `intervals`.
    pub fn intervals(self, intervals: NeighborIntervals) -> Self {
        Self { intervals, ..self }
    }

    fuzzy_setters!();

    fn with(mut self, change: impl FnOnce(&mut FuzzyCMeans)) -> Self {
        change(&mut self.fuzzy);
        self
    }

    /// Clusters the rows. Clusters are numbered by falling total weight, ties by first row; the
    /// objective includes the density weights.
    pub fn fit<'a, T: Float>(
        &self,
        input: impl Into<Input<'a, T>>,
    ) -> Result<Fitted<DiWifcmModel>> {
        let input = input.into();
        let (x, k, seed) = (input.values, self.fuzzy.k, self.fuzzy.seed);
        self.fuzzy.check()?;
        in_pool(|| {
            let rows = Rows::for_clusters(&input, k)?;
            let mut fuzzy = self.fuzzy.clone();
            if let Start::Given(centers) = &mut fuzzy.start {
                rows.localize(centers.view(), k)?;
                let local = &*centers - &Array1::from(rows.origin().to_vec());
                *centers = concatenate![Axis(1), local, local];
            }
            let neighbors = self.intervals.clone().seed(seed).learn(&input, &rows)?;
            drop(rows);

            let ends = neighbors.centered_ends(x, input.observer)?;
            let is_empty = |row: usize| x.row(row).iter().all(|cell| cell.is_nan());
            let mut weights = Array1::from_shape_fn(x.nrows(), |row| {
                if is_empty(row) { 0.0 } else { input.weight(row) }
            });
            weights *=
                &density_weights(input.with_values(ends.view()).weights(weights.view()), seed)?;
            let weighted = Input::new(ends.view()).weights(weights.view());
            let rows = Rows::for_clusters(&weighted, k)?;
            let FuzzyRun { mut model, trace, collapse } = fuzzy.run(&rows, input.observer)?;

            let assigned = model.assign(&weighted, Some(&rows), Some(&was_missing(x)))?;
            let (partition, mut report) =
                assigned.conclude(&input, &mut model.centers, fuzzy.keeps_order(), trace)?;
            let empty = (0..x.nrows()).filter(|&row| is_empty(row)).count();
            report.warnings.extend(
                (empty > 0).then_some(Warning::EmptyRows(empty)).into_iter().chain(collapse),
            );
            Ok(Fitted { model: DiWifcmModel { neighbors, fuzzy: model }, partition, report })
        })
    }
}

fn was_missing<T: Float>(x: ArrayView2<T>) -> impl Fn(usize, usize) -> bool + Sync {
    move |row, end| x[[row, if end < x.ncols() { end } else { end - x.ncols() }]].is_nan()
}

checked_serde! {
    /// What [`DiWifcm`] learned.
    ///
    /// **It holds up to 20,000 training rows**, from which it fills the gaps of new rows, until it is told
    /// to [forget them](Self::without_rows).
    #[derive(Debug, Clone, PartialEq)]
    pub struct DiWifcmModel {
        neighbors: Neighbors,
        /// Fitted to interval ends less the neighbours' origin.
        fuzzy: FuzzyModel,
    }
}

impl DiWifcmModel {
    fn check(&self) -> Checked {
        let holds = self.fuzzy.centers.origin().len() == 2 * self.neighbors.origin().len();
        require(holds, "the centres do not have two ends for each column")
    }

    /// The same model with no training row in it, fit to be handed on. It labels an incomplete row by
    /// partial distance, which can differ from the fit; complete rows get the same answer.
    pub fn without_rows(mut self) -> Self {
        self.neighbors.donors = None;
        self
    }

    /// The middles of the centres' intervals, one row per cluster.
    pub fn centers(&self) -> Array2<f64> {
        let (lower, upper) = self.center_ends();
        &lower + (upper - &lower) / 2.0
    }

    /// The centres as intervals, one row per cluster.
    pub fn interval_centers(&self) -> Result<Intervals<f64>> {
        let (lower, upper) = self.center_ends();
        Intervals::new(lower.view(), upper.view())
    }

    fn center_ends(&self) -> (Array2<f64>, Array2<f64>) {
        let (ends, origin) = (self.fuzzy.centers(), self.neighbors.origin());
        let (lower, upper) = ends.view().split_at(Axis(1), origin.len());
        // Equal ends can cross in their last digit.
        let upper =
            ndarray::Zip::from(lower).and(upper).map_collect(|lower, upper| upper.max(*lower));
        (&lower + &origin, upper + origin)
    }

    /// The fuzzifier that was used.
    pub fn fuzziness(&self) -> f64 {
        self.fuzzy.fuzziness()
    }

    /// Fills each row's gaps and labels it with its top membership. Its region follows from its
    /// observed cells alone.
    pub fn predict<T: Float>(&self, x: ArrayView2<T>) -> Result<Partition> {
        let ends = self.ends(x)?;
        let assigned = self.fuzzy.assign(&Input::new(ends.view()), None, Some(&was_missing(x)))?;
        Ok(assigned.numbered(&self.fuzzy.centers.numbering))
    }

    /// Each row's membership of each cluster. Every row sums to 1.
    pub fn memberships<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        self.fuzzy.memberships(self.ends(x)?.view())
    }

    /// Rows by clusters: the distance from the row's intervals to each centre's, over both ends.
    pub fn distances<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        self.fuzzy.distances(self.ends(x)?.view())
    }

    /// The objective over any rows, without density weights.
    pub fn objective<'a, T: Float>(&self, input: impl Into<Input<'a, T>>) -> Result<f64> {
        let input = input.into();
        self.fuzzy.objective(input.with_values(self.ends(input.values)?.view()))
    }

    fn ends<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<T>> {
        self.neighbors.centered_ends(x, Observer::default())
    }
}
