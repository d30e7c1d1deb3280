//! Fuzzy c-means: its settings, and the course of a fit.

mod model;
mod refill;
pub(crate) mod remote;
mod step;

use cluster_core::{
    Error, Fitted, Float, Input, Observer, Result, Stream, Streamed, Warning,
    assign::Centers,
    engine::{RowSource, Stop, Trace, in_pool, iterate},
    pairwise::Measure,
    rows::Rows,
};
use cluster_kmeans::{KMeans, Start, search_sample};
pub use model::FuzzyModel;
use serde::{Deserialize, Serialize};
use step::FuzzyStep;

use crate::{
    Fuzziness,
    fuzziness::{COLLAPSED, distance_kept, first_that_holds},
};

/// Fuzzy c-means (FCM).
///
/// For a fuzzifier `m > 1`, minimises `J = Σᵢ Σⱼ wᵢ uᵢⱼᵐ ‖xᵢ − vⱼ‖²` by alternating
///
/// - memberships: `uᵢⱼ ∝ ‖xᵢ − vⱼ‖^(−2 / (m − 1))`, scaled so that each row sums to 1;
/// - centres: `vⱼ = Σᵢ wᵢ uᵢⱼᵐ xᵢ / Σᵢ wᵢ uᵢⱼᵐ`.
///
/// A row that lies on one or more centres is shared among those. The run starts from the result of
/// [`KMeans`]. A row's confidence is its top membership, and its region follows from its
/// [margin](cluster_core::margin).
///
/// Cost: `O(nkd)` time per iteration. No membership matrix is stored.
///
/// Sources: Bezdek, Ehrlich and Full (1984), "FCM: The fuzzy c-means clustering algorithm";
/// Hathaway and Bezdek (2001), "Fuzzy c-means clustering of incomplete data".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FuzzyCMeans {
    pub(crate) k: usize,
    pub(crate) fuzziness: Fuzziness,
    strategy: Strategy,
    pub(crate) start: Start,
    pub(crate) n_init: Option<usize>,
    pub(crate) stopping: Stopping,
    pub(crate) max_iter: usize,
    pub(crate) tol: f64,
    pub(crate) seed: u64,
}

/// Interval fuzzy c-means: the distance is the sum over lower ends plus the sum over upper ends,
/// and the centres are intervals. That is [`FuzzyCMeans`] on [`Intervals`](crate::Intervals).
///
/// ```
/// use cluster_fuzzy::{Ifcm, Intervals, ndarray::array};
///
/// let lower = array![[0.0], [0.5], [9.0], [10.0]];
/// let intervals = Intervals::new(lower.view(), (&lower + 2.0).view())?;
/// let fit = Ifcm::new(2).fit(&intervals)?;
///
/// let centers = Intervals::from_ends(fit.model.centers())?;
/// assert!((centers.upper()[[0, 0]] - centers.lower()[[0, 0]] - 2.0).abs() < 1e-9);
/// assert_eq!(fit.model.predict(intervals.view())?.labels(), [0, 0, 1, 1]);
/// # Ok::<(), cluster_fuzzy::Error>(())
/// ```
pub type Ifcm = FuzzyCMeans;

/// What to do about rows with missing cells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// Whole data: fit the complete rows, and label the others by partial distance.
    Wds,
    /// Partial distance: sum over a row's observed columns, and average the observed cells. The usual
    /// factor `d / observed` cancels in the memberships, and is left out of the objective, which
    /// could otherwise rise.
    #[default]
    Pds,
    /// Optimal completion: refill each missing cell, on every iteration, with the mean of the
    /// centres weighted by `uᵐ`. It keeps a filled copy of the rows.
    Ocs,
    /// Nearest prototype: refill each missing cell from the centre that is nearest by partial
    /// distance. Its objective can rise.
    Nps,
}

/// What the tolerance measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stopping {
    /// The squared moves of the centres, summed, over the objective per cell.
    Centers,
    /// The largest change in any membership. An iteration costs about twice as much.
    Memberships,
}

/// The setters that every method built on [`FuzzyCMeans`] has. Its `with` lends them those settings.
macro_rules! fuzzy_setters {
    () => {
        /// Sets the fuzzifier: a number above 1, or [`Fuzziness::Auto`](crate::Fuzziness::Auto).
        pub fn fuzziness(self, fuzziness: impl Into<$crate::Fuzziness>) -> Self {
            self.with(|settings| settings.fuzziness = fuzziness.into())
        }

        /// Sets where the k-means start begins. From given centres there is no k-means: the fuzzy
        /// run starts at them, and clusters are numbered in their order.
        pub fn start(self, start: $crate::Start) -> Self {
            self.with(|settings| settings.start = start)
        }

        /// Starts from the best of so many plain k-means runs, instead of its search.
        pub fn n_init(self, n_init: usize) -> Self {
            self.with(|settings| settings.n_init = Some(n_init))
        }

        /// Sets what the tolerance measures.
        pub fn stopping(self, stopping: $crate::Stopping) -> Self {
            self.with(|settings| settings.stopping = stopping)
        }

        /// Sets the most iterations.
        pub fn max_iter(self, max_iter: usize) -> Self {
            self.with(|settings| settings.max_iter = max_iter)
        }

        /// Sets the tolerance; 0 stops only at a fixed point.
        pub fn tol(self, tol: f64) -> Self {
            self.with(|settings| settings.tol = tol)
        }

        /// Sets the seed of every random choice. The default is 0.
        pub fn seed(self, seed: u64) -> Self {
            self.with(|settings| settings.seed = seed)
        }
    };
}
pub(crate) use fuzzy_setters;

/// A finished run, before its rows are labelled.
pub(crate) struct FuzzyRun {
    pub(crate) model: FuzzyModel,
    pub(crate) trace: Trace,
    pub(crate) collapse: Option<Warning>,
}

impl FuzzyCMeans {
    /// The default: an automatic fuzzifier, and at most 1,000 iterations with a tolerance of `1e-8`
    /// under [`Stopping::Centers`].
    pub fn new(k: usize) -> Self {
        Self {
            k,
            fuzziness: Fuzziness::Auto,
            strategy: Strategy::Pds,
            start: Start::PlusPlus,
            n_init: None,
            stopping: Stopping::Centers,
            max_iter: 1000,
            tol: 1e-8,
            seed: 0,
        }
    }

    /// The settings of the DI-WIFCM paper: `m = 2`, and at most 100 iterations until no membership
    /// moves by `1e-5`. Use them on unscaled columns.
    pub fn paper(k: usize) -> Self {
        Self::new(k).fuzziness(2.0).stopping(Stopping::Memberships).max_iter(100).tol(1e-5)
    }

    /// Sets what to do about missing cells. The default is [`Strategy::Pds`].
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    fuzzy_setters!();

    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// Clusters the rows. Clusters are numbered by falling total weight, ties by first row.
    pub fn fit<'a, T: Float>(&self, input: impl Into<Input<'a, T>>) -> Result<Fitted<FuzzyModel>> {
        let input = input.into();
        self.check()?;
        in_pool(|| self.fit_rows(&input, &Rows::for_clusters(&input, self.k)?))
    }

    /// Fits rows that do not fit in memory.
    pub fn fit_stream<T: Float>(&self, stream: &Stream<T>) -> Result<Streamed<FuzzyModel>> {
        self.check()?;
        stream.fit(self.k, |input, rows| self.fit_rows(input, rows))
    }

    fn fit_rows<T: Float>(&self, input: &Input<T>, rows: &Rows<T>) -> Result<Fitted<FuzzyModel>> {
        // It remembers each cell's last fill, for which a stream has no room.
        let forgets = self.strategy == Strategy::Ocs && rows.is_streamed() && rows.has_gaps();
        let others = "pds, nps or wds where the rows do not fit in memory";
        Error::check_setting(!forgets, "missing_strategy", "ocs", others)?;
        let FuzzyRun { mut model, trace, collapse } = self.run(rows, input.observer)?;
        let assigned = model.assign(input, Some(rows), None)?;
        let (partition, mut report) =
            assigned.conclude(input, &mut model.centers, self.keeps_order(), trace)?;
        report.warnings.extend(collapse);
        Ok(Fitted { model, partition, report })
    }

    pub(crate) fn check(&self) -> Result<Stop> {
        self.fuzziness.candidates()?;
        let n_init = self.n_init.unwrap_or(1);
        Error::check_setting(
            n_init == 1 || !self.keeps_order(),
            "n_init",
            n_init,
            "1 with given start centres",
        )?;
        Stop::new(self.max_iter, self.tol)
    }

    pub(crate) fn keeps_order(&self) -> bool {
        matches!(self.start, Start::Given(_))
    }

    pub(crate) fn run<T: Float>(&self, rows: &Rows<T>, observer: Observer) -> Result<FuzzyRun> {
        let complete = (self.strategy == Strategy::Wds && rows.has_gaps())
            .then(|| complete_rows(rows, self.k));
        let complete = complete.transpose()?;
        let rows = complete.as_ref().unwrap_or(rows);
        let kmeans = KMeans::new(self.k).start(self.start.clone()).seed(self.seed);
        let start = match (&self.start, self.n_init) {
            (Start::Given(centers), _) => rows.localize(centers.view(), self.k)?,
            (_, Some(n_init)) => kmeans.clone().n_init(n_init).run(rows, observer)?.centers,
            (_, None) => kmeans.run(rows, observer)?.centers,
        };
        let attempt = |rows: &Rows<T>, m: f64| -> Result<FuzzyRun> {
            let mut step =
                FuzzyStep::new(start.clone(), rows.columns(), m, self.strategy, self.stopping);
            let trace = iterate(rows, &mut step, self.check()?, observer)?;
            // Given centres can lie anywhere, so the hard means of the result take their place.
            let means = self
                .keeps_order()
                .then(|| kmeans.clone().max_iter(1).converge(rows, step.centers.clone(), observer));
            let means = means.transpose()?;
            let hard = means.as_ref().map_or(&start, |run| &run.centers);
            let collapse = (distance_kept(hard, &step.centers, rows.columns()) < COLLAPSED)
                .then_some(Warning::Collapsed { fuzziness: m });
            let model = FuzzyModel {
                centers: Centers::new(rows.origin(), &step.centers),
                fuzziness: m,
                strategy: self.strategy,
            };
            Ok(FuzzyRun { model, trace, collapse })
        };

        let candidates = self.fuzziness.candidates()?;
        let sample = if candidates.len() > 1 {
            search_sample(rows, self.k, Measure::Squared, self.seed)?
        } else {
            None
        };
        first_that_holds(&candidates, |m| {
            // On a large table a sample rules out the values that plainly collapse.
            let is_last = Some(&m) == candidates.last();
            let trial = sample
                .as_ref()
                .filter(|_| !is_last)
                .map(|sample| attempt(sample, m))
                .transpose()?;
            let run =
                trial.filter(|run| run.collapse.is_some()).map_or_else(|| attempt(rows, m), Ok)?;
            Ok((run.collapse.is_none(), run))
        })
    }
}

/// The rows with weight 0 on each incomplete one.
fn complete_rows<T: Float>(rows: &Rows<T>, k: usize) -> Result<Rows<T>> {
    let complete = rows.complete();
    match complete.distinct(k) {
        distinct if distinct < k => Err(Error::TooFewCompleteRows { complete: distinct, k }),
        _ => Ok(complete),
    }
}
